// cast: each value in another type. Scales play no part.
#include <math.h>

#include "layer.h"

static int64_t truncated(const evaluation *e, double x)
{
    const ref_range range = ref_range_of(e->out[0].type, false);
    const double whole = trunc(x);
    const bool fits = whole >= (double)range.min && whole < (double)range.max + 1;
    ref_rule(e, !fits, "a float beyond the type gives its end, and NaN gives 0");
    return fits ? (int64_t)whole : x > 0 ? range.max : x < 0 ? range.min : 0;
}

// An i64 that went through a double would be rounded twice, so its low bits are joined into one.
static double nearest_f32(int64_t value)
{
    const bool is_long = value > INT64_C(1) << 53 || value < -(INT64_C(1) << 53);
    return ref_fl32(
        (double)(is_long && value % 4096 != 0 ? (value & ~INT64_C(4095)) | 2048 : value));
}

static int64_t element(const evaluation *e, size_t i)
{
    const qx_type from = e->in[0].type;
    const qx_type to = e->out[0].type;
    const int64_t stored = ref_code(&e->in[0], i);
    if (from == QX_F32) {
        const double x = ref_note(e, i, "input", qx_f32_of_bits((uint32_t)stored));
        return to == QX_F32 ? stored : to == QX_BOOL ? x != 0 : truncated(e, x);
    }
    const int64_t value = from == QX_BOOL ? stored != 0 : stored;
    if (to == QX_F32) {
        return qx_bits_of_f32((float)nearest_f32(value));
    }
    if (to == QX_BOOL || to == QX_I64) {
        return to == QX_BOOL ? value != 0 : value;
    }
    const ref_range range = ref_range_of(to, false);
    const uint64_t modulus = (uint64_t)(range.max - range.min) + 1;
    return (int64_t)(((uint64_t)value - (uint64_t)range.min) % modulus) + range.min;
}

const ref_definition ref_cast_definition = {.prepare = ref_prepare_move, .element = element};
