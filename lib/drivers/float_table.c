// A table's entry: dequantize, apply the function, multiply by the inverse scale, and round.
#include "float_table.h"

#include "derive.h"

qx_status qx_derive_float_table(const qx_derivation *derivation)
{
    const qx_call *call = derivation->call;
    qx_params *params = derivation->params;
    params->f32_input_scale = (int32_t)qx_bits_of_f32(qx_scale_of(&call->inputs[0], 0));
    params->f32_output_scale = (int32_t)qx_bits_of_f32(qx_scale_of(&call->outputs[0], 0));
    return QX_OK;
}

static bool are_scale_bits(int32_t bits)
{
    return bits > 0 && bits < 0x7f800000;
}

bool qx_float_table_takes_params(const qx_call *call)
{
    return are_scale_bits(call->params->f32_input_scale) &&
           are_scale_bits(call->params->f32_output_scale);
}

// Ties go away from zero, and NaN gives 0. The limits are beyond every type's codes.
static int32_t nearest_table_step(float steps)
{
    if (!(steps > -0x1p17F && steps < 0x1p17F)) {
        return steps > 0 ? 1 << 17 : steps < 0 ? -(1 << 17) : 0;
    }
    const int32_t halves = (int32_t)(2 * steps);
    return (halves + (halves < 0 ? -1 : 1)) / 2;
}

int32_t qx_float_table_code(const qx_params *params, int32_t code, float (*function)(float x))
{
    const float input_scale = qx_f32_of_bits((uint32_t)params->f32_input_scale);
    const float inverse = 1 / qx_f32_of_bits((uint32_t)params->f32_output_scale);
    const float value = function(input_scale * (float)(code + params->input_offset));
    return nearest_table_step(value * inverse) + params->output_offset;
}
