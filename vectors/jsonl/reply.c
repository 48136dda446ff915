// Reads a program's reply to a case.
#include "vectors/reply.h"

#include "core/elements.h"
#include "vectors/json_data.h"
#include "vectors/json_keys.h"
#include "vectors/json_line.h"

static const char *copy_text(const json_t *value, arena *memory)
{
    return json_is_string(value) ? arena_print(memory, "%s", json_string_value(value)) : NULL;
}

static reply_kind read_refusal(const json_t *error, reply *given, arena *memory, problem *trouble)
{
    if (!json_is_string(error)) {
        json_describe_mismatch(error, "a name such as \"scale\"", trouble);
        problem_locate(trouble, "error");
        return REPLY_MALFORMED;
    }
    const int32_t status = qx_value_named(&qx_status_names, json_string_value(error));
    given->status = status >= QX_ERROR_SCALE ? (qx_status)status : QX_STATUS_RESERVED;
    if (given->status == QX_STATUS_RESERVED) {
        given->reason =
            arena_print(memory, "\"%.200s\" is not an error's name", json_string_value(error));
    }
    return REPLY_GOOD;
}

static reply_kind read_outputs(const json_t *list, const qx_call *call, reply *given, arena *memory,
                               problem *trouble)
{
    if (!json_is_array(list)) {
        json_describe_mismatch(list, "a list", trouble);
        problem_locate(trouble, "outputs");
        return REPLY_MALFORMED;
    }
    if (json_list_size(list) != call->output_count) {
        problem_write(trouble, "outputs: has %zu entries, but the case has %zu",
                      json_list_size(list), call->output_count);
        return REPLY_MALFORMED;
    }
    for (size_t i = 0; i < call->output_count; i++) {
        qx_tensor output = call->outputs[i];
        const json_t *data = json_field(json_array_get(list, i), "data");
        if (!json_to_data(data, arena_print(memory, "outputs[%zu].data", i), &output, NULL, memory,
                          trouble)) {
            const bool whole =
                json_is_array(data) && json_list_size(data) == qx_elements_of(&output);
            return whole ? REPLY_UNFIT_VALUE : REPLY_MALFORMED;
        }
        given->outputs[i] = output.data;
    }
    return REPLY_GOOD;
}

// Where a refusal is due the shapes may be nonsense, so any outputs are just "an answer".
static void blank_outputs(const qx_call *call, reply *given, arena *memory)
{
    for (size_t i = 0; i < call->output_count; i++) {
        size_t bytes = 0;
        const bool fits =
            qx_byte_count(call->outputs[i].type, &call->outputs[i].shape, &bytes) == QX_OK;
        given->outputs[i] = arena_take(memory, fits ? bytes : 0, 1);
    }
}

static reply_kind read_answer(const json_t *object, const vector_case *vector, reply *given,
                              arena *memory, problem *trouble)
{
    const json_t *error = json_field(object, "error");
    const json_t *outputs = json_field(object, "outputs");
    given->reason = copy_text(json_field(object, "reason"), memory);
    if (json_is_true(json_field(object, "unsupported"))) {
        given->status = QX_UNSUPPORTED;
        return REPLY_GOOD;
    }
    if (error != NULL) {
        return read_refusal(error, given, memory, trouble);
    }
    if (outputs == NULL) {
        problem_write(trouble, "has none of \"outputs\", \"error\" and \"unsupported\":true");
        return REPLY_MALFORMED;
    }
    given->outputs = arena_take(memory, vector->call.output_count, sizeof *given->outputs);
    if (vector->error != QX_OK) {
        blank_outputs(&vector->call, given, memory);
        return REPLY_GOOD;
    }
    return read_outputs(outputs, &vector->call, given, memory, trouble);
}

reply_kind reply_read(const char *line, const vector_case *vector, reply *given, arena *memory,
                      problem *trouble)
{
    *given = (reply){0};
    json_t *object = json_parse_lenient_line(line, trouble);
    if (object == NULL) {
        const bool repeats_a_key = strstr(trouble->text, "duplicate object key") != NULL;
        return repeats_a_key && strstr(line, vector->id) != NULL ? REPLY_MALFORMED
                                                                 : REPLY_NOT_AN_OBJECT;
    }
    reply_kind kind = REPLY_TO_ANOTHER_CASE;
    given->id = copy_text(json_field(object, "id"), memory);
    if (given->id != NULL && strcmp(given->id, vector->id) == 0) {
        kind = json_check_reply_keys(object, trouble)
                   ? read_answer(object, vector, given, memory, trouble)
                   : REPLY_MALFORMED;
    } else if (!json_resembles_reply(object) || json_check_reply_keys(object, trouble)) {
        json_describe_mismatch(json_field(object, "id"),
                               arena_print(memory, "\"%.200s\"", vector->id), trouble);
        problem_locate(trouble, "id");
    }
    json_decref(object);
    return kind;
}
