// Cuts a failing case down for as long as the port still gets it wrong.
#include "explain/evidence.h"

#define MAX_QUESTIONS 300

// The tensors that cutting can concern: three inputs, then three outputs.
#define FIRST_OUTPUT 3
#define TENSORS 6
#define NONE (-1)

// For each tensor, the dimension that has to be cut along with the others'.
typedef struct cut {
    int dims[TENSORS];
} cut;

static const qx_tensor *tensor_at(const qx_call *call, size_t index)
{
    if (index >= FIRST_OUTPUT) {
        return index - FIRST_OUTPUT < call->output_count ? &call->outputs[index - FIRST_OUTPUT]
                                                         : NULL;
    }
    return index < call->input_count && call->inputs[index].type != QX_ABSENT ? &call->inputs[index]
                                                                              : NULL;
}

static size_t list_weighted_cuts(const qx_call *call, cut *cuts)
{
    static const cut connected[] = {{{0, NONE, NONE, 0}}, {{NONE, 0, 0, 1}}, {{1, 1, NONE, NONE}}};
    static const cut convolution[] = {
        {{0, NONE, NONE, 0}}, {{NONE, 0, 0, 3}},    {{3, 3, NONE, NONE}}, {{1, NONE, NONE, 1}},
        {{2, NONE, NONE, 2}}, {{NONE, 1, NONE, 1}}, {{NONE, 2, NONE, 2}}};
    static const cut depthwise[] = {
        {{0, NONE, NONE, 0}}, {{3, 3, 0, 3}},       {{NONE, 3, 0, 3}},   {{1, NONE, NONE, 1}},
        {{2, NONE, NONE, 2}}, {{NONE, 1, NONE, 1}}, {{NONE, 2, NONE, 2}}};
    const bool rows = call->op == QX_OP_FULLY_CONNECTED;
    const size_t count = rows ? QX_COUNT_OF(connected) : QX_COUNT_OF(convolution);
    memcpy(cuts,
           rows                       ? connected
           : call->op == QX_OP_CONV2D ? convolution
                                      : depthwise,
           count * sizeof *cuts);
    if (rows) {
        cuts[1].dims[FIRST_OUTPUT] = (int)call->outputs->shape.rank - 1;
        cuts[2].dims[0] = (int)call->inputs->shape.rank - 1;
    }
    return count;
}

// Other operations' tensors line up at their last dimensions. A cut that doesn't suit the
// operation makes a call that the reference refuses, and is passed over.
static size_t list_cuts(const qx_call *call, cut cuts[QX_MAX_RANK])
{
    if (qx_op_is_weighted(call->op)) {
        return list_weighted_cuts(call, cuts);
    }
    const size_t rank = call->input_count <= FIRST_OUTPUT ? call->outputs->shape.rank : 0;
    for (size_t d = 0; d < rank; d++) {
        for (size_t i = 0; i < TENSORS; i++) {
            const qx_tensor *tensor = tensor_at(call, i);
            const int own = tensor != NULL ? (int)(d + tensor->shape.rank) - (int)rank : NONE;
            cuts[d].dims[i] = own >= 0 && tensor->shape.dims[own] != 1 ? own : NONE;
        }
        if (call->op == QX_OP_QUANTIZE_SYMMETRIC) {
            cuts[d].dims[FIRST_OUTPUT + 1] =
                call->attrs->has_axis && call->attrs->axis == (int32_t)d ? 0 : NONE;
        }
    }
    return rank;
}

// Positions first..first+length-1 of one dimension.
static qx_tensor slice_of(const qx_tensor *whole, int dim, size_t first, size_t length,
                          arena *memory)
{
    const qx_layout layout = qx_layout_of(whole, true, dim);
    qx_tensor part = *whole;
    part.shape.dims[dim] = length;
    if (part.quantization.per_channel && part.quantization.count == layout.channels &&
        (part.quantization.axis == dim || part.shape.rank == 1)) {
        part.quantization.count = length;
        part.quantization.scales += part.quantization.scales != NULL ? first : 0;
        part.quantization.zero_points = whole->quantization.zero_points != NULL
                                            ? whole->quantization.zero_points + first
                                            : NULL;
    }
    const size_t count = whole->data != NULL ? qx_elements_of(&part) : 0;
    part.data = whole->data != NULL ? arena_take(memory, qx_tensor_bytes(&part), 1) : NULL;
    for (size_t i = 0; i < count; i++) {
        const size_t run = length * layout.inner;
        const size_t source = (i / run * layout.channels + first) * layout.inner + i % run;
        qx_store_element(part.type, part.data, i, qx_load_element(part.type, whole->data, source));
    }
    return part;
}

