// Real multipliers, and rescaling with its trace and its rules.
#include "rescaling.h"

#include <math.h>

static bool at_an_end(int32_t value)
{
    return value == INT32_MIN || value == INT32_MAX;
}

static void note_pair(const evaluation *e, size_t element, int64_t accumulator, ref_pair pair)
{
    if (e->run->trace != NULL) {
        ref_note(e, element, "multiplier", pair.multiplier);
        ref_note(e, element, "shift", pair.shift);
        ref_note(e, element, "exact product",
                 ldexp((double)accumulator * pair.multiplier, (int)pair.shift - 31));
    }
}

int32_t ref_rescale(const evaluation *e, size_t element, int32_t accumulator, ref_pair pair)
{
    note_pair(e, element, accumulator, pair);
    const int32_t result = e->steps->rescale(accumulator, pair);
    if (e->run->trace != NULL && e->method->rescaling == QX_ROUND_TWICE && pair.shift < 0) {
        ref_note(e, element, "after the multiply",
                 e->steps->rescale(accumulator, (ref_pair){pair.multiplier, 0}));
    }
    ref_rule(e, pair.multiplier < 0, "a negative multiplier is valid");
    if (e->method->rescaling == QX_ROUND_ONCE) {
        ref_rule(e, at_an_end(result), "a rescaled value saturates");
    } else if (pair.shift > 0) {
        const double shifted = ldexp(accumulator, pair.shift > 31 ? 31 : (int)pair.shift);
        ref_rule(e, pair.shift > 30 || shifted < INT32_MIN || shifted > INT32_MAX,
                 "the left shift of an accumulator saturates");
    }
    return result;
}

int32_t ref_rescale_wide(const evaluation *e, size_t element, int64_t accumulator, ref_pair pair)
{
    note_pair(e, element, accumulator, pair);
    const int32_t result = e->steps->rescale_wide(accumulator, pair);
    ref_rule(e, accumulator < -(INT64_C(1) << 47) || accumulator >= INT64_C(1) << 47,
             "a 64-bit accumulator is limited to 48 bits");
    ref_rule(e, at_an_end(result), "a rescaled value saturates");
    return result;
}

qx_status ref_check_per_tensor_scales(const evaluation *e, const qx_tensor *input,
                                      const qx_tensor *filter, const qx_tensor *bias,
                                      const qx_tensor *output)
{
    // Two 24-bit significands: the product is exact in double.
    const double product = ref_scale_of(input, 0) * ref_scale_of(filter, 0);
    if (isinf(ref_fl32(product))) {
        return ref_refuse(e, QX_ERROR_SCALE, "filter",
                          "has a scale whose product with the input's overflows");
    }
    if (bias != NULL && bias->type != QX_ABSENT) {
        QX_TRY(ref_check_encoding(e, bias, "bias"));
        if (fabs(product - ref_scale_of(bias, 0)) / ref_scale_of(output, 0) > 0.02) {
            return ref_refuse(e, QX_ERROR_BIAS_SCALE, "bias",
                              "has a scale that isn't the input's times the filter's");
        }
    }
    return QX_OK;
}

double ref_per_tensor_multiplier(const evaluation *e, const qx_tensor *input,
                                 const qx_tensor *filter, const qx_tensor *output)
{
    return e->steps->legacy_ratio(ref_scale_of(input, 0), ref_scale_of(filter, 0),
                                  ref_scale_of(output, 0));
}

double ref_channel_multiplier(const evaluation *e, const qx_tensor *input, const qx_tensor *filter,
                              const qx_tensor *output, size_t channel)
{
    return e->steps->ratio(ref_scale_of(input, 0), ref_channel_scale(filter, channel),
                           ref_scale_of(output, 0));
}

qx_status ref_check_conv_encodings(const evaluation *e)
{
    QX_TRY(ref_check_encoding(e, &e->in[0], "input"));
    QX_TRY(ref_check_encoding(e, &e->in[1], "filter"));
    return ref_check_encoding(e, &e->in[3], "output");
}
