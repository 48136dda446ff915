// average_pool2d: away(sum / n), over the n taps that are inside the input.
#include <math.h>

#include "pooling.h"

static int64_t element(const evaluation *e, size_t i)
{
    const ref_pool pool = ref_pool_of(e, i);
    ref_rule(e, fabs(pool.sum) + pool.taps > INT32_MAX, "a pooling sum is exact");
    const double average = ref_note(e, i, "sum", pool.sum) / pool.taps;
    return ref_pooled_code(e, i, e->steps->round(ref_note(e, i, "average", average)));
}

const ref_definition ref_average_pool2d_definition = {.prepare = ref_prepare_pool,
                                                      .element = element};
