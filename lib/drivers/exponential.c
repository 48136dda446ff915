// The exponential by a polynomial and a product of powers, and the inverse by Newton's method.
#include "exponential.h"

#include "kernels/fixed_point.h"

// A Taylor series around -1/8, for a value in [-1/4, 0) with 31 fraction bits.
static int32_t exp_of_last_quarter(int32_t value)
{
    const int32_t exp_of_centre = 1895147668;
    const int32_t one_third = 715827883;
    const int32_t t = value + (1 << 28);
    const int32_t square = qx_multiply_high(t, t);
    const int32_t cube = qx_multiply_high(square, t);
    const int32_t fourth = qx_multiply_high(square, square);
    const int32_t higher = qx_multiply_high(qx_shift_right_away(fourth, 2) + cube, one_third);
    return exp_of_centre +
           qx_multiply_high(exp_of_centre, t + qx_shift_right_away(higher + square, 1));
}

int32_t qx_fixed_exp(int32_t value, int32_t fraction_bits)
{
    // e^-1/4, e^-1/2, ..., e^-16
    static const int32_t powers[] = {1672461947, 1302514674, 790015084, 290630308,
                                     39332535,   720401,     242};
    if (value == 0) {
        return INT32_MAX;
    }
    const int32_t quarter = INT32_C(1) << (fraction_bits - 2);
    const int32_t rest = (value & (quarter - 1)) - quarter;
    int32_t result = exp_of_last_quarter(rest * (INT32_C(1) << (31 - fraction_bits)));
    uint32_t quarters = ((uint32_t)rest - (uint32_t)value) >> (fraction_bits - 2);
    for (size_t i = 0; i < sizeof powers / sizeof *powers; i++, quarters >>= 1) {
        result = (quarters & 1) != 0 ? qx_multiply_high(result, powers[i]) : result;
    }
    return result;
}

int32_t qx_fixed_inverse(int32_t value)
{
    const int32_t half_sum = (value >> 1) + (1 << 30);
    int32_t estimate = 1515870810 + qx_multiply_high(half_sum, -1010580540); // 48/17 and -32/17
    for (size_t step = 0; step < 3; step++) {
        const int32_t error = (1 << 29) - qx_multiply_high(half_sum, estimate);
        estimate += qx_shift_left_saturating(qx_multiply_high(estimate, error), 2);
    }
    return estimate;
}
