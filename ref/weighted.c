// From a weighted layer's sum of products to its output.
#include "weighted.h"

int64_t ref_bias(const evaluation *e, size_t i)
{
    return qx_bias_of(e->call) != NULL ? ref_code(&e->in[2], i % e->channels) : 0;
}

static int64_t accumulator_of(const evaluation *e, size_t i, int64_t products)
{
    // Beyond 2^62, an i64 bias is far past the 48 bits that rescaling takes.
    const int64_t limit = INT64_C(1) << 62;
    const int64_t bias = ref_bias(e, i);
    const int64_t sum = products + (bias > limit ? limit : bias < -limit ? -limit : bias);
    ref_note(e, i, "accumulator", (double)sum);
    return sum;
}

double ref_weighted_rescaled(const evaluation *e, size_t i, int64_t products)
{
    const int64_t sum = accumulator_of(e, i, products);
    const size_t c = i % e->channels;
    if (ref_is_exact(e)) {
        const double real = ref_channel_multiplier(e, &e->in[0], &e->in[1], &e->out[0], c);
        return ref_away(ref_note(e, i, "product", (double)sum * real));
    }
    if (e->method->multiplier == QX_MULTIPLIER_F32) {
        const double multiplier = qx_f32_of_bits((uint32_t)e->params.f32_multipliers[c]);
        const double product =
            ref_fl32(ref_fl32(ref_wrap32(e, sum)) * ref_note(e, i, "multiplier", multiplier));
        return e->steps->round(ref_note(e, i, "product", product));
    }
    const ref_pair pair = {e->params.multipliers[c], e->params.shifts[c]};
    return e->wide ? ref_rescale_wide(e, i, sum, pair)
                   : ref_rescale(e, i, ref_wrap32(e, sum), pair);
}

int64_t ref_weighted_code(const evaluation *e, size_t i, int64_t products)
{
    if (e->out[0].type == QX_I32) {
        return ref_wrap32(e, accumulator_of(e, i, products));
    }
    return ref_finish(e, i, ref_weighted_rescaled(e, i, products));
}
