// From scales to a real multiplier, and an accumulator times that multiplier's pair.
#ifndef REF_RESCALING_H
#define REF_RESCALING_H

#include "evaluation.h"

// A finite real multiplier as a pair.
ref_pair ref_pair_of(const evaluation *e, double real);

// Whether a profile file makes the multiplier straight from the scales.
static inline bool ref_skips_the_pair(const evaluation *e)
{
    return e->own != NULL && e->own->multiplier_from == REF_FROM_SCALES;
}

// An f32, or another number of at most 31 bits, as a pair.
ref_pair ref_exact_pair(double real);

// The rescale step, for an element of the output, with its trace and rules. The accumulator has 32
// bits unless a profile file gives it more.
int32_t ref_rescale(const evaluation *e, size_t element, int64_t accumulator, ref_pair pair);
int32_t ref_rescale_wide(const evaluation *e, size_t element, int64_t accumulator, ref_pair pair);

// As ref_rescale, where the result will get another zero point than the output's.
int32_t ref_rescale_for(const evaluation *e, size_t element, int64_t accumulator, ref_pair pair,
                        int32_t zero_point);

// The same step on the way to a result: it has no zero point, trace or rules.
int32_t ref_rescale_operand(const evaluation *e, int64_t value, ref_pair pair);

// A quotient as an integer, to which the zero point will be added.
double ref_round(const evaluation *e, double quotient, int32_t zero_point);

// A sum over the number of its terms, as an integer.
double ref_divide(const evaluation *e, size_t element, int64_t sum, double count);

// Refuses per-tensor scales whose f32 product overflows, or isn't the bias's. `bias` may be NULL.
qx_status ref_check_per_tensor_scales(const evaluation *e, const qx_tensor *input,
                                      const qx_tensor *filter, const qx_tensor *bias,
                                      const qx_tensor *output);

// Their multiplier, with the f32 product.
double ref_per_tensor_multiplier(const evaluation *e, const qx_tensor *input,
                                 const qx_tensor *filter, const qx_tensor *output);

// An output channel's multiplier, with the exact product.
double ref_channel_multiplier(const evaluation *e, const qx_tensor *input, const qx_tensor *filter,
                              const qx_tensor *output, size_t channel);

// Of the input, filter and output that conv_multiplier and conv_params describe.
qx_status ref_check_conv_encodings(const evaluation *e);

#endif
