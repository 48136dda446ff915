// Mistakes of holding a layer's values in too few bits.
#include "groups.h"
#include "pooling.h"

static int32_t low_bits(int64_t value, int bits)
{
    const int64_t half = INT64_C(1) << (bits - 1);
    return (int32_t)(((value + half) & (2 * half - 1)) - half);
}

static int32_t centred_in_i8(int32_t value, qx_type type)
{
    return type == QX_I8 ? low_bits(value, 8) : value;
}

static int64_t total_in_8_bits(const ref_steps *steps, int32_t products, int32_t bias,
                               ref_pair pair)
{
    return steps->rescale(low_bits((int64_t)products + bias, 8), pair);
}

// A kernel for i16 has a wider sum.
static int64_t average_of_16_bits(const evaluation *e, size_t i)
{
    const ref_pool pool = ref_pool_of(e, i);
    const double sum = e->in[0].type == QX_I16 ? pool.sum : low_bits((int64_t)pool.sum, 16);
    const double average = ref_note(e, i, "sum", sum) / pool.taps;
    return ref_pooled_code(e, i, e->steps->round(ref_note(e, i, "average", average)));
}

static const ref_mistake mistakes[] = {
    {"input-offset-in-8-bits",
     "The port keeps an i8 code less its zero point in 8 bits, where it wraps.",
     "Widen the code to 16 bits before adding the offset.", ALL(qx_op_is_weighted),
     .faults.centred = centred_in_i8},
    {"accumulator-cast-to-8-bits", "The port casts the accumulator to 8 bits before it rescales.",
     "Rescale the 32-bit accumulator, and narrow only the clamped result.", ALL(qx_op_is_weighted),
     ref_in_fixed_point, .faults.scale_sum = total_in_8_bits},
    {"pool-sum-in-16-bits", "The port sums a window of 8-bit codes in 16 bits, which wrap.",
     "Sum in 32 bits: 16 hold only 256 codes.", ONLY(QX_OP_AVERAGE_POOL2D),
     .faults.element = average_of_16_bits},
};

const ref_group ref_narrowing_mistakes = {"narrowing", mistakes, QX_COUNT_OF(mistakes)};
