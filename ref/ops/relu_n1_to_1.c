// relu_n1_to_1: the input in output steps, held within -1 and 1.
#include "rectifier.h"

static qx_status prepare(evaluation *e)
{
    return ref_prepare_rectifier(e, QX_ACTIVATION_RELU_N1_TO_1);
}

const ref_definition ref_relu_n1_to_1_definition = {.prepare = prepare,
                                                    .rescaled = ref_rescaled_input};
