// Keeps a changed call valid. Shapes are guessed from traits and attributes, and the operation's
// own check picks among the guesses.
#include "drafts.h"

#include <math.h>

#include "core/layers.h"
#include "core/stated.h"
#include "factors.h"

static draft draft_from(const qx_call *call, const qx_call *source, arena *memory)
{
    draft made = {
        .call = *call,
        .attrs = arena_copy(memory, call->attrs, 1, sizeof *call->attrs),
        .in = arena_copy(memory, call->inputs, call->input_count, sizeof *call->inputs),
        .out = arena_copy(memory, call->outputs, call->output_count, sizeof *call->outputs),
        .source = source,
        .memory = memory,
    };
    made.call.attrs = made.attrs;
    made.call.inputs = made.in;
    made.call.outputs = made.out;
    made.call.params = NULL;
    made.call.reason = NULL;
    for (size_t i = 0; i < call->input_count; i++) {
        made.in[i].data = NULL;
    }
    for (size_t i = 0; i < call->output_count; i++) {
        made.out[i].data = NULL;
    }
    return made;
}

draft draft_copy(const draft *original)
{
    return draft_from(&original->call, original->source, original->memory);
}

void set_encoding(draft *changed, qx_tensor *tensor, float scale, int32_t zero_point)
{
    tensor->quantization = (qx_quantization){
        .count = 1,
        .scales = arena_copy(changed->memory, &scale, 1, sizeof scale),
        .zero_points = arena_copy(changed->memory, &zero_point, 1, sizeof zero_point),
    };
}

draft draft_of(const qx_call *source, arena *memory)
{
    draft made = draft_from(source, source, memory);
    if (!qx_is_stated_by_params(source)) {
        return made;
    }
    const qx_params *params = source->params;
    set_encoding(&made, made.in, 1, operand_zero_point(source, 0));
    set_encoding(&made, made.out, 1, operand_zero_point(source, 2));
    if (qx_op_is(source->op, QX_WEIGHTED | QX_BROADCASTS)) {
        const double multiplier = params->multipliers != NULL && params->channels != 0
                                      ? ldexp(params->multipliers[0], params->shifts[0] - 31)
                                      : 1;
        set_encoding(&made, &made.in[1], multiplier > 0x1p-40 ? (float)multiplier : 1,
                     operand_zero_point(source, 1));
    }
    return made;
}

double call_work(const qx_call *call)
{
    double work = 0;
    for (size_t i = 0; i < call->input_count; i++) {
        work += call->inputs[i].type != QX_ABSENT ? (double)qx_elements_of(&call->inputs[i]) : 0;
    }
    double terms = 1;
    if (qx_op_is_weighted(call->op)) {
        terms = (double)qx_elements_of(&call->inputs[1]) /
                fmax(1, (double)qx_weighted_shape_of(call).channels);
    } else if (qx_op_is(call->op, QX_WINDOWED)) {
        terms = (double)call->attrs->window[0] * call->attrs->window[1];
    }
    return work + (double)qx_elements_of(call->outputs) * (1 + terms / 8);
}

static void fit_lists(qx_tensor *tensor, arena *memory)
{
    qx_quantization *lists = &tensor->quantization;
    const size_t axis = tensor->shape.rank == 1 ? 0 : (size_t)lists->axis;
    if (!lists->per_channel || axis >= tensor->shape.rank || lists->count == 0 ||
        lists->count == tensor->shape.dims[axis]) {
        return;
    }
    const size_t count = tensor->shape.dims[axis];
    float *scales = arena_take(memory, count, sizeof *scales);
    int32_t *zero_points = arena_take(memory, count, sizeof *zero_points);
    for (size_t c = 0; c < count; c++) {
        scales[c] = lists->scales != NULL ? lists->scales[c % lists->count] : 0;
        zero_points[c] = qx_zero_point_of(tensor, c % lists->count);
    }
    *lists = (qx_quantization){count, lists->scales != NULL ? scales : NULL, zero_points, true,
                               lists->axis};
}

