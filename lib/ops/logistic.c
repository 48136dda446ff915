// logistic: 1 / (1 + e^-x).
#include "drivers/curve16.h"
#include "drivers/exponential.h"
#include "drivers/float_table.h"
#include "drivers/real_functions.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_logistic(const qx_derivation *derivation)
{
    return qx_derive_curve(derivation, -128);
}

static int32_t logistic_code(int32_t value)
{
    const int32_t inverse = qx_fixed_inverse(qx_fixed_exp(value < 0 ? value : -value, 27));
    const int32_t upper = value == 0 ? 1 << 30 : qx_shift_left_saturating(inverse, 1);
    return qx_shift_right_away(value < 0 ? INT32_MAX - upper : upper, 23) - 128;
}

static int32_t logistic_step(const qx_params *params, qx_rescaling rescaling, int32_t code)
{
    return qx_curve_step(params, rescaling, code, logistic_code);
}

static int32_t logistic16_step(const qx_params *params, qx_rescaling rescaling, int32_t code)
{
    (void)rescaling;
    return qx_logistic16(qx_curve16_argument(params, code));
}

static float real_logistic(float x)
{
    return 1 / (1 + qx_expf(-x));
}

static int32_t logistic_table_step(const qx_params *params, qx_rescaling rescaling, int32_t code)
{
    (void)rescaling;
    return qx_float_table_code(params, code, real_logistic);
}

static qx_layer_runner *prepare_logistic(const qx_context *context, const qx_call *call, void *plan)
{
    (void)context;
    if (QX_FLOAT_LAYERS && qx_has_float_table(call)) {
        return qx_prepare_unary(call, plan, logistic_table_step);
    }
    return qx_prepare_unary(call, plan,
                            call->inputs[0].type == QX_I16 ? logistic16_step : logistic_step);
}

const qx_layer_kind qx_logistic_kind = {qx_unary_sizes, prepare_logistic, qx_curve_takes_params};

qx_status qx_logistic_prepare(const qx_context *context, qx_layer *layer, const qx_tensor *input,
                              const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, input, 1, output, qx_logistic_layer());
}
