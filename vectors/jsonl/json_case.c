// A JSON object as a case.
#include "json_case.h"

#include "base/suggestion.h"

static bool read_format(const json_t *value, problem *trouble)
{
    if (json_number_value(value) > CASE_FORMAT) {
        return PROBLEM(trouble,
                       "format %g is newer than this qx, which reads format %d (update qx)",
                       json_number_value(value), CASE_FORMAT);
    }
    if (json_number_value(value) != CASE_FORMAT) {
        json_describe_mismatch(value, "1", trouble);
        return PROBLEM_AT(trouble, "format");
    }
    return true;
}

static bool read_text(const json_t *object, const char *name, bool required, const char **text,
                      problem *trouble)
{
    const json_t *value = json_field(object, name);
    *text = json_string_value(value);
    if (*text == NULL && (required || value != NULL)) {
        json_describe_mismatch(value, "a string", trouble);
        return PROBLEM_AT(trouble, "%s", name);
    }
    return true;
}

static bool read_error(const json_t *value, qx_status *error, problem *trouble)
{
    const int32_t status =
        json_is_string(value) ? qx_value_named(&qx_status_names, json_string_value(value)) : -1;
    if ((status < QX_ERROR_SCALE || status > QX_ERROR_ATTRIBUTE) && status != QX_ERROR_INDEX) {
        json_describe_mismatch(
            value, "scale, zero_point, axis, shape, type, bias_scale, overflow or attribute",
            trouble);
        return PROBLEM_AT(trouble, "error");
    }
    *error = (qx_status)status;
    return true;
}

bool note_unknown_name(const char *what, const char *name, const qx_names *names,
                       const case_reading *reading)
{
    const char *meant = respelled_name(name, names);
    if (meant != NULL && strcmp(meant, name) != 0) {
        return PROBLEM(reading->trouble, "%s \"%.60s\": write \"%s\"", what, name, meant);
    }
    reading->vector->unknown = arena_print(reading->memory, "%s %s", what, name);
    return true;
}

static bool note_unknown_op(const char *name, const case_reading *reading)
{
    const char *names[QX_OP_COUNT];
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        names[op] = qx_op_name(op);
    }
    return note_unknown_name("operation", name, &(qx_names){names, QX_OP_COUNT}, reading);
}

static bool note_unknown_types(const json_t *tensors, const case_reading *reading)
{
    for (size_t i = 0; i < json_array_size(tensors) && reading->vector->unknown == NULL; i++) {
        const char *type = json_string_value(json_field(json_array_get(tensors, i), "type"));
        if (type != NULL && tensor_type_named(type) < 0) {
            return note_unknown_name("type", type, &qx_type_names, reading);
        }
    }
    return true;
}

// Reads all that this version may not know. What depends on an unknown name can't be judged.
static bool read_names(const json_t *object, const case_reading *reading)
{
    vector_case *vector = reading->vector;
    const char *op_name = NULL;
    const char *profile_name = NULL;
    if (!read_text(object, "op", true, &op_name, reading->trouble) ||
        !read_text(object, "profile", false, &profile_name, reading->trouble)) {
        return false;
    }
    const int32_t op = qx_op_named(op_name);
    const int32_t profile =
        profile_name != NULL ? qx_value_named(&qx_profile_names, profile_name) : QX_PROFILE_TFLM;
    if (op < 0 || profile < 0) {
        return op < 0 ? note_unknown_op(op_name, reading)
                      : note_unknown_name("profile", profile_name, &qx_profile_names, reading);
    }
    vector->call =
        (qx_call){.size = sizeof(qx_call), .op = (qx_op)op, .profile = (qx_profile)profile};
    if (!note_unknown_types(json_field(object, "inputs"), reading) ||
        !note_unknown_types(json_field(object, "outputs"), reading)) {
        return false;
    }
    if (vector->unknown != NULL) {
        return true;
    }
    const json_t *error = json_field(object, "error");
    return (error == NULL || read_error(error, &vector->error, reading->trouble)) &&
           json_to_attrs(json_field(object, "attrs"), reading);
}