static void guess_scattered(const qx_call *call, qx_shape *shape)
{
    const qx_attrs *attrs = call->attrs;
    for (size_t side = 0; side < 2; side++) {
        int64_t length = (int64_t)call->inputs->shape.dims[1 + side] * attrs->stride[side];
        if (attrs->padding != QX_PADDING_SAME) {
            length += (int64_t)call->inputs[1].shape.dims[1 + side] - attrs->stride[side];
        }
        if (qx_pads_explicitly(call)) {
            length -= attrs->paddings.values[2 * side];
            length -= attrs->paddings.values[2 * side + 1];
        }
        shape->dims[1 + side] = length > 0 ? (size_t)length : 0;
    }
}

static void guess_windowed(const qx_call *call, qx_shape *shape)
{
    const qx_attrs *attrs = call->attrs;
    const bool filters = qx_op_is_weighted(call->op);
    for (size_t side = 0; side < 2; side++) {
        const int64_t taps =
            filters ? (int64_t)call->inputs[1].shape.dims[1 + side] : attrs->window[side];
        const int64_t span = (taps - 1) * (filters ? attrs->dilation[side] : 1);
        int64_t starts = (int64_t)call->inputs->shape.dims[1 + side];
        starts -= attrs->padding == QX_PADDING_SAME ? 0 : span;
        if (qx_pads_explicitly(call)) {
            starts += attrs->paddings.values[2 * side];
            starts += attrs->paddings.values[2 * side + 1];
        }
        shape->dims[1 + side] = starts > 0 ? (size_t)((starts - 1) / attrs->stride[side] + 1) : 0;
    }
}

static qx_shape guess_reduced(const qx_call *call, bool keeps_dims)
{
    const qx_shape *input = &call->inputs->shape;
    qx_shape shape = {0};
    for (size_t d = 0; d < input->rank; d++) {
        bool reduced = false;
        for (size_t i = 0; i < call->attrs->axes.count; i++) {
            const int32_t axis = call->attrs->axes.values[i];
            reduced = reduced || (axis < 0 ? axis + (int32_t)input->rank : axis) == (int32_t)d;
        }
        if (!reduced || keeps_dims) {
            shape.dims[shape.rank++] = reduced ? 1 : input->dims[d];
        }
    }
    return shape;
}

static qx_shape guess_broadcast(const qx_call *call)
{
    const bool first_is_longer = call->inputs[0].shape.rank >= call->inputs[1].shape.rank;
    qx_shape shape = call->inputs[first_is_longer ? 0 : 1].shape;
    const qx_shape *other = &call->inputs[first_is_longer ? 1 : 0].shape;
    for (size_t k = 1; k <= other->rank; k++) {
        size_t *length = &shape.dims[shape.rank - k];
        *length = *length == 1 ? other->dims[other->rank - k] : *length;
    }
    return shape;
}

// Joined, split or gathered.
static qx_shape guess_along_axis(const qx_call *call)
{
    qx_shape shape = call->inputs->shape;
    const int32_t given = call->attrs->axis;
    const size_t axis = (size_t)(given < 0 ? given + (int32_t)shape.rank : given);
    if (axis >= shape.rank) {
        return shape;
    }
    if (call->input_count == 2 && qx_input_is(call->op, 1, QX_INDICES)) {
        const qx_shape *input = &call->inputs->shape;
        const qx_shape *indices = &call->inputs[1].shape;
        shape.rank = axis;
        for (size_t d = (size_t)call->attrs->batch_dims;
             d < indices->rank && shape.rank < QX_MAX_RANK; d++) {
            shape.dims[shape.rank++] = indices->dims[d];
        }
        for (size_t d = axis + 1; d < input->rank && shape.rank < QX_MAX_RANK; d++) {
            shape.dims[shape.rank++] = input->dims[d];
        }
        return shape;
    }
    for (size_t i = 1; i < call->input_count; i++) {
        shape.dims[axis] += call->inputs[i].shape.dims[axis];
    }
    shape.dims[axis] /= call->output_count > 1 ? call->output_count : 1;
    return shape;
}

