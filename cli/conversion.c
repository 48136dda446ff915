// What qx quantize and qx dequantize share.
#include "conversion.h"

#include <inttypes.h>

#include "base/output_file.h"

void start_conversion(conversion *work, const arguments *given)
{
    const char *port_name = argument_text(given, "--port");
    *work = (conversion){
        .given = given,
        .tensors = {.port_name = port_name != NULL ? port_name : "lib", .memory = given->memory}};
    start_threads(given);
    problem trouble;
    if (!builtin_port_open(&work->tensors.port, work->tensors.port_name, &trouble)) {
        fail("--port: %s", trouble.text);
    }
    if (!tensor_source_open(&work->input, given->operands[0], tensor_max_bytes(), given->memory,
                            &trouble)) {
        fail("%s", trouble.text);
    }
    work->tensors.place =
        work->input.name.member != NULL ? given->operands[0] : work->input.name.path;
}

static qx_tensor read_and_close(tensor_source *source, const tensor_request *request, arena *memory)
{
    qx_tensor tensor;
    problem trouble;
    if (!tensor_source_read(source, request, memory, &tensor, &trouble)) {
        fail("%s", trouble.text);
    }
    tensor_source_close(source);
    return tensor;
}

qx_tensor read_input(conversion *work, qx_type type, qx_type text_type)
{
    const tensor_request request = {
        .type = type, .shape = argument_shape(work->given, "--shape"), .text_type = text_type};
    const qx_tensor tensor = read_and_close(&work->input, &request, work->given->memory);
    // Lines of text may only be wrapped, and the codes would then get other channels' scales.
    const bool has_rows = work->input.name.format == TENSOR_CSV && tensor.shape.rank == 2;
    if (work->input.shape_is_guess && !has_rows && argument_given(work->given, "--axis")) {
        fail(
            "%s: states no shape, which --axis needs (give it with --shape; as laid out, it is %s)",
            work->tensors.place, spell_shape(&tensor.shape).text);
    }
    return tensor;
}

// Scales or zero points, which are of type `usual` where the file states none.
static qx_tensor read_list(const conversion *work, const char *path, qx_type usual)
{
    tensor_source source;
    problem trouble;
    if (!tensor_source_open(&source, path, tensor_max_bytes(), work->given->memory, &trouble)) {
        fail("%s", trouble.text);
    }
    const bool untyped = source.name.format == TENSOR_RAW && source.name.type == QX_ABSENT;
    const tensor_request request = {
        .type = untyped ? usual : QX_ABSENT,
        .text_type = usual,
        .shape_advice = "write one list in brackets, with a space after each comma"};
    qx_tensor list = read_and_close(&source, &request, work->given->memory);
    if (source.shape_is_guess) {
        list.shape = (qx_shape){1, {qx_elements_of(&list)}};
    }
    return list;
}

qx_tensor new_tensor(const conversion *work, qx_type type, const qx_shape *shape)
{
    qx_tensor made;
    problem trouble;
    or_fail(converter_new_tensor(&work->tensors, type, shape, &made, &trouble), &trouble);
    return made;
}

qx_tensor file_as_f32(const conversion *work, const char *path, const qx_tensor *stored)
{
    if (!qx_type_in(stored->type, QX_FLOAT_TYPES)) {
        fail("%s: holds %s, where f32, f16, bf16 or f64 is needed", path,
             qx_type_name(stored->type));
    }
    if (stored->type != QX_F32) {
        print_as_text(stderr, arena_print(work->given->memory,
                                          "qx: note: %s holds %s, which is converted to f32 first",
                                          path, qx_type_name(stored->type)));
        fputc('\n', stderr);
    }
    qx_tensor values;
    problem trouble;
    or_fail(converter_as_f32(&work->tensors, stored, &values, &trouble), &trouble);
    return values;
}

qx_quantization argument_channels(const conversion *work, const qx_shape *shape)
{
    const arguments *given = work->given;
    if (!argument_given(given, "--axis")) {
        return (qx_quantization){.count = 1};
    }
    const char *path = work->tensors.place;
    const int64_t axis = argument_integer(given, "--axis", INT32_MIN, INT32_MAX, 0);
    const int64_t rank = (int64_t)shape->rank;
    if (rank == 0) {
        fail("%s: a scalar has no axis (leave out --axis)", path);
    }
    if (axis < 0 && axis >= -rank) {
        fail("%s: axis %" PRId64 " is negative (axes count from 0: use --axis %" PRId64 ")", path,
             axis, rank + axis);
    }
    if (axis < 0 || axis >= rank) {
        fail("%s: axis %" PRId64 " is outside a tensor of rank %" PRId64 " (use 0..%" PRId64 ")",
             path, axis, rank, rank - 1);
    }
    return (qx_quantization){
        .count = shape->dims[axis], .per_channel = true, .axis = (int32_t)axis};
}