static bool check_count(const json_t *list, const char *name, size_t least, size_t most,
                        const case_reading *reading)
{
    if (!json_is_array(list)) {
        json_describe_mismatch(list, "a list of tensors", reading->trouble);
        return PROBLEM_AT(reading->trouble, "%s", name);
    }
    const size_t count = json_list_size(list);
    if (count != json_array_size(list)) {
        return PROBLEM(reading->trouble, "%s: must be a list of tensors, not of numbers", name);
    }
    if (count < least || count > most) {
        const char *bound = least == most ? "" : count < least ? "at least " : "at most ";
        return PROBLEM(reading->trouble, "%s: %s takes %s%zu, not %zu", name,
                       qx_op_name(reading->vector->call.op), bound, count < least ? least : most,
                       count);
    }
    return true;
}

static bool read_tensor(const json_t *list, const char *name, size_t index, tensor_role role,
                        const case_reading *reading, qx_tensor *tensor, const bool **any_nan)
{
    const json_t *object = json_array_get(list, index);
    if (!json_is_object(object)) {
        json_describe_mismatch(object, "a tensor, {...}", reading->trouble);
        return PROBLEM_AT(reading->trouble, "%s[%zu]", name, index);
    }
    if (!json_to_tensor(object, role, reading, tensor, any_nan)) {
        const problem cause = *reading->trouble;
        return PROBLEM(reading->trouble, "%s[%zu].%s", name, index, cause.text);
    }
    return true;
}

static bool read_inputs(const json_t *list, const case_reading *reading)
{
    qx_call *call = &reading->vector->call;
    const qx_counts counts = qx_input_counts(call->op);
    if (!check_count(list, "inputs", counts.least, counts.most, reading)) {
        return false;
    }
    // Optional inputs that a short list has left out are absent.
    const size_t given = json_array_size(list);
    call->input_count = qx_input_is(call->op, SIZE_MAX, QX_REPEATED) ? given : counts.most;
    qx_tensor *inputs = arena_take(reading->memory, call->input_count, sizeof *inputs);
    call->inputs = inputs;
    const tensor_role read = reading->demand == DATA_NOWHERE ? TENSOR_OPTIONAL : TENSOR_FILLED;
    for (size_t i = 0; i < given; i++) {
        const tensor_role role = qx_op_reads_data(call->op, i) ? read : TENSOR_DESCRIBED;
        if (!json_is_null(json_array_get(list, i)) &&
            !read_tensor(list, "inputs", i, role, reading, &inputs[i], NULL)) {
            return false;
        }
    }
    return true;
}

static bool read_outputs(const json_t *list, const case_reading *reading)
{
    vector_case *vector = reading->vector;
    const qx_counts counts = qx_output_counts(vector->call.op);
    if (!check_count(list, "outputs", counts.least, counts.most, reading)) {
        return false;
    }
    const size_t count = json_array_size(list);
    qx_tensor *outputs = arena_take(reading->memory, count, sizeof *outputs);
    vector->call.outputs = outputs;
    vector->call.output_count = count;
    const bool **any_nan = arena_take(reading->memory, count, sizeof *any_nan);
    vector->any_nan = any_nan;
    const tensor_role answer = reading->demand == DATA_EVERYWHERE ? TENSOR_FILLED : TENSOR_OPTIONAL;
    const tensor_role role = vector->error == QX_OK ? answer : TENSOR_UNWRITTEN;
    for (size_t i = 0; i < count; i++) {
        if (!read_tensor(list, "outputs", i, role, reading, &outputs[i], &any_nan[i])) {
            return false;
        }
    }
    return true;
}

bool json_to_case(const json_t *object, const case_reading *reading)
{
    vector_case *vector = reading->vector;
    problem *trouble = reading->trouble;
    *vector = (vector_case){0};
    if (!read_format(json_field(object, "format"), trouble) ||
        !read_text(object, "id", true, &vector->id, trouble) ||
        !read_text(object, "why", false, &vector->why, trouble) ||
        !read_text(object, "source", false, &vector->source, trouble) ||
        !read_names(object, reading)) {
        return false;
    }
    return vector->unknown != NULL || (read_inputs(json_field(object, "inputs"), reading) &&
                                       read_outputs(json_field(object, "outputs"), reading) &&
                                       json_check_params(json_field(object, "params"), reading));
}
