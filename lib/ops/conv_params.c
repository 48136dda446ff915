// conv_params: a convolution's pair for each channel, and its activation's range.
#include "drivers/encoding.h"
#include "drivers/handler.h"
#include "drivers/multipliers.h"

static qx_status derive_conv_params(qx_profile profile, const qx_conv_tensors *conv,
                                    qx_activation activation, size_t channels, int32_t *multipliers,
                                    int32_t *shifts, int32_t range[2], qx_reason *reason)
{
    qx_rescaling rescaling = QX_ROUND_TWICE;
    QX_TRY(qx_rescaling_in(QX_OP_CONV_PARAMS, profile, &rescaling));
    QX_TRY(qx_check_per_channel_conv(conv->input, conv->filter, conv->output, channels, reason));
    QX_TRY(qx_check_conv_encodings(conv, reason));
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
            qx_pair_nearest(rescaling, input * filter->scales[filter->count == 1 ? 0 : c] / output);
        multipliers[c] = pair.multiplier;
        shifts[c] = pair.shift;
    }
    return QX_OK;
}

qx_status qx_conv_params(qx_profile profile, const qx_conv_tensors *conv, qx_activation activation,
                         size_t channels, int32_t *multipliers, int32_t *shifts, int32_t range[2])
{
    if (!qx_has_conv_tensors(conv) || range == NULL ||
        (channels != 0 && (multipliers == NULL || shifts == NULL))) {
        return QX_ERROR_ARGUMENT;
    }
    return derive_conv_params(profile, conv, activation, channels, multipliers, shifts, range,
                              NULL);
}

bool qx_is_hybrid(qx_type input, qx_type weights)
{
    return input == QX_F32 && qx_type_in(weights, QX_BYTE_TYPES);
}

static qx_status run_conv_params(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    (void)plan;
    const qx_conv_tensors conv = qx_conv_tensors_of(call);
    const qx_tensor *out = call->outputs;
    return derive_conv_params(call->profile, &conv, call->attrs->activation,
                              (size_t)call->attrs->channels, out[0].data, out[1].data, out[2].data,
                              call->reason);
}

const qx_handler qx_conv_params_handler = {.run = run_conv_params};