// A list has an entry a channel, flat or shaped as by NumPy's keepdims.
static void check_list(const char *path, const qx_tensor *list, const qx_tensor *codes,
                       const qx_quantization *channels)
{
    const size_t count = qx_elements_of(list);
    if (!channels->per_channel) {
        if (count != 1) {
            fail("%s: has %zu entries; say with --axis which dimension they belong to", path,
                 count);
        }
        return;
    }
    const bool kept =
        list->shape.rank == codes->shape.rank && list->shape.dims[channels->axis] == count;
    if (count != channels->count || (list->shape.rank > 1 && !kept)) {
        fail("%s: has shape %s, but axis %" PRId32 " of shape %s needs [%zu]", path,
             spell_shape(&list->shape).text, channels->axis, spell_shape(&codes->shape).text,
             channels->count);
    }
}

static const float *read_scales(const conversion *work, const qx_tensor *codes,
                                const qx_quantization *channels)
{
    const char *path = argument_text(work->given, "--scales");
    if (path == NULL) {
        const float scale = parse_scale("--scale", argument_text(work->given, "--scale"));
        return arena_copy(work->given->memory, &scale, 1, sizeof scale);
    }
    const qx_tensor stored = read_list(work, path, QX_F32);
    const qx_tensor list = file_as_f32(work, path, &stored);
    check_list(path, &list, codes, channels);
    problem trouble;
    or_fail(check_scales(path, list.data, channels->count, &trouble), &trouble);
    return list.data;
}

static const int32_t *read_zero_points(const conversion *work, const qx_tensor *codes,
                                       const qx_quantization *channels)
{
    const arguments *given = work->given;
    const bool wide = qx_type_in(codes->type, QX_WIDE_TYPES);
    const int64_t min = wide ? 0 : qx_type_min(codes->type);
    const int64_t max = wide ? 0 : qx_type_max(codes->type);
    const int64_t for_all = argument_integer(given, "--zero-point", min, max, 0);
    const char *path = argument_text(given, "--zero-points");
    qx_tensor list = {0};
    if (path != NULL) {
        list = read_list(work, path, QX_I32);
        if (!qx_type_in(list.type, QX_INTEGER_TYPES)) {
            fail("%s: holds %s, but zero points are integers", path, qx_type_name(list.type));
        }
        check_list(path, &list, codes, channels);
    }
    int32_t *zero_points = arena_take(given->memory, channels->count, sizeof *zero_points);
    for (size_t i = 0; i < channels->count; i++) {
        const int64_t value = path != NULL ? qx_load_element(list.type, list.data, i) : for_all;
        if (value < min || value > max) {
            fail("%s: zero point %zu is %" PRId64 "; for %s it must be in %" PRId64 "..%" PRId64,
                 path, i, value, qx_type_name(codes->type), min, max);
        }
        zero_points[i] = (int32_t)value;
    }
    return zero_points;
}

qx_quantization argument_encoding(const conversion *work, const qx_tensor *codes)
{
    const arguments *given = work->given;
    forbid_together(given, "--scale", "--scales");
    forbid_together(given, "--scale", "--axis");
    forbid_together(given, "--zero-point", "--zero-points");
    if (!argument_given(given, "--scale") && !argument_given(given, "--scales")) {
        fail("%s: give its scale with --scale S, or with --scales FILE", work->tensors.place);
    }
    qx_quantization encoding = argument_channels(work, &codes->shape);
    encoding.scales = read_scales(work, codes, &encoding);
    encoding.zero_points = read_zero_points(work, codes, &encoding);
    return encoding;
}

const char *option_outside(const arguments *given, const char *const *allowed)
{
    static const char *const always[] = {"--output", "--port", "--threads"};
    qx_names names = {allowed, 0};
    while (allowed[names.count] != NULL) {
        names.count++;
    }
    for (size_t i = 0; i < given->setting_count; i++) {
        const char *name = given->settings[i].option->name;
        if (qx_value_named(&names, name) < 0 &&
            qx_value_named(&(qx_names){always, QX_COUNT_OF(always)}, name) < 0) {
            return name;
        }
    }
    return NULL;
}

FILE *report_stream(const arguments *given, size_t count, const char *const *paths)
{
    for (size_t i = 0; i < count; i++) {
        tensor_name name;
        problem trouble;
        if (paths[i] != NULL && tensor_name_parse(paths[i], given->memory, &name, &trouble) &&
            output_is_stdout(name.path)) {
            return stderr;
        }
    }
    return stdout;
}

void save_tensors(const arguments *given, size_t count, const char *const *paths,
                  const qx_tensor *tensors)
{
    // All are opened first, so that a bad path sends nothing down another output's pipe.
    tensor_output *outputs = arena_take(given->memory, count, sizeof *outputs);
    problem trouble;
    bool good = true;
    for (size_t i = 0; i < count && good; i++) {
        good = paths[i] == NULL ||
               tensor_output_open(&outputs[i], paths[i], TENSOR_NPY, given->memory, &trouble);
    }
    for (size_t i = 0; i < count && good; i++) {
        good = paths[i] == NULL || tensor_output_write(&outputs[i], &tensors[i], &trouble);
    }
    if (!good || !output_commit(&trouble)) {
        fail("%s", trouble.text);
    }
}
