// Quantizes and dequantizes whole tensors on a built-in port.
#include "analysis/converter.h"

#include <math.h>
#include <qexact/convert.h>

#include "core/checks.h"
#include "core/names.h"
#include "core/operations.h"
#include "formats/floats.h"
#include "formats/tensor_file.h"

bool converter_new_tensor(const converter *work, qx_type type, const qx_shape *shape,
                          qx_tensor *made, problem *trouble)
{
    size_t bytes = 0;
    if (qx_byte_count(type, shape, &bytes) != QX_OK || bytes > tensor_max_bytes()) {
        return PROBLEM(
            trouble, "%s: shape %s of %s would take more than the limit of %zu MiB a tensor",
            work->place, spell_shape(shape).text, qx_type_name(type), tensor_max_bytes() >> 20);
    }
    *made = (qx_tensor){.type = type, .shape = *shape, .data = arena_take(work->memory, bytes, 1)};
    return true;
}

bool converter_compute(const converter *work, qx_call call, problem *trouble)
{
    qx_reason reason = {.subject = "the call", .cause = "was refused"};
    call.size = sizeof call;
    call.reason = &reason;
    const qx_status status = port_compute(&work->port.port, &call);
    if (status == QX_UNSUPPORTED) {
        return PROBLEM(trouble, "port %s has no %s in profile %s%s", work->port_name,
                       qx_op_name(call.op), qx_profile_name(call.profile),
                       qx_op_has_profile(call.op, call.profile) ? " (use --port ref)"
                                                                : " (use --profile tflm)");
    }
    if (status != QX_OK) {
        return PROBLEM(trouble, "%s: %s: %s %s (error %s)", work->place, qx_op_name(call.op),
                       reason.subject, reason.cause, qx_status_name(status));
    }
    return true;
}

bool check_scales(const char *place, const float *scales, size_t count, problem *trouble)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(scales[i]) || scales[i] <= 0) {
            return PROBLEM(trouble, "%s: scale %zu is %s; it must be finite and above zero", place,
                           i, spell_f32(scales[i]).text);
        }
    }
    return true;
}

bool converter_dequantize(const converter *work, const qx_tensor *codes, qx_tensor *values,
                          problem *trouble)
{
    const qx_attrs attrs = QX_ATTRS_INIT;
    const qx_call call = {.op = QX_OP_DEQUANTIZE,
                          .attrs = &attrs,
                          .input_count = 1,
                          .inputs = codes,
                          .output_count = 1,
                          .outputs = values};
    return converter_new_tensor(work, QX_F32, &codes->shape, values, trouble) &&
           converter_compute(work, call, trouble);
}

bool converter_as_f32(const converter *work, const qx_tensor *floats, qx_tensor *values,
                      problem *trouble)
{
    if (floats->type == QX_F32) {
        *values = *floats;
        return true;
    }
    if (floats->type != QX_F64) {
        return converter_dequantize(work, floats, values, trouble);
    }
    if (!converter_new_tensor(work, QX_F32, &floats->shape, values, trouble)) {
        return false;
    }
    const size_t count = qx_elements_of(floats);
    for (size_t i = 0; i < count; i++) {
        ((float *)values->data)[i] = (float)((const double *)floats->data)[i];
    }
    return true;
}

// Widens each channel's pair of zeros to its least and greatest finite value.
static void find_ranges(const qx_tensor *values, const qx_quantization *channels, float *ranges)
{
    const qx_layout layout = qx_layout_of(values, channels->per_channel, channels->axis);
    const size_t count = qx_elements_of(values);
    for (size_t i = 0; i < count; i++) {
        const float value = ((const float *)values->data)[i];
        float *range = ranges + i / layout.inner % layout.channels * 2;
        if (isfinite(value)) {
            range[0] = fminf(range[0], value);
            range[1] = fmaxf(range[1], value);
        }
    }
}

bool converter_choose_encoding(const converter *work, const qx_tensor *values,
                               const qx_tensor *codes, bool narrow, float *scales,
                               int32_t *zero_points, problem *trouble)
{
    const qx_quantization *channels = &codes->quantization;
    qx_tensor ranges;
    if (!converter_new_tensor(work, QX_F32, &(qx_shape){2, {channels->count, 2}}, &ranges,
                              trouble)) {
        return false;
    }
    find_ranges(values, channels, ranges.data);
    for (size_t channel = 0; channel < channels->count; channel++) {
        const float *range = (const float *)ranges.data + channel * 2;
        qx_encoding chosen;
        if (qx_choose_scale(range[0], range[1], codes->type, narrow, &chosen) != QX_OK) {
            return PROBLEM(
                trouble,
                "%s: channel %zu spans only %g..%g, so its scale underflows (give scales, or use "
                "--symmetric)",
                work->place, channel, range[0], range[1]);
        }
        scales[channel] = chosen.scale;
        zero_points[channel] = chosen.zero_point;
    }
    return true;
}
