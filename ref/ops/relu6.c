// relu6: the input held within 0 and 6. TFLite Micro's keeps the input's scale and zero point.
#include "core/unary.h"
#include "rectifier.h"

static qx_status prepare(evaluation *e)
{
    if (ref_is_exact(e) || qx_relu6_rescales(e->call)) {
        return ref_prepare_rectifier(e, QX_ACTIVATION_RELU6);
    }
    QX_TRY(ref_begin_params(e, 1));
    e->params.output_offset = -e->params.input_offset;
    ref_set_pair(e, 1, &e->params.output_multiplier, &e->params.output_shift);
    return ref_set_bounds_in(e, QX_ACTIVATION_RELU6, &e->in[0]);
}

const ref_definition ref_relu6_definition = {.prepare = prepare, .rescaled = ref_rescaled_input};
