// relu: the input in output steps, held from 0 up.
#include "rectifier.h"

static qx_status prepare(evaluation *e)
{
    return ref_prepare_rectifier(e, QX_ACTIVATION_RELU);
}

const ref_definition ref_relu_definition = {.prepare = prepare, .rescaled = ref_rescaled_input};
