// Lists the dimensions of a call's tensors that may go together.
#include "cuts.h"

#include "traits.h"

typedef struct cut_list {
    const qx_call *call;
    cut **end;
    arena *memory;
} cut_list;

// One that leaves every tensor whole.
static cut *add_cut(cut_list *list)
{
    const size_t count = list->call->input_count + list->call->output_count;
    int *dims = arena_take(list->memory, count, sizeof *dims);
    for (size_t i = 0; i < count; i++) {
        dims[i] = UNCUT;
    }
    cut *added = arena_take(list->memory, 1, sizeof *added);
    *added = (cut){.inputs = dims, .outputs = dims + list->call->input_count};
    *list->end = added;
    list->end = &added->next;
    return added;
}

static void add_weighted_cut(cut_list *list, int input, int filter, int bias, int output)
{
    const qx_call *call = list->call;
    cut *added = add_cut(list);
    added->inputs[0] = input;
    added->inputs[1] = filter;
    if (call->input_count > 2 && call->inputs[2].type != QX_ABSENT) {
        added->inputs[2] = bias;
    }
    added->outputs[0] = output;
}

// The batch, the output and input channels, and then the image's and the filter's sides.
static void add_weighted_cuts(cut_list *list)
{
    const qx_call *call = list->call;
    const int depth = (int)call->inputs->shape.rank - 1;
    const int channels = (int)call->outputs->shape.rank - 1;
    add_weighted_cut(list, 0, UNCUT, UNCUT, 0);
    if (qx_op_is(call->op, QX_CHANNELWISE)) {
        add_weighted_cut(list, depth, depth, 0, channels);
        add_weighted_cut(list, UNCUT, depth, 0, channels);
    } else {
        add_weighted_cut(list, UNCUT, 0, 0, channels);
        add_weighted_cut(list, depth, (int)call->inputs[1].shape.rank - 1, UNCUT, UNCUT);
    }
    if (qx_op_is(call->op, QX_WINDOWED)) {
        add_weighted_cut(list, 1, UNCUT, UNCUT, 1);
        add_weighted_cut(list, 2, UNCUT, UNCUT, 2);
        add_weighted_cut(list, UNCUT, 1, UNCUT, 1);
        add_weighted_cut(list, UNCUT, 2, UNCUT, 2);
    }
}

// A dimension of 1 may be one that broadcasts, so it stays.
static int dim_from_end(const qx_tensor *tensor, size_t from_end)
{
    const size_t rank = tensor->type != QX_ABSENT ? tensor->shape.rank : 0;
    return from_end <= rank && tensor->shape.dims[rank - from_end] != 1 ? (int)(rank - from_end)
                                                                        : UNCUT;
}

// For tensors that line up at their last dimensions, which indices don't.
static void add_aligned_cuts(cut_list *list)
{
    const qx_call *call = list->call;
    const size_t rank = call->outputs->shape.rank;
    for (size_t d = 0; d < rank; d++) {
        cut *added = add_cut(list);
        added->in_groups = (qx_output_operand(call->op, 0)->roles & QX_REPEATED) != 0;
        for (size_t i = 0; i < call->input_count; i++) {
            if (!qx_input_is(call->op, i, QX_INDICES)) {
                added->inputs[i] = dim_from_end(&call->inputs[i], rank - d);
            }
        }
        for (size_t i = 0; i < call->output_count; i++) {
            added->outputs[i] = dim_from_end(&call->outputs[i], rank - d);
        }
        if (chooses_scales(call->op)) {
            added->outputs[1] =
                call->attrs->has_axis && call->attrs->axis == (int32_t)d ? 0 : UNCUT;
        }
    }
}

// The dimension with this length: `preferred` if it has it, or else the first.
static int dim_of_length(const qx_tensor *tensor, size_t length, size_t preferred)
{
    int found = UNCUT;
    for (size_t d = 0; tensor->type != QX_ABSENT && d < tensor->shape.rank; d++) {
        if (tensor->shape.dims[d] == length && (found == UNCUT || d == preferred)) {
            found = (int)d;
        }
    }
    return found;
}

// One dimension of one input goes with those of its length: in all tensors, or, as lengths may be
// equal by chance, only in the outputs.
static void add_cuts_by_length(cut_list *list, size_t input, size_t dim)
{
    const qx_call *call = list->call;
    const size_t length = call->inputs[input].shape.dims[dim];
    cut *all = add_cut(list);
    cut *alone = add_cut(list);
    for (size_t i = 0; i < call->input_count; i++) {
        all->inputs[i] = dim_of_length(&call->inputs[i], length, dim);
    }
    alone->inputs[input] = (int)dim;
    for (size_t i = 0; i < call->output_count; i++) {
        all->outputs[i] = alone->outputs[i] = dim_of_length(&call->outputs[i], length, dim);
    }
}

// A layer with state has a row of it for each of the batch, and in that a group for each unit of
// the output. Its constants have their groups in front.
static void add_state_cuts(cut_list *list)
{
    const qx_call *call = list->call;
    cut *batch = add_cut(list);
    cut *units = add_cut(list);
    units->in_groups = true;
    for (size_t i = 0; i < call->input_count; i++) {
        if (!qx_input_is(call->op, i, QX_CONSTANT)) {
            batch->inputs[i] = 0;
            units->inputs[i] =
                qx_input_is(call->op, i, QX_STATE) ? dim_from_end(&call->inputs[i], 1) : UNCUT;
        } else if (call->inputs[i].type != QX_ABSENT) {
            units->inputs[i] = 0;
        }
    }
    for (size_t i = 0; i < call->output_count; i++) {
        batch->outputs[i] = 0;
        units->outputs[i] = dim_from_end(&call->outputs[i], 1);
    }
}

const cut *cuts_of(const qx_call *call, arena *memory)
{
    cut *first = NULL;
    cut_list list = {call, &first, memory};
    const bool weighted = qx_op_is_weighted(call->op);
    if (weighted) {
        add_weighted_cuts(&list);
    } else if (has_input_that_is(call, QX_STATE)) {
        add_state_cuts(&list);
    } else {
        add_aligned_cuts(&list);
    }
    // No trait says how these operands line up with the others.
    if (has_input_that_is(call, QX_INDICES | QX_STATE | (weighted ? 0 : QX_CONSTANT))) {
        for (size_t i = 0; i < call->input_count; i++) {
            for (size_t d = 0; call->inputs[i].type != QX_ABSENT && d < call->inputs[i].shape.rank;
                 d++) {
                add_cuts_by_length(&list, i, d);
            }
        }
    }
    return first;
}
