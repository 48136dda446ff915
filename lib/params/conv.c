// A convolution's multipliers.
#include "conv.h"

#include "encoding.h"
#include "fixed_point.h"

static bool has_conv_tensors(const qx_conv_tensors *conv)
{
    return conv != NULL && conv->input != NULL && conv->filter != NULL && conv->output != NULL;
}

static qx_status check_conv_encodings(const qx_conv_tensors *conv, qx_reason *reason)
{
    QX_TRY(qx_check_encodings_of(conv->input, "input", reason));
    QX_TRY(qx_check_encodings_of(conv->filter, "filter", reason));
    return qx_check_encodings_of(conv->output, "output", reason);
}

qx_status qx_derive_conv_multiplier(const qx_conv_tensors *conv, double *real, qx_reason *reason)
{
    QX_TRY(qx_check_per_tensor_conv(conv->input, conv->filter, conv->bias, conv->output, reason));
    QX_TRY(check_conv_encodings(conv, reason));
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

qx_status qx_derive_conv_params(qx_profile profile, const qx_conv_tensors *conv,
                                qx_activation activation, size_t channels, int32_t *multipliers,
                                int32_t *shifts, int32_t range[2], qx_reason *reason)
{
    QX_TRY(qx_check_per_channel_conv(conv->input, conv->filter, conv->output, channels, reason));
    QX_TRY(check_conv_encodings(conv, reason));
    if (conv->input->type == QX_U8) {
        double legacy = 0;
        QX_TRY(qx_derive_conv_multiplier(conv, &legacy, reason));
    }
    QX_TRY(qx_derive_activation_range(activation, conv->output, range, reason));

    const double input = conv->input->quantization.scales[0];
    const double output = conv->output->quantization.scales[0];
    const qx_quantization *filter = &conv->filter->quantization;
    for (size_t c = 0; c < channels; c++) {
        const qx_pair pair =
            qx_fix_multiplier(profile, input * filter->scales[filter->count == 1 ? 0 : c] / output);
        multipliers[c] = pair.multiplier;
        shifts[c] = pair.shift;
    }
    return QX_OK;
}

qx_status qx_conv_multiplier(const qx_conv_tensors *conv, double *real)
{
    if (!has_conv_tensors(conv) || real == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    return qx_derive_conv_multiplier(conv, real, NULL);
}

qx_status qx_conv_legacy_params(qx_profile profile, const qx_conv_tensors *conv,
                                int32_t *multiplier, int32_t *right_shift)
{
    double real = 0;
    QX_TRY(qx_conv_multiplier(conv, &real));
    QX_TRY(qx_quantize_multiplier(profile, real, multiplier, right_shift));
    *right_shift = -*right_shift;
    return QX_OK;
}

qx_status qx_conv_params(qx_profile profile, const qx_conv_tensors *conv, qx_activation activation,
                         size_t channels, int32_t *multipliers, int32_t *shifts, int32_t range[2])
{
    if (!has_conv_tensors(conv) || range == NULL ||
        (channels != 0 && (multipliers == NULL || shifts == NULL))) {
        return QX_ERROR_ARGUMENT;
    }
    if (!qx_profile_has_fixed_point(profile)) {
        return QX_UNSUPPORTED;
    }
    return qx_derive_conv_params(profile, conv, activation, channels, multipliers, shifts, range,
                                 NULL);
}

bool qx_is_hybrid(qx_type input, qx_type weights)
{
    return input == QX_F32 && qx_type_in(weights, QX_BYTE_TYPES);
}
