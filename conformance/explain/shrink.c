// Cuts a failing case down for as long as the port still gets it wrong.
#include "core/layers.h"
#include "core/stated.h"
#include "cuts.h"
#include "explain/evidence.h"

#define MAX_QUESTIONS 300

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

// The length of what is cut; 0 if the cut doesn't fit the call.
static size_t length_of(const qx_call *call, const cut *along)
{
    if (along->in_groups) {
        return along->outputs[0] != UNCUT ? call->outputs->shape.dims[along->outputs[0]] : 0;
    }
    size_t length = 0;
    for (size_t i = 0; i < call->input_count; i++) {
        const qx_shape *shape = &call->inputs[i].shape;
        const int dim = along->inputs[i];
        if (dim != UNCUT) {
            if ((size_t)dim >= shape->rank || (length != 0 && shape->dims[dim] != length)) {
                return 0;
            }
            length = shape->dims[dim];
        }
    }
    return length;
}

// The outputs' new length is the slice's, unless a window, a join or a split lies between them.
static bool fit_outputs(const qx_call *part, qx_tensor *outputs, const cut *along, size_t length)
{
    const int first_dim = along->outputs[0];
    const size_t longest = first_dim != UNCUT ? outputs->shape.dims[first_dim] + 8 : 0;
    for (size_t attempt = 0; attempt <= longest; attempt++) {
        for (size_t i = 0; i < part->output_count; i++) {
            if (along->outputs[i] != UNCUT) {
                outputs[i].shape.dims[along->outputs[i]] = attempt == 0 ? length : attempt;
            }
        }
        if (qx_check_call(part) == QX_OK) {
            return true;
        }
    }
    return false;
}

// Params that stand alone follow the cut: the lists its channels, and the padding its shapes.
static void fit_params(qx_call *part, size_t first_channel, arena *memory)
{
    qx_params *params = arena_copy(memory, part->params, 1, sizeof *params);
    const size_t channels = params->channels != 0 ? qx_param_list_words(part) / 2 : 0;
    if (channels != params->channels) {
        params->channels = channels;
        params->multipliers += first_channel;
        params->shifts += first_channel;
    }
    if (qx_op_is(part->op, QX_WINDOWED)) {
        const qx_window window = qx_window_of(part);
        qx_set_padding_params(&window, params);
    }
    part->params = params;
}

static bool cut_call(qx_call *part, const cut *along, size_t first, size_t length, arena *memory)
{
    const size_t whole = length_of(part, along);
    qx_tensor *inputs = arena_copy(memory, part->inputs, part->input_count, sizeof *inputs);
    for (size_t i = 0; i < part->input_count; i++) {
        if (along->inputs[i] != UNCUT) {
            const size_t group = inputs[i].shape.dims[along->inputs[i]] / whole;
            inputs[i] =
                slice_of(&inputs[i], along->inputs[i], first * group, length * group, memory);
        }
    }
    qx_tensor *outputs = arena_copy(memory, part->outputs, part->output_count, sizeof *outputs);
    for (size_t i = 0; i < part->output_count; i++) {
        const int dim = along->outputs[i];
        if (dim != UNCUT && along->in_groups) {
            const size_t group = outputs[i].shape.dims[dim] / whole;
            outputs[i] = slice_of(&outputs[i], dim, first * group, length * group, memory);
        } else if (dim != UNCUT && outputs[i].quantization.per_channel &&
                   first + length <= outputs[i].shape.dims[dim]) {
            outputs[i] = slice_of(&outputs[i], dim, first, length, memory);
        }
    }
    part->inputs = inputs;
    part->outputs = outputs;
    return along->in_groups ? qx_check_call(part) == QX_OK
                            : fit_outputs(part, outputs, along, length);
}

typedef struct search {
    const exhibit *smallest;
    part_trial *try_part;
    void *user;
} search;

static bool try_slice(search *s, const cut *along, size_t first, size_t length)
{
    const vector_case *whole = &s->smallest->vector;
    arena memory = {0};
    qx_call part = whole->call;
    const exhibit *failing = NULL;
    if (cut_call(&part, along, first, length, &memory) &&
        call_bytes(&part) < call_bytes(&whole->call)) {
        if (qx_is_stated_by_params(&part)) {
            const size_t group = part.params->channels / length_of(&whole->call, along);
            fit_params(&part, first * group, &memory);
        }
        failing = s->try_part(s->user, &part, &memory);
    }
    s->smallest = failing != NULL ? failing : s->smallest;
    arena_clear(&memory);
    return failing != NULL;
}

// Takes ever smaller pieces off either end.
static void shrink_along(search *s, const cut *along)
{
    size_t length = length_of(&s->smallest->vector.call, along);
    for (size_t piece = length / 2; piece > 0;) {
        if (try_slice(s, along, 0, length - piece) || try_slice(s, along, piece, length - piece)) {
            length -= piece;
            piece = piece < length / 2 ? piece : length / 2;
        } else {
            piece /= 2;
        }
    }
}

const exhibit *shrink_with(const exhibit *failing, part_trial *try_part, void *user)
{
    search s = {failing, try_part, user};
    if (failing->judged.differing == 0 || qx_check_call(&failing->vector.call) != QX_OK ||
        !follows_reference(failing)) {
        return failing;
    }
    for (const exhibit *before = NULL; s.smallest != before;) {
        before = s.smallest;
        arena scratch = {0};
        for (const cut *along = cuts_of(&before->vector.call, &scratch); along != NULL;
             along = along->next) {
            shrink_along(&s, along);
        }
        arena_clear(&scratch);
    }
    return s.smallest;
}

typedef struct questioner {
    candidate *tested;
    bool on_rules; // whether the failure rests on a project rule, so that its parts may
    size_t questions;
    arena *memory;
} questioner;

static const exhibit *ask_part(void *user, const qx_call *part, arena *scratch)
{
    questioner *q = user;
    if (q->questions >= MAX_QUESTIONS) {
        return NULL;
    }
    vector_case smaller = case_of_call(part, scratch);
    smaller.id = arena_print(scratch, "shrunk/%zu", q->questions);
    // The reference refuses an index that now lies outside its tensor.
    if (smaller.error != QX_OK || (case_rests_on_project_rule(&smaller) && !q->on_rules)) {
        return NULL;
    }
    const answer given = q->tested->ask(q->tested, &smaller, scratch);
    const judgement judged = judge(&smaller, &given);
    // A port that has stopped answering would cost a timeout for every question.
    const verdict status = given.transport_status;
    q->questions +=
        status == VERDICT_TIMEOUT || status == VERDICT_HARNESS_ERROR ? MAX_QUESTIONS : 1;
    return judged.outcome == VERDICT_MISMATCH && judged.differing != 0
               ? exhibit_of(&smaller, &given, q->memory)
               : NULL;
}

const exhibit *shrink(candidate *tested, const exhibit *failing, arena *memory)
{
    questioner q = {tested, case_rests_on_project_rule(&failing->vector), 0, memory};
    return shrink_with(failing, ask_part, &q);
}
