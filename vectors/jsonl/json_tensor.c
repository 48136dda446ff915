// A JSON object as a tensor.
#include <sys/stat.h>

#include "base/output_file.h"
#include "formats/tensor_file.h"
#include "json_case.h"

int32_t tensor_type_named(const char *name)
{
    const int32_t type = qx_value_named(&qx_type_names, name);
    return type == QX_ABSENT ? -1 : type;
}

static bool read_shape(const json_t *list, qx_shape *shape, problem *trouble)
{
    if (!json_is_array(list)) {
        json_describe_mismatch(list, "a list of dimensions", trouble);
        return PROBLEM_AT(trouble, "shape");
    }
    shape->rank = json_list_size(list);
    if (shape->rank > QX_MAX_RANK) {
        return PROBLEM(trouble, "shape: rank %zu is above the limit of %d", shape->rank,
                       QX_MAX_RANK);
    }
    for (size_t i = 0; i < shape->rank; i++) {
        const json_t *value = json_array_get(list, i);
        int64_t size = 0;
        if (!json_to_element(value, QX_I64, &size, trouble) || size < 0 ||
            (uint64_t)size > SIZE_MAX) {
            json_describe_mismatch(value, "an integer in 0..2^63-1", trouble);
            return PROBLEM_AT(trouble, "shape[%zu]", i);
        }
        shape->dims[i] = (size_t)size;
    }
    return true;
}

static bool read_zero_points(const json_t *list, const case_reading *reading, qx_quantization *to)
{
    problem *trouble = reading->trouble;
    if (!json_is_array(list)) {
        json_describe_mismatch(list, "a list", trouble);
        return PROBLEM_AT(trouble, "zero_point");
    }
    const size_t given = json_list_size(list);
    if (to->scales == NULL) {
        to->count = given;
    } else if (given != 1 && given != to->count) {
        return PROBLEM(trouble,
                       "zero_point: has %zu entries, but scale has %zu (give one, or as many)",
                       given, to->count);
    }
    int32_t *zero_points = arena_take(reading->memory, to->count, sizeof *zero_points);
    json_entries entries = json_entries_open(list);
    const json_t *value = NULL;
    for (size_t i = 0; i < to->count; i++) {
        value = i < given ? json_entries_next(&entries) : value;
        if (!json_to_saturated(value, &zero_points[i], trouble)) {
            json_entries_close(&entries);
            return PROBLEM_AT(trouble, "zero_point[%zu]", i);
        }
    }
    json_entries_close(&entries);
    to->zero_points = zero_points;
    return true;
}

// Values that an operation would refuse stay as they are: a case may expect just that.
static bool read_quantization(const json_t *object, const case_reading *reading,
                              qx_quantization *to)
{
    const json_t *scale = json_field(object, "scale");
    if (scale != NULL) {
        to->count = json_list_size(scale);
        qx_tensor list = {.type = QX_F32, .shape = {1, {to->count}}};
        if (!json_to_data(scale, "scale", &list, NULL, reading->memory, reading->trouble)) {
            return false;
        }
        to->scales = list.data;
    }
    const json_t *axis = json_field(object, "axis");
    to->per_channel = axis != NULL;
    if (axis != NULL && !json_to_saturated(axis, &to->axis, reading->trouble)) {
        return PROBLEM_AT(reading->trouble, "axis");
    }
    const json_t *zero_point = json_field(object, "zero_point");
    return zero_point == NULL || read_zero_points(zero_point, reading, to);
}

static bool read_data_file(const json_t *name, const case_reading *reading, qx_tensor *tensor)
{
    problem *trouble = reading->trouble;
    if (json_string_length(name) == 0 || json_string_value(name)[0] == '/') {
        return JSON_EXPECTED(name, "a path relative to the vector file", trouble);
    }
    const char *path =
        arena_print(reading->memory, "%s%s", reading->folder, json_string_value(name));
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
        return PROBLEM(trouble, "%s: is not a regular file", path);
    }
    output_protect(path);
    qx_tensor stored;
    if (!tensor_file_read(path, CASE_MAX_TENSOR_BYTES, reading->memory, &stored, trouble)) {
        return false;
    }
    if (!qx_same_shape(&stored.shape, &tensor->shape)) {
        return PROBLEM(trouble, "%s: has shape %s, but the tensor has %s", path,
                       spell_shape(&stored.shape).text, spell_shape(&tensor->shape).text);
    }
    if (!tensor_restore_type(&stored, tensor->type, reading->memory, trouble)) {
        return PROBLEM_AT(trouble, "%s", path);
    }
    const size_t flags = tensor->type == QX_BOOL ? qx_elements_of(tensor) : 0;
    for (size_t i = 0; i < flags; i++) {
        if (qx_load_element(QX_BOOL, stored.data, i) > 1) {
            return PROBLEM(trouble, "%s: element %zu is neither 0 nor 1", path, i);
        }
    }
    tensor->data = stored.data;
    return true;
}

static bool read_storage(const json_t *object, tensor_role role, const case_reading *reading,
                         qx_tensor *tensor, const bool **any_nan)
{
    problem *trouble = reading->trouble;
    const json_t *data = json_field(object, "data");
    const json_t *file = json_field(object, "file");
    size_t bytes = 0;
    const bool fits = qx_byte_count(tensor->type, &tensor->shape, &bytes) == QX_OK;
    if (!fits && reading->vector->error == QX_ERROR_OVERFLOW) {
        return true;
    }
    if (!fits || bytes > CASE_MAX_TENSOR_BYTES) {
        return PROBLEM(trouble, "shape: %s of %s takes more than the limit of %zu MiB a tensor",
                       spell_shape(&tensor->shape).text, qx_type_name(tensor->type),
                       CASE_MAX_TENSOR_BYTES >> 20);
    }
    if (role == TENSOR_UNWRITTEN) {
        return (json_array_size(data) == 0 && file == NULL) ||
               PROBLEM(trouble, "data: a case with an \"error\" has no expected data");
    }
    if (role == TENSOR_OPTIONAL && file == NULL && data == NULL) {
        return true;
    }
    if (file == NULL) {
        return json_to_data(data, "data", tensor, any_nan, reading->memory, trouble);
    }
    if (data != NULL) {
        return PROBLEM(trouble, "file: stands in place of \"data\"; give only one of them");
    }
    return read_data_file(file, reading, tensor) || PROBLEM_AT(trouble, "file");
}

bool json_to_tensor(const json_t *object, tensor_role role, const case_reading *reading,
                    qx_tensor *tensor, const bool **any_nan)
{
    const json_t *name = json_field(object, "type");
    const int32_t type = json_is_string(name) ? tensor_type_named(json_string_value(name)) : -1;
    if (type < 0) {
        json_describe_mismatch(name, "a type such as \"i8\"", reading->trouble);
        return PROBLEM_AT(reading->trouble, "type");
    }
    *tensor = (qx_tensor){.type = (qx_type)type};
    return read_shape(json_field(object, "shape"), &tensor->shape, reading->trouble) &&
           read_quantization(object, reading, &tensor->quantization) &&
           (role == TENSOR_DESCRIBED || read_storage(object, role, reading, tensor, any_nan));
}