static qx_shape guess_output(const qx_call *call, bool keeps_dims)
{
    const qx_attrs *attrs = call->attrs;
    const qx_shape *input = &call->inputs->shape;
    qx_shape shape = *input;
    if (qx_op_is(call->op, QX_WEIGHTED | QX_WINDOWED)) {
        shape = call->outputs->shape;
        if (qx_op_is(call->op, QX_WINDOWED)) {
            (qx_op_is(call->op, QX_SCATTERS) ? guess_scattered : guess_windowed)(call, &shape);
        }
    } else if (qx_op_is(call->op, QX_REDUCES)) {
        shape = guess_reduced(call, keeps_dims);
    } else if (qx_op_is(call->op, QX_BROADCASTS)) {
        shape = guess_broadcast(call);
    } else if (qx_op_is(call->op, QX_CONTRACTS) && input->rank >= 2) {
        const qx_matmul_shape matrices = qx_matmul_shape_of(call);
        shape = guess_broadcast(call);
        shape.dims[shape.rank - 2] = matrices.rows;
        shape.dims[shape.rank - 1] = matrices.columns;
    } else if (qx_op_has_attr(call->op, QX_ATTR_PERM)) {
        for (size_t d = 0; d < input->rank; d++) {
            shape.dims[d] = input->dims[(size_t)attrs->perm.values[d] % QX_MAX_RANK];
        }
    } else if (qx_op_has_attr(call->op, QX_ATTR_PADDINGS)) {
        for (size_t d = 0; d < input->rank; d++) {
            shape.dims[d] += (size_t)attrs->paddings.values[2 * d];
            shape.dims[d] += (size_t)attrs->paddings.values[2 * d + 1];
        }
    } else if (qx_op_has_attr(call->op, QX_ATTR_AXIS) && qx_op_is_layer(call->op)) {
        shape = guess_along_axis(call);
    } else if (qx_op_is(call->op, QX_KEEPS_BYTES)) {
        shape = (qx_shape){1, {qx_elements_of(call->inputs)}};
    }
    return shape;
}

// Far beyond any call worth asking, and small enough that a product of sizes can't overflow.
#define MOST_ELEMENTS 0x1p26

static bool is_modest(const qx_tensor *tensor)
{
    double elements = 1;
    for (size_t d = 0; tensor->type != QX_ABSENT && d < tensor->shape.rank; d++) {
        elements *= (double)tensor->shape.dims[d];
    }
    return elements >= 1 && elements <= MOST_ELEMENTS;
}

bool draft_settle(draft *changed)
{
    const qx_call *call = &changed->call;
    for (size_t i = 0; i < call->input_count; i++) {
        if (!is_modest(&changed->in[i])) {
            return false;
        }
        fit_lists(&changed->in[i], changed->memory);
    }
    const bool kept_dims =
        changed->source->outputs->shape.rank == changed->source->inputs->shape.rank;
    for (int attempt = 0; attempt < 3; attempt++) {
        const qx_shape guess = guess_output(call, attempt == 1 ? kept_dims : !kept_dims);
        for (size_t i = 0; i < call->output_count; i++) {
            if (attempt != 0 && (i == 0 || (qx_output_operand(call->op, i)->roles & QX_REPEATED))) {
                changed->out[i].shape = guess;
            }
            if (is_modest(&changed->out[i])) {
                fit_lists(&changed->out[i], changed->memory);
            }
        }
        if (is_modest(changed->out) && qx_check_description(call) == QX_OK) {
            return true;
        }
    }
    return false;
}

bool draft_turn(const draft *from, const knob *turned, int64_t value, draft *to)
{
    if (value == turned->value || value < turned->least || value > turned->most) {
        return false;
    }
    *to = draft_copy(from);
    turned->set(to, turned->which, value);
    return draft_settle(to);
}

int64_t draw_setting(const knob *turned, gen_random *random)
{
    static const int64_t blocks[] = {8, 12, 16, 24, 32, 64, 128, 256};
    if (turned->kind == KNOB_CHOICE || turned->most - turned->least < 8) {
        return gen_between(random, turned->least, turned->most);
    }
    const size_t way = gen_below(random, 8);
    if (turned->kind == KNOB_CODE) {
        return way < 2    ? turned->plain
               : way == 2 ? turned->least
               : way == 3 ? turned->most
                          : gen_between(random, turned->least, turned->most);
    }
    if (way < 4) {
        return turned->least + gen_between(random, 0, way < 2 ? 3 : 8);
    }
    if (way == 5) {
        return gen_one_in(random, 2) ? 2 * turned->value
                                     : turned->value + (4 << gen_below(random, 3));
    }
    const int64_t near = way < 6 ? turned->value : blocks[gen_below(random, QX_COUNT_OF(blocks))];
    return near + gen_between(random, -2, 3);
}
