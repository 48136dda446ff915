// concatenation: its inputs side by side along an axis.
#include "drivers/derive.h"
#include "drivers/join.h"
#include "drivers/typed_layer.h"

qx_status qx_derive_concatenation(const qx_derivation *derivation)
{
    const qx_call *call = derivation->call;
    const qx_tensor *output = &call->outputs[0];
    for (size_t i = 0; output->type == QX_I8 && i < call->input_count; i++) {
        const qx_tensor *input = &call->inputs[i];
        const bool scaled = input->quantization.count != 0;
        if (input->quantization.count != output->quantization.count ||
            (scaled && qx_scale_of(input, 0) != qx_scale_of(output, 0))) {
            return qx_refuse_scale(call, "input", "must have the output's scale");
        }
        if (scaled && qx_zero_point_of(input, 0) != derivation->params->output_offset) {
            return qx_refuse(call->reason, QX_ERROR_ZERO_POINT, "input",
                             "must have the output's zero point");
        }
    }
    return QX_OK;
}

static qx_layer_runner *prepare_concatenation(const qx_context *context, const qx_call *call,
                                              void *plan)
{
    (void)context;
    return qx_prepare_joining(call, plan, qx_axis_of(call));
}

const qx_layer_kind qx_concatenation_kind = {qx_joining_sizes, prepare_concatenation, NULL};

qx_status qx_concatenation_prepare(const qx_context *context, qx_layer *layer,
                                   const qx_tensor *inputs, size_t input_count,
                                   const qx_tensor *output)
{
    return qx_prepare_typed(context, layer, inputs, input_count, output, qx_concatenation_layer());
}
