// hard_swish: the input times a gate, in 16 bits. The input's pair makes the gate.
#include <float.h>

#include "core/unary.h"
#include "drivers/derive.h"
#include "drivers/typed_layer.h"
#include "drivers/unary.h"

qx_status qx_derive_hard_swish(const qx_derivation *derivation)
{
    const qx_call *call = derivation->call;
    qx_params *params = derivation->params;
    const float fine_scale = qx_scale_of(&call->inputs[0], 0) / 128;
    const float output = qx_scale_of(&call->outputs[0], 0);
    const bool in_f32 = qx_swish_has_f32_ratios(call);
    const double to_gate = in_f32 ? fine_scale / 0x3p-15F : (double)fine_scale / 0x3p-15;
    const double to_output = in_f32 ? fine_scale / output : (double)fine_scale / output;
    if (to_output >= 1) {
        return qx_refuse_scale(call, "output", "must have a scale above 1/128 of the input's");
    }
    if (to_gate > FLT_MAX) {
        return qx_refuse_scale(call, "input", "has a scale that makes the multiplier overflow");
    }
    qx_derive_pair(derivation, to_gate, &params->input_multiplier, &params->input_shift);
    qx_derive_pair(derivation, to_output, &params->output_multiplier, &params->output_shift);
    return QX_OK;
}

static int32_t swish_multiply(int32_t value, int32_t multiplier)
{
    return (value * qx_reduce_multiplier(multiplier) + 0x4000) >> 15;
}

static int32_t swish_shift_left(int32_t value, int32_t bits)
{
    return qx_clamp_i32(qx_shift_left_saturating(value, bits), INT16_MIN, INT16_MAX);
}

// The runtime's 16-bit shift never gives 0 from 16 places on.
static int32_t swish_shift_right(int32_t value, int32_t bits)
{
    return bits < 16 ? qx_shift_right_away(value, bits) : value < 0 ? -1 : 1;
}

static int32_t hard_swish_step(const qx_params *params, qx_rescaling rescaling, int32_t code)
{
    (void)rescaling;
    const int32_t fine = (code + params->input_offset) * 128;
    const int32_t shift = params->input_shift;
    const int32_t product = swish_multiply(shift > 0 ? swish_shift_left(fine, shift - 1) : fine,
                                           params->input_multiplier);
    const int32_t third =
        shift > 0 ? swish_shift_left(product, 1) : swish_shift_right(product, -shift);
    const int32_t gate = (third + 32768) / 2;
    const int32_t gated = gate * swish_multiply(fine, params->output_multiplier) / 32768;
    return params->output_offset + swish_shift_right(gated, -params->output_shift);
}

static qx_layer_runner *prepare_hard_swish(const qx_context *context, const qx_call *call,
                                           void *plan)
{
    (void)context;
    return qx_prepare_unary(call, plan, hard_swish_step);
}

static bool hard_swish_takes_params(const qx_call *call)
{
    const qx_params *params = call->params;
    return qx_takes_pair(call, params->input_multiplier, params->input_shift) &&
           qx_takes_output_pair(call) && params->output_shift <= 0;
}

const qx_layer_kind qx_hard_swish_kind = {qx_unary_sizes, prepare_hard_swish,
                                          hard_swish_takes_params};

qx_status qx_hard_swish_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                                const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_hard_swish_layer());
}