// The length of the cut's first tensor; 0 if the cut doesn't fit the call.
static size_t length_of(const qx_call *call, const cut *along)
{
    size_t length = 0;
    for (size_t i = 0; i < FIRST_OUTPUT; i++) {
        const qx_tensor *tensor = tensor_at(call, i);
        const int dim = along->dims[i];
        if (tensor != NULL && dim != NONE) {
            if ((size_t)dim >= tensor->shape.rank ||
                (length != 0 && tensor->shape.dims[dim] != length)) {
                return 0;
            }
            length = tensor->shape.dims[dim];
        }
    }
    return length;
}

// The output's new length is the slice's, unless a window lies between them.
static bool fit_outputs(qx_call *part, const cut *along, size_t length, arena *memory)
{
    qx_tensor *outputs = arena_copy(memory, part->outputs, part->output_count, sizeof *outputs);
    const qx_tensor *whole = part->outputs;
    part->outputs = outputs;
    const int first_dim = along->dims[FIRST_OUTPUT];
    const size_t longest = first_dim != NONE ? whole->shape.dims[first_dim] + 8 : 0;
    for (size_t attempt = 0; attempt <= longest; attempt++) {
        for (size_t i = 0; i < part->output_count; i++) {
            const int dim = along->dims[FIRST_OUTPUT + i];
            if (dim != NONE) {
                outputs[i].shape.dims[dim] = attempt == 0 ? length : attempt;
            }
        }
        if (qx_check_call(part) == QX_OK) {
            return true;
        }
    }
    return false;
}

static bool cut_call(qx_call *part, const cut *along, size_t first, size_t length, arena *memory)
{
    qx_tensor *inputs = arena_copy(memory, part->inputs, part->input_count, sizeof *inputs);
    for (size_t i = 0; i < FIRST_OUTPUT; i++) {
        if (tensor_at(part, i) != NULL && along->dims[i] != NONE) {
            inputs[i] = slice_of(&inputs[i], along->dims[i], first, length, memory);
        }
    }
    part->inputs = inputs;
    if (part->op == QX_OP_QUANTIZE && along->dims[FIRST_OUTPUT] != NONE) {
        const qx_tensor codes =
            slice_of(part->outputs, along->dims[FIRST_OUTPUT], first, length, memory);
        part->outputs = arena_copy(memory, &codes, 1, sizeof codes);
    }
    return fit_outputs(part, along, length, memory);
}

typedef struct search {
    candidate *tested;
    const exhibit *smallest;
    size_t questions;
    arena *memory;
} search;

static bool try_slice(search *s, const cut *along, size_t first, size_t length)
{
    const vector_case *whole = &s->smallest->vector;
    arena memory = {0};
    qx_call part = whole->call;
    bool still_fails = false;
    if (cut_call(&part, along, first, length, &memory) &&
        call_bytes(&part) < call_bytes(&whole->call)) {
        vector_case smaller = case_of_call(&part, &memory);
        smaller.id = arena_print(&memory, "shrunk/%zu", s->questions);
        if (smaller.error == QX_OK &&
            case_rests_on_project_rule(&smaller) <= case_rests_on_project_rule(whole)) {
            const answer given = s->tested->ask(s->tested, &smaller, &memory);
            const judgement judged = judge(&smaller, &given);
            // A port that has stopped answering would cost a timeout for every question.
            s->questions += given.transport_status == VERDICT_TIMEOUT ||
                                    given.transport_status == VERDICT_HARNESS_ERROR
                                ? MAX_QUESTIONS
                                : 1;
            still_fails = judged.outcome == VERDICT_MISMATCH && judged.differing != 0;
            s->smallest = still_fails ? exhibit_of(&smaller, &given, s->memory) : s->smallest;
        }
    }
    arena_clear(&memory);
    return still_fails;
}

// Takes ever smaller pieces off either end.
static bool shrink_along(search *s, size_t which)
{
    const exhibit *before = s->smallest;
    cut cuts[QX_MAX_RANK];
    list_cuts(&before->vector.call, cuts);
    const cut along = cuts[which];
    size_t length = length_of(&before->vector.call, &along);
    for (size_t piece = length / 2; piece > 0 && s->questions < MAX_QUESTIONS;) {
        if (try_slice(s, &along, 0, length - piece) ||
            try_slice(s, &along, piece, length - piece)) {
            length -= piece;
            piece = piece < length / 2 ? piece : length / 2;
        } else {
            piece /= 2;
        }
    }
    return s->smallest != before;
}

const exhibit *shrink(candidate *tested, const exhibit *failing, arena *memory)
{
    search s = {.tested = tested, .smallest = failing, .memory = memory};
    cut cuts[QX_MAX_RANK];
    const size_t count =
        failing->judged.differing != 0 && qx_check_call(&failing->vector.call) == QX_OK
            ? list_cuts(&failing->vector.call, cuts)
            : 0;
    for (bool smaller = true; smaller;) {
        smaller = false;
        for (size_t which = 0; which < count; which++) {
            smaller = shrink_along(&s, which) || smaller;
        }
    }
    return s.smallest;
}
