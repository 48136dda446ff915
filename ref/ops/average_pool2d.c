// average_pool2d: away(sum / n), over the n taps that are inside the input.
#include <math.h>

#include "pooling.h"
#include "summing.h"

static int64_t element(const evaluation *e, size_t i)
{
    const ref_pool pool = ref_pool_of(e, i);
    ref_rule(e, fabs(pool.sum) + pool.taps > INT32_MAX, "a pooling sum is exact");
    int64_t sum = (int64_t)ref_note(e, i, "sum", pool.sum);
    if (e->own != NULL && e->own->accumulator_bits != 0) {
        sum = ref_held(e, i, sum);
    }
    return ref_pooled_code(e, i, ref_divide(e, i, sum, pool.taps));
}

const ref_definition ref_average_pool2d_definition = {
    .prepare = ref_prepare_pool, .element = element, .shared_steps = REF_DIVIDES};
