// From scales to a real multiplier, and an accumulator times that multiplier's pair.
#ifndef REF_RESCALING_H
#define REF_RESCALING_H

#include "evaluation.h"

// The method's rescale step, for an element of the output, with its trace and rules.
int32_t ref_rescale(const evaluation *e, size_t element, int32_t accumulator, ref_pair pair);
int32_t ref_rescale_wide(const evaluation *e, size_t element, int64_t accumulator, ref_pair pair);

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
