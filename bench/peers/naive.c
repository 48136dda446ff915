// The port "naive": the element-by-element loops that one would write first, for i8 codes.
#include <math.h>

#include "core/elements.h"
#include "peers.h"

typedef struct plan {
    qx_layout layout;
    int32_t multiplier; // requantize only, like the two shifts
    int left_shift;
    int right_shift;
} plan;

static int8_t clamp(float value, float lowest)
{
    const float raised = value > lowest ? value : lowest;
    return (int8_t)(raised < 127 ? raised : 127);
}

static void quantize(const float *values, qx_layout layout, const float *scales,
                     const int32_t *zero_points, float lowest, int8_t *codes)
{
    for (size_t o = 0; o < layout.outer; o++) {
        for (size_t c = 0; c < layout.channels; c++) {
            const float scale = scales[c];
            const float zero_point = zero_points != NULL ? (float)zero_points[c] : 0;
            for (size_t i = 0; i < layout.inner; i++) {
                *codes++ = clamp(roundf(*values++ / scale) + zero_point, lowest);
            }
        }
    }
}

static void choose_scales(const float *values, qx_layout layout, float *scales)
{
    for (size_t c = 0; c < layout.channels; c++) {
        float min = 0;
        float max = 0;
        for (size_t o = 0; o < layout.outer; o++) {
            const float *run = values + (o * layout.channels + c) * layout.inner;
            for (size_t i = 0; i < layout.inner; i++) {
                min = fminf(min, run[i]);
                max = fmaxf(max, run[i]);
            }
        }
        scales[c] = max > min ? fmaxf(-min, max) / 127 : 1;
    }
}

static void dequantize(const qx_tensor *input, qx_layout layout, float *values)
{
    const int8_t *codes = input->data;
    for (size_t o = 0; o < layout.outer; o++) {
        for (size_t c = 0; c < layout.channels; c++) {
            const float scale = input->quantization.scales[c];
            const int32_t zero_point = qx_zero_point_of(input, c);
            for (size_t i = 0; i < layout.inner; i++) {
                *values++ = (float)(*codes++ - zero_point) * scale;
            }
        }
    }
}

static void requantize(const qx_tensor *input, plan steps, const qx_tensor *output)
{
    const int8_t *from = input->data;
    int8_t *to = output->data;
    const int64_t input_zero_point = qx_zero_point_of(input, 0);
    const int64_t output_zero_point = qx_zero_point_of(output, 0);
    const int64_t half = ((int64_t)1 << steps.right_shift) / 2;
    for (size_t i = 0; i < steps.layout.inner; i++) {
        const int64_t shifted = (from[i] - input_zero_point) * ((int64_t)1 << steps.left_shift);
        const int64_t high = (shifted * steps.multiplier + (1 << 30)) >> 31;
        const int64_t rounded = (high + half - (high < 0 && half > 0)) >> steps.right_shift;
        const int64_t code = rounded + output_zero_point;
        to[i] = (int8_t)(code < -128 ? -128 : code > 127 ? 127 : code);
    }
}

static bool supports(void *self, const qx_call *call)
{
    (void)self;
    const bool from_i8 = call->inputs[0].type == QX_I8;
    const bool to_i8 = call->outputs[0].type == QX_I8;
    return call->profile == QX_PROFILE_TFLM && ((call->op == QX_OP_QUANTIZE && to_i8) ||
                                                (call->op == QX_OP_QUANTIZE_SYMMETRIC && to_i8) ||
                                                (call->op == QX_OP_DEQUANTIZE && from_i8) ||
                                                (call->op == QX_OP_REQUANTIZE && from_i8 && to_i8));
}

static size_t memory_needed(void *self, const qx_call *call)
{
    (void)self;
    (void)call;
    return sizeof(plan);
}

static qx_status prepare(void *self, const qx_call *call)
{
    (void)self;
    const qx_tensor *input = &call->inputs[0];
    const qx_tensor *output = &call->outputs[0];
    plan *steps = call->memory;
    *steps = (plan){.layout = {1, 1, qx_elements_of(input)}};
    if (call->op == QX_OP_REQUANTIZE) {
        int shift = 0;
        const double ratio = (double)input->quantization.scales[0] / output->quantization.scales[0];
        steps->multiplier = (int32_t)fmin(round(frexp(ratio, &shift) * 0x1p31), INT32_MAX);
        steps->left_shift = shift > 0 ? shift : 0;
        steps->right_shift = shift < 0 ? -shift : 0;
        return shift >= -31 && shift <= 22 ? QX_OK : QX_UNSUPPORTED;
    }
    if (call->attrs->has_axis) {
        return qx_layout_of_axis(&input->shape, call->attrs->axis, &steps->layout);
    }
    const qx_quantization *given = &(call->op == QX_OP_DEQUANTIZE ? input : output)->quantization;
    return given->per_channel ? qx_layout_of_axis(&input->shape, given->axis, &steps->layout)
                              : QX_OK;
}

static qx_status run(void *self, const qx_call *call)
{
    (void)self;
    const qx_tensor *input = &call->inputs[0];
    const qx_tensor *output = &call->outputs[0];
    const plan *steps = call->memory;
    if (call->op == QX_OP_QUANTIZE) {
        quantize(input->data, steps->layout, output->quantization.scales,
                 output->quantization.zero_points, call->attrs->narrow ? -127 : -128, output->data);
    } else if (call->op == QX_OP_QUANTIZE_SYMMETRIC) {
        choose_scales(input->data, steps->layout, call->outputs[1].data);
        quantize(input->data, steps->layout, call->outputs[1].data, NULL, -127, output->data);
    } else if (call->op == QX_OP_DEQUANTIZE) {
        dequantize(input, steps->layout, output->data);
    } else {
        requantize(input, *steps, output);
    }
    return QX_OK;
}

bool open_naive(bool hold_to_avx2, entrant *peer)
{
    (void)hold_to_avx2;
    *peer = (entrant){
        .port = {sizeof(qx_port), QX_PORT_ABI_VERSION, "naive", NULL, true, run, supports,
                 memory_needed, prepare, 0},
        .outputs = MAY_DIFFER,
    };
    return true;
}
