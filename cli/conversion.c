// What qx quantize and qx dequantize share.
#include "conversion.h"

#include <inttypes.h>
#include <math.h>

#include <unistd.h>

#include "conformance/ports.h"
#include "vectors/floats.h"
#include "vectors/output_file.h"
#include "vectors/tensor_file.h"

// A conversion holds its input and its output, so one tensor may take a quarter of the memory.
static size_t max_tensor_bytes(void)
{
    const uint64_t quarter =
        (uint64_t)sysconf(_SC_PHYS_PAGES) / 4 * (uint64_t)sysconf(_SC_PAGESIZE);
    return quarter < PTRDIFF_MAX ? (size_t)quarter : PTRDIFF_MAX;
}

qx_tensor load_tensor(const arguments *given, const char *path)
{
    qx_tensor tensor;
    problem trouble;
    if (!tensor_file_read(path, max_tensor_bytes(), given->memory, &tensor, &trouble)) {
        fail("%s", trouble.text);
    }
    return tensor;
}

qx_tensor new_tensor(const arguments *given, qx_type type, const qx_shape *shape)
{
    size_t bytes = 0;
    if (qx_byte_count(type, shape, &bytes) != QX_OK || bytes > max_tensor_bytes()) {
        fail("%s: shape %s of %s would take more than the limit of %zu MiB a tensor",
             given->operands[0], spell_shape(shape).text, qx_type_name(type),
             max_tensor_bytes() >> 20);
    }
    return (qx_tensor){.type = type, .shape = *shape, .data = arena_take(given->memory, bytes, 1)};
}

qx_tensor load_f32(const arguments *given, const char *path)
{
    const qx_tensor stored = load_tensor(given, path);
    if (stored.type == QX_F32) {
        return stored;
    }
    if (!qx_type_in(stored.type, QX_FLOAT_TYPES)) {
        fail("%s: holds %s, where f32, f16 or f64 is needed", path, qx_type_name(stored.type));
    }
    const qx_tensor converted = new_tensor(given, QX_F32, &stored.shape);
    const size_t count = qx_elements_of(&stored);
    for (size_t i = 0; i < count; i++) {
        ((float *)converted.data)[i] =
            (float)float_value(stored.type, qx_load_element(stored.type, stored.data, i));
    }
    print_as_text(stderr, arena_print(given->memory,
                                      "qx: note: %s holds %s, which is converted to f32 first",
                                      path, qx_type_name(stored.type)));
    fputc('\n', stderr);
    return converted;
}

qx_quantization argument_channels(const arguments *given, const qx_shape *shape)
{
    if (!argument_given(given, "--axis")) {
        return (qx_quantization){.count = 1};
    }
    const char *path = given->operands[0];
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

static const float *read_scales(const arguments *given, const qx_tensor *codes,
                                const qx_quantization *channels)
{
    const char *path = argument_text(given, "--scales");
    if (path == NULL) {
        const float scale = parse_scale("--scale", argument_text(given, "--scale"));
        return arena_copy(given->memory, &scale, 1, sizeof scale);
    }
    const qx_tensor list = load_f32(given, path);
    check_list(path, &list, codes, channels);
    const float *scales = list.data;
    for (size_t i = 0; i < channels->count; i++) {
        if (!isfinite(scales[i]) || scales[i] <= 0) {
            fail("%s: scale %zu is %s; it must be finite and above zero", path, i,
                 spell_f32(scales[i]).text);
        }
    }
    return scales;
}

static const int32_t *read_zero_points(const arguments *given, const qx_tensor *codes,
                                       const qx_quantization *channels)
{
    const bool wide = qx_type_in(codes->type, QX_WIDE_TYPES);
    const int64_t min = wide ? 0 : qx_type_min(codes->type);
    const int64_t max = wide ? 0 : qx_type_max(codes->type);
    const int64_t for_all = argument_integer(given, "--zero-point", min, max, 0);
    const char *path = argument_text(given, "--zero-points");
    qx_tensor list = {0};
    if (path != NULL) {
        list = load_tensor(given, path);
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

qx_quantization argument_encoding(const arguments *given, const qx_tensor *codes)
{
    forbid_together(given, "--scale", "--scales");
    forbid_together(given, "--scale", "--axis");
    forbid_together(given, "--zero-point", "--zero-points");
    if (!argument_given(given, "--scale") && !argument_given(given, "--scales")) {
        fail("%s: give its scale with --scale S, or with --scales FILE", given->operands[0]);
    }
    qx_quantization encoding = argument_channels(given, &codes->shape);
    encoding.scales = read_scales(given, codes, &encoding);
    encoding.zero_points = read_zero_points(given, codes, &encoding);
    return encoding;
}

void compute(const arguments *given, qx_call call)
{
    const char *name = argument_given(given, "--port") ? argument_text(given, "--port") : "lib";
    start_threads(given);
    builtin_port opened;
    problem trouble;
    if (!builtin_port_open(&opened, name, &trouble)) {
        fail("--port: %s", trouble.text);
    }
    qx_reason reason = {.subject = "the call", .cause = "was refused"};
    call.size = sizeof call;
    call.reason = &reason;
    const qx_status status = port_compute(&opened.port, &call);
    if (status == QX_UNSUPPORTED) {
        fail("port %s has no %s in profile %s%s", name, qx_op_name(call.op),
             qx_profile_name(call.profile),
             qx_op_has_profile(call.op, call.profile) ? " (use --port ref)"
                                                      : " (use --profile tflm)");
    }
    if (status != QX_OK) {
        fail("%s: %s: %s %s (error %s)", given->operands[0], qx_op_name(call.op), reason.subject,
             reason.cause, qx_status_name(status));
    }
}

void protect_inputs(const arguments *given, bool reads_scales, const char *output)
{
    const char *const inputs[] = {given->operands[0], argument_text(given, "--zero-points"),
                                  reads_scales ? argument_text(given, "--scales") : NULL};
    for (size_t i = 0; i < QX_COUNT_OF(inputs); i++) {
        protect_input(inputs[i], output);
    }
}

void save_tensors(size_t count, const char *const *paths, const qx_tensor *tensors)
{
    // All are opened first, so that a bad path sends nothing down another output's pipe.
    arena memory = {0};
    FILE **streams = arena_take(&memory, count, sizeof(FILE *));
    problem trouble;
    bool opened = true;
    for (size_t i = 0; i < count && opened; i++) {
        streams[i] = paths[i] != NULL ? output_open(paths[i], &trouble) : NULL;
        opened = paths[i] == NULL || streams[i] != NULL;
    }
    for (size_t i = 0; i < count && opened; i++) {
        if (streams[i] != NULL) {
            tensor_file_write(streams[i], &tensors[i]);
        }
    }
    arena_clear(&memory);
    if (!opened || !output_commit(&trouble)) {
        fail("%s", trouble.text);
    }
}
