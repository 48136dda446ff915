// A layer's params to and from JSON. They follow from the rest of a case, so a file's are only
// checked.
#include <inttypes.h>

#include "json_case.h"

static bool agrees(const json_t *given, bool is_list, const int32_t *values, size_t count)
{
    if (is_list && (!json_is_array(given) || json_list_size(given) != count)) {
        return false;
    }
    json_entries entries = json_entries_open(given);
    bool same = true;
    for (size_t i = 0; i < count && same; i++) {
        const json_t *value = is_list ? json_entries_next(&entries) : given;
        same = json_is_number(value) && json_number_value(value) == values[i];
    }
    json_entries_close(&entries);
    return same;
}

bool json_check_params(const json_t *object, const case_reading *reading)
{
    qx_call *call = &reading->vector->call;
    if (reading->vector->error == QX_OK) {
        attach_params(call, reading->memory);
    }
    if (object != NULL && !json_is_object(object)) {
        json_describe_mismatch(object, "an object", reading->trouble);
        return PROBLEM_AT(reading->trouble, "params");
    }
    for (qx_param param = 0; object != NULL && param < QX_PARAM_COUNT; param++) {
        const qx_param_field *field = &qx_param_fields[param];
        const json_t *given = json_field(object, qx_param_name(param));
        size_t count = 0;
        const int32_t *values = qx_param_values(call, param, &count);
        if (given != NULL && values != NULL && !agrees(given, field->is_list, values, count)) {
            return PROBLEM(reading->trouble,
                           "params.%s: isn't what the case's scales and attributes give (remove "
                           "params, and they are derived)",
                           qx_param_name(param));
        }
    }
    return true;
}

void json_write_params(FILE *stream, const qx_call *call)
{
    bool opened = false;
    for (qx_param param = 0; param < QX_PARAM_COUNT; param++) {
        size_t count = 0;
        const int32_t *values = qx_param_values(call, param, &count);
        if (values == NULL) {
            continue;
        }
        const qx_param_field *field = &qx_param_fields[param];
        fprintf(stream, "%s\"%s\":%s", opened ? "," : ",\"params\":{", qx_param_name(param),
                field->is_list ? "[" : "");
        for (size_t i = 0; i < count; i++) {
            fprintf(stream, "%s%" PRId32, i != 0 ? "," : "", values[i]);
        }
        fputs(field->is_list ? "]" : "", stream);
        opened = true;
    }
    fputs(opened ? "}" : "", stream);
}
