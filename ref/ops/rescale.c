// rescale: each accumulator times its multiplier and shift.
#include "rescaling.h"

static ref_pair pair_at(const evaluation *e, size_t i)
{
    return (ref_pair){(int32_t)ref_code(&e->in[1], i), (int32_t)ref_code(&e->in[2], i)};
}

static qx_status prepare(evaluation *e)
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
    return QX_OK;
}

static int64_t element(const evaluation *e, size_t i)
{
    const int64_t accumulator = ref_code(&e->in[0], i);
    return e->in[0].type == QX_I64 ? ref_rescale_wide(e, i, accumulator, pair_at(e, i))
                                   : ref_rescale(e, i, (int32_t)accumulator, pair_at(e, i));
}

const ref_definition ref_rescale_definition = {
    .prepare = prepare, .element = element, .shared_steps = REF_RESCALES};
