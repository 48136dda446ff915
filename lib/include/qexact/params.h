// The integers that a layer's kernel takes in place of scales. docs/arithmetic.md derives each.
//
// A pair (multiplier, shift) stands for multiplier * 2^(shift - 31): a positive shift is left.
// A `profile` is QX_PROFILE_TFLM or QX_PROFILE_TFLM_SINGLE; any other is QX_UNSUPPORTED. Scales,
// zero points, null pointers and the floating-point mode are refused as in convert.h, and an
// unknown activation is QX_ERROR_ATTRIBUTE.
#ifndef QEXACT_PARAMS_H
#define QEXACT_PARAMS_H

#include "convert.h"
#include "types.h"

// The pair nearest to a real multiplier. QX_ERROR_SCALE if that isn't finite.
QX_API qx_status qx_quantize_multiplier(qx_profile profile, double real, int32_t *multiplier,
                                        int32_t *shift);

// An accumulator times a pair, saturated: rounded twice in tflm and once in tflm-single.
// QX_ERROR_SCALE for a shift below -31, or above 30 in tflm-single.
QX_API qx_status qx_rescale(qx_profile profile, int32_t accumulator, int32_t multiplier,
                            int32_t shift, int32_t *result);

// The rule for 64-bit accumulators, which keeps 15 bits of the multiplier. QX_ERROR_SCALE for a
// negative multiplier or a shift outside -31..7.
QX_API qx_status qx_rescale_i64(qx_profile profile, int64_t accumulator, int32_t multiplier,
                                int32_t shift, int32_t *result);

// The codes that an activation lets through, for an i8, u8 or i16 output; `narrow` is not read.
// QX_ERROR_TYPE; QX_ERROR_OVERFLOW if a bound divided by the scale reaches 2^31.
QX_API qx_status qx_activation_range(qx_activation activation, const qx_encoding *output,
                                     int32_t *min, int32_t *max);

// The same for a float layer, where an open end is the largest finite f32.
QX_API qx_status qx_activation_range_f32(qx_activation activation, float *min, float *max);

// The same for a layer of plain signed integers, where an open end is the type's. QX_ERROR_TYPE.
QX_API qx_status qx_activation_range_integer(qx_activation activation, qx_type type, int64_t *min,
                                             int64_t *max);

// The tensors of a convolution or a fully connected layer. Only their descriptions are read.
typedef struct qx_conv_tensors {
    const qx_tensor *input;
    const qx_tensor *filter;
    const qx_tensor *bias; // NULL, or of type QX_ABSENT, if there is none
    const qx_tensor *output;
} qx_conv_tensors;

// input scale * filter scale / output scale, with the product rounded to f32. QX_ERROR_AXIS unless
// all are per tensor; QX_ERROR_SCALE if the product overflows; QX_ERROR_BIAS_SCALE if the bias's
// scale is off by more than 0.02 output steps; QX_ERROR_TYPE; QX_ERROR_SHAPE.
QX_API qx_status qx_conv_multiplier(const qx_conv_tensors *conv, double *real);

// The pair of qx_conv_multiplier as legacy u8 kernels take it: a positive shift is right.
QX_API qx_status qx_conv_legacy_params(qx_profile profile, const qx_conv_tensors *conv,
                                       int32_t *multiplier, int32_t *right_shift);

// A pair for each of `channels` output channels, from the exact product of the scales, and the
// activation's range as {min, max}. QX_ERROR_TYPE unless the input is i8, u8 or i16 (for a filter
// with several scales: i8 or i16, and the filter i8 or i4); QX_ERROR_SHAPE unless the filter has 1
// or `channels` scales; the errors of qx_activation_range, and for u8 those of qx_conv_multiplier.
QX_API qx_status qx_conv_params(qx_profile profile, const qx_conv_tensors *conv,
                                qx_activation activation, size_t channels, int32_t *multipliers,
                                int32_t *shifts, int32_t range[2]);

// Whether a layer is hybrid: an f32 input with i8 or u8 weights.
QX_API bool qx_is_hybrid(qx_type input, qx_type weights);

#endif
