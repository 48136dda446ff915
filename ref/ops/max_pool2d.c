// max_pool2d: the largest code of the taps that are inside the input.
#include "pooling.h"

static int64_t element(const evaluation *e, size_t i)
{
    return ref_pooled_code(e, i, ref_pool_of(e, i).largest);
}

const ref_definition ref_max_pool2d_definition = {.prepare = ref_prepare_pool, .element = element};
