// Real multipliers to fixed point, and the checked forms of rescaling.
#include "fixed_point.h"

#include <qexact/params.h>

#include "core/elements.h"

#define FRACTION_BITS 52

static int32_t biased_exponent(uint64_t bits)
{
    return (int32_t)(bits >> FRACTION_BITS & 0x7ff);
}

// Works on the double's bits, so it needs no floating-point unit and no particular mode.
qx_pair qx_fix_multiplier(qx_profile profile, double real)
{
    const uint64_t bits = qx_bits_of_f64(real);
    const bool negative = bits >> 63 != 0;
    const uint64_t leading_one = UINT64_C(1) << FRACTION_BITS;
    const uint64_t significand = leading_one | (bits & (leading_one - 1));

    // 53 bits become 31, with ties away from zero.
    int64_t magnitude = (int64_t)((significand >> 21) + 1) >> 1;
    int32_t shift = biased_exponent(bits) - 1022;
    if (magnitude > INT32_MAX && !negative) {
        magnitude >>= 1;
        shift++;
    }
    // Zero and the subnormals, which have no leading one, end here too.
    if (shift < -31) {
        return (qx_pair){0, 0};
    }
    if (shift > 30 && profile == QX_PROFILE_TFLM_SINGLE) {
        return (qx_pair){INT32_MAX, 30};
    }
    return (qx_pair){(int32_t)(negative ? -magnitude : magnitude), shift};
}

qx_status qx_quantize_multiplier(qx_profile profile, double real, int32_t *multiplier,
                                 int32_t *shift)
{
    if (multiplier == NULL || shift == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    if (!qx_profile_has_fixed_point(profile)) {
        return QX_UNSUPPORTED;
    }
    if (biased_exponent(qx_bits_of_f64(real)) == 0x7ff) {
        return QX_ERROR_SCALE;
    }
    const qx_pair pair = qx_fix_multiplier(profile, real);
    *multiplier = pair.multiplier;
    *shift = pair.shift;
    return QX_OK;
}

qx_status qx_rescale(qx_profile profile, int32_t accumulator, int32_t multiplier, int32_t shift,
                     int32_t *result)
{
    if (result == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    if (!qx_profile_has_fixed_point(profile)) {
        return QX_UNSUPPORTED;
    }
    if (shift < -31 || (shift > 30 && profile == QX_PROFILE_TFLM_SINGLE)) {
        return QX_ERROR_SCALE;
    }
    *result = qx_rescale_in(profile, accumulator, (qx_pair){multiplier, shift});
    return QX_OK;
}

qx_status qx_rescale_i64(qx_profile profile, int64_t accumulator, int32_t multiplier, int32_t shift,
                         int32_t *result)
{
    if (result == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    if (!qx_profile_has_fixed_point(profile)) {
        return QX_UNSUPPORTED;
    }
    if (multiplier < 0 || shift < -31 || shift > 7) {
        return QX_ERROR_SCALE;
    }
    *result = qx_rescale_wide(accumulator, (qx_pair){multiplier, shift});
    return QX_OK;
}
