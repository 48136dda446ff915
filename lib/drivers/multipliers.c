// Multipliers and bounds from scales.
#include "multipliers.h"

#include "encoding.h"

#define FRACTION_BITS 52

// Works on the double's bits, so it needs no floating-point unit and no particular mode.
qx_pair qx_pair_nearest(qx_rescaling rescaling, double real)
{
    const uint64_t bits = qx_bits_of_f64(real);
    const bool negative = bits >> 63 != 0;
    const uint64_t leading_one = UINT64_C(1) << FRACTION_BITS;
    const uint64_t significand = leading_one | (bits & (leading_one - 1));

    // 53 bits become 31, with ties away from zero.
    int64_t magnitude = (int64_t)((significand >> 21) + 1) >> 1;
    int32_t shift = (int32_t)(bits >> FRACTION_BITS & 0x7ff) - 1022;
    if (magnitude > INT32_MAX && !negative) {
        magnitude >>= 1;
        shift++;
    }
    // Zero and the subnormals, which have no leading one, end here too.
    if (shift < -31) {
        return (qx_pair){0, 0};
    }
    if (shift > qx_max_shift(rescaling)) {
        return (qx_pair){INT32_MAX, 30};
    }
    return (qx_pair){(int32_t)(negative ? -magnitude : magnitude), shift};
}

qx_status qx_rescaling_in(qx_op op, qx_profile profile, qx_rescaling *rescaling)
{
    const qx_method *method = qx_method_of(op, profile);
    if (method == NULL) {
        return QX_UNSUPPORTED;
    }
    *rescaling = (qx_rescaling)method->rescaling;
    return QX_OK;
}

qx_status qx_check_conv_encodings(const qx_conv_tensors *conv, qx_reason *reason)
{
    QX_TRY(qx_check_encodings_of(conv->input, "input", reason));
    QX_TRY(qx_check_encodings_of(conv->filter, "filter", reason));
    return qx_check_encodings_of(conv->output, "output", reason);
}

qx_status qx_derive_conv_multiplier(const qx_conv_tensors *conv, double *real, qx_reason *reason)
{
    QX_TRY(qx_check_per_tensor_conv(conv->input, conv->filter, conv->bias, conv->output, reason));
    QX_TRY(qx_check_conv_encodings(conv, reason));
    const float input = conv->input->quantization.scales[0];
    const float filter = conv->filter->quantization.scales[0];
    const double output = conv->output->quantization.scales[0];
    const float product = input * filter;
    if (product > FLT_MAX) {
        return qx_refuse(reason, QX_ERROR_SCALE, "filter",
                         "has a scale whose product with the input's overflows");
    }
    if (conv->bias != NULL && conv->bias->type != QX_ABSENT) {
        QX_TRY(qx_check_encodings_of(conv->bias, "bias", reason));
        const double off = ((double)input * filter - conv->bias->quantization.scales[0]) / output;
        if (off > 0.02 || off < -0.02) {
            return qx_refuse(reason, QX_ERROR_BIAS_SCALE, "bias",
                             "has a scale that isn't the input's times the filter's");
        }
    }
    *real = product / output;
    return QX_OK;
}

qx_status qx_derive_activation_range(qx_activation activation, const qx_tensor *output,
                                     int32_t range[2], qx_reason *reason)
{
    QX_TRY(qx_check_activation(activation, reason));
    QX_TRY(qx_check_encodings_of(output, "output", reason));
    const qx_encoding encoding = qx_encoding_of(output);
    const qx_status status = qx_activation_range(activation, &encoding, &range[0], &range[1]);
    if (status != QX_OK) {
        return qx_refuse(reason, status, "output",
                         "has a scale too small for its activation's bounds");
    }
    return QX_OK;
}
