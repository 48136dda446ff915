// reduce_prod: the product of i32 over some axes.
#include "reduction.h"

static int64_t element(const evaluation *e, size_t i)
{
    int32_t product = 1;
    for (size_t k = 0; k < e->reduction.size; k++) {
        const size_t at = ref_reduction_start(e, i) + ref_reduction_offset(e, k);
        product = ref_wrap32(e, product * ref_code(e->in, at));
    }
    return product;
}

const ref_definition ref_reduce_prod_definition = {.prepare = ref_prepare_reduction,
                                                   .element = element};
