// add: y = finish(rescale(v1 + v2)), with each operand rescaled to a common scale.
#include "addition.h"

static qx_status prepare(evaluation *e)
{
    return ref_prepare_addition(e, false);
}

static double rescaled(const evaluation *e, size_t i)
{
    return ref_signed_sum(e, i, 1);
}

const ref_definition ref_add_definition = {.prepare = prepare, .rescaled = rescaled};
