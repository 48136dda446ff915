// Keeps copies of cases and answers.
#include "explain/evidence.h"

static const char *copy_text(const char *text, arena *memory)
{
    return text != NULL ? arena_print(memory, "%s", text) : NULL;
}

static void *copy_items(const void *items, size_t count, size_t item_size, arena *memory)
{
    return items != NULL ? arena_copy(memory, items, count, item_size) : NULL;
}

static const qx_tensor *copy_tensors(const qx_tensor *tensors, size_t count, arena *memory)
{
    qx_tensor *copies = arena_copy(memory, tensors, count, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        qx_quantization *quantization = &copies[i].quantization;
        quantization->scales =
            copy_items(quantization->scales, quantization->count, sizeof(float), memory);
        quantization->zero_points =
            copy_items(quantization->zero_points, quantization->count, sizeof(int32_t), memory);
        copies[i].data = copy_items(copies[i].data, qx_tensor_bytes(&copies[i]), 1, memory);
    }
    return copies;
}

exhibit *exhibit_of(const vector_case *vector, const answer *given, arena *memory)
{
    exhibit *kept = arena_take(memory, 1, sizeof *kept);
    *kept = (exhibit){.vector = *vector, .given = *given, .judged = judge(vector, given)};
    kept->vector.id = copy_text(vector->id, memory);
    kept->vector.why = copy_text(vector->why, memory);
    kept->vector.source = copy_text(vector->source, memory);
    kept->given.detail = copy_text(given->detail, memory);
    kept->given.log = kept->judged.outcome != VERDICT_PASS ? copy_text(given->log, memory) : NULL;

    qx_call *call = &kept->vector.call;
    call->attrs = arena_copy(memory, call->attrs, 1, sizeof *call->attrs);
    call->inputs = copy_tensors(call->inputs, call->input_count, memory);
    call->outputs = copy_tensors(call->outputs, call->output_count, memory);
    call->reason = NULL;
    if (call->params != NULL) {
        attach_params(call, memory);
    }
    const bool answered = given->transport_status == VERDICT_PASS && given->found.status == QX_OK;
    const bool **any_nan = arena_take(memory, call->output_count, sizeof *any_nan);
    kept->vector.any_nan = any_nan;
    kept->given.outputs = arena_take(memory, call->output_count, sizeof *kept->given.outputs);
    for (size_t i = 0; i < call->output_count; i++) {
        const qx_tensor *output = &call->outputs[i];
        any_nan[i] =
            copy_items(case_any_nan(vector, i), qx_elements_of(output), sizeof(bool), memory);
        kept->given.outputs[i] =
            answered ? copy_items(given->outputs[i], qx_tensor_bytes(output), 1, memory) : NULL;
    }
    return kept;
}

result exhibit_result(const candidate *tested, const exhibit *shown)
{
    return (result){.tested = tested,
                    .file = shown->file,
                    .vector = &shown->vector,
                    .given = &shown->given,
                    .judged = shown->judged};
}

size_t call_bytes(const qx_call *call)
{
    size_t bytes = 0;
    for (size_t i = 0; i < call->input_count; i++) {
        bytes += qx_op_reads_data(call->op, i) ? qx_tensor_bytes(&call->inputs[i]) : 0;
    }
    for (size_t i = 0; i < call->output_count; i++) {
        bytes += qx_tensor_bytes(&call->outputs[i]);
    }
    return bytes;
}

void evidence_add(evidence *kept, const result *seen)
{
    const verdict outcome = seen->judged.outcome;
    const bool silent = outcome == VERDICT_CRASH || outcome == VERDICT_TIMEOUT;
    if (outcome != VERDICT_PASS &&
        ((outcome != VERDICT_MISMATCH && !silent) || seen->counted != STANDING_FAILED)) {
        return;
    }
    // The answer is as large as the outputs, and descriptions take about 2 KB.
    const size_t bytes = 2 * call_bytes(&seen->vector->call) + 2048;
    // Passes stop at half, so that late failures still find room.
    const size_t room = outcome == VERDICT_PASS ? EVIDENCE_MAX_BYTES / 2 : EVIDENCE_MAX_BYTES;
    if (kept->bytes + bytes > room) {
        kept->dropped++;
        return;
    }
    kept->bytes += bytes;
    exhibit *added = exhibit_of(seen->vector, seen->given, &kept->memory);
    added->file = seen->file;
    exhibit **list = &(silent ? kept->unanswered : kept->of)[seen->vector->call.op];
    added->next = *list;
    *list = added;
}

bool follows_reference(const exhibit *shown)
{
    const qx_call *call = &shown->vector.call;
    if (shown->file == NULL || shown->vector.error != QX_OK) {
        return true;
    }
    arena memory = {0};
    const vector_case again = case_of_call(call, &memory);
    answer computed = {.found.status = again.error,
                       .outputs = arena_take(&memory, call->output_count, sizeof(void *))};
    for (size_t i = 0; i < call->output_count; i++) {
        computed.outputs[i] = again.call.outputs[i].data;
    }
    const bool same = judge(&shown->vector, &computed).outcome == VERDICT_PASS;
    arena_clear(&memory);
    return same;
}

const exhibit *scope_next(const scope *about, const exhibit *previous)
{
    const exhibit *next = previous != NULL ? previous->next : about->first;
    while (next != NULL && ((about->profiles & QX_BIT(next->vector.call.profile)) == 0 ||
                            (!about->project_rules && case_rests_on_project_rule(&next->vector)))) {
        next = next->next;
    }
    return next;
}
