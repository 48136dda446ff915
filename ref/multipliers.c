// quantize_multiplier and rescale.
#include <math.h>

#include "evaluation.h"

qx_status ref_op_quantize_multiplier(const evaluation *e)
{
    const double *reals = e->in[0].data;
    const size_t count = qx_elements_of(&e->in[0]);
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(reals[i])) {
            return ref_refuse(e, QX_ERROR_SCALE, "input", "holds a multiplier that isn't finite");
        }
    }
    for (size_t i = 0; i < count; i++) {
        const ref_pair pair = e->steps->fix(reals[i]);
        ref_store_code(&e->out[0], i, pair.multiplier);
        ref_store_code(&e->out[1], i, pair.shift);
    }
    return QX_OK;
}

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
    if (e->run->trace != NULL && e->call->profile == QX_PROFILE_TFLM && pair.shift < 0) {
        ref_note(e, element, "after the multiply",
                 e->steps->rescale(accumulator, (ref_pair){pair.multiplier, 0}));
    }
    if (e->call->profile == QX_PROFILE_TFLM_SINGLE) {
        ref_rule(e, pair.multiplier < 0, "a negative multiplier is valid");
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

static ref_pair pair_at(const evaluation *e, size_t i)
{
    return (ref_pair){(int32_t)ref_code(&e->in[1], i), (int32_t)ref_code(&e->in[2], i)};
}

qx_status ref_op_rescale(const evaluation *e)
{
    const bool wide = e->in[0].type == QX_I64;
    const size_t count = qx_elements_of(&e->in[0]);
    for (size_t i = 0; i < count; i++) {
        const ref_pair pair = pair_at(e, i);
        if (pair.shift < -31 || pair.shift > (wide ? 7 : e->steps->max_shift)) {
            return ref_refuse(e, QX_ERROR_SCALE, "shifts", "hold one that is out of range");
        }
        if (wide && pair.multiplier < 0) {
            return ref_refuse(e, QX_ERROR_SCALE, "multipliers",
                              "hold a negative one, which 64-bit accumulators don't take");
        }
    }
    for (size_t i = 0; i < count; i++) {
        const int64_t accumulator = ref_code(&e->in[0], i);
        const ref_pair pair = pair_at(e, i);

        ref_store_code(&e->out[0], i,
                       wide ? ref_rescale_wide(e, i, accumulator, pair)
                            : ref_rescale(e, i, (int32_t)accumulator, pair));
    }
    return QX_OK;
}
