// sub: as add with v1 - v2, but most methods round its three quotients to f32.
#include "addition.h"

static qx_status prepare(evaluation *e)
{
    return ref_prepare_addition(e, e->method->f32_ratios);
}

static double rescaled(const evaluation *e, size_t i)
{
    return ref_signed_sum(e, i, -1);
}

const ref_definition ref_sub_definition = {.prepare = prepare, .rescaled = rescaled};
