// fully_connected: a row of the input against row c of the filter.
#include "weighted.h"

static int64_t products(const evaluation *e, size_t i)
{
    const size_t depth = e->input_channels;
    const size_t row = i / e->channels;
    const size_t c = i % e->channels;
    int64_t sum = 0;
    for (size_t k = 0; k < depth; k++) {
        sum += ref_product(e, row * depth + k, c * depth + k);
    }
    return sum;
}

static qx_status compute(evaluation *e)
{
    return ref_is_hybrid(e) ? ref_store_each(e, ref_hybrid_element)
                            : ref_sum_each(e, ref_weighted_code);
}

const ref_definition ref_fully_connected_definition = {
    .prepare = ref_prepare_weighted,
    .products = products,
    .is_matrix_product = true,
    .compute = compute,
};
