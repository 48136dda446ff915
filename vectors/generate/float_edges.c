// Ties, their neighbours, and the values that tell one rounding from another.
#include "float_edges.h"

#include <math.h>

#include "core/elements.h"

#define STEP_LIMIT (INT64_C(1) << 30)
#define TIE_LIMIT (INT64_C(1) << 23) // from here on an f32 has no fraction
#define PARTING_TRIES 24

static ref_range within(ref_range range, int64_t limit)
{
    return (ref_range){range.min < -limit ? -limit : range.min,
                       range.max > limit ? limit : range.max};
}

gen_grid gen_grid_of(qx_profile profile, float scale, int32_t zero_point, ref_range codes)
{
    const ref_range near = within(codes, STEP_LIMIT);
    return (gen_grid){profile, scale, zero_point, {near.min - zero_point, near.max - zero_point}};
}

float gen_ulps(float value, int count)
{
    const uint32_t bits = qx_bits_of_f32(value);
    const int64_t magnitude = (int64_t)(bits & 0x7fffffff) + count;
    const bool finite = value != 0 && magnitude >= 0 && magnitude < 0x7f800000;
    return finite ? qx_f32_of_bits(bits + (uint32_t)count) : value;
}

float gen_inside(gen_random *random, const gen_grid *grid)
{
    const int64_t step = gen_between(random, grid->steps.min, grid->steps.max);
    return (float)(((double)step + gen_fraction(random) - 0.5) * grid->scale);
}

static double quotient(double value, const gen_grid *grid)
{
    return ref_steps_of(grid->profile)->quotient(value, grid->scale);
}

float gen_tie_after(const gen_grid *grid, int64_t step)
{
    static const int places[] = {0, 1, -1};
    const double tie = (double)step + 0.5;
    const float nearest = (float)(tie * grid->scale);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        if (quotient(gen_ulps(nearest, places[i]), grid) == tie) {
            return gen_ulps(nearest, places[i]);
        }
    }
    return nearest;
}

// The ties next to zero come up often: only there does adding 1/2 to the float below round up.
static float any_tie(gen_random *random, const gen_grid *grid)
{
    const ref_range steps = within(grid->steps, TIE_LIMIT);
    const int64_t step = gen_one_in(random, 2) ? gen_between(random, steps.min, steps.max - 1)
                                               : gen_any_size(random, steps.min, steps.max - 1);
    const int64_t lowest = steps.min < 0 ? -1 : 0;
    return gen_tie_after(grid, gen_one_in(random, 6) ? gen_between(random, lowest, 0) : step);
}

float gen_near_tie(gen_random *random, const gen_grid *grid)
{
    static const int places[] = {0, 0, 0, -1, -1, 1, -2, 2};
    const float tie = any_tie(random, grid);
    return gen_ulps(tie, places[gen_below(random, sizeof places / sizeof *places)]);
}

float gen_scale_for_tie(gen_random *random, double value, qx_type type, int places)
{
    const int64_t pairs = (qx_type_max(type) - qx_type_min(type)) / 8;
    for (;;) {
        const double tie = (double)(2 * gen_between(random, 0, pairs - 1)) + 0.5;
        const float scale = (float)(value / tie);
        if (ref_fl32(value / scale) == tie) {
            return gen_ulps(scale, places);
        }
    }
}

static double step_in(qx_profile profile, double value, const gen_grid *grid)
{
    const ref_steps *steps = ref_steps_of(profile);
    return steps->round(steps->quotient(value, grid->scale));
}

static double ties_even(double value, const gen_grid *grid)
{
    return ref_even(quotient(value, grid));
}

static double ties_away(double value, const gen_grid *grid)
{
    return ref_away(quotient(value, grid));
}

static double ties_up(double value, const gen_grid *grid)
{
    return ref_up(quotient(value, grid));
}

static double as_tflm(double value, const gen_grid *grid)
{
    return step_in(QX_PROFILE_TFLM, value, grid);
}

static double as_onnx(double value, const gen_grid *grid)
{
    return step_in(QX_PROFILE_ONNX, value, grid);
}

static double as_xnnpack(double value, const gen_grid *grid)
{
    return step_in(QX_PROFILE_XNNPACK, value, grid);
}

static double as_pod(double value, const gen_grid *grid)
{
    return step_in(QX_PROFILE_POD, value, grid);
}

static double other_quotient(double value, const gen_grid *grid)
{
    const double divided = ref_fl32(value / grid->scale);
    const double multiplied = ref_fl32(value * ref_fl32(1.0 / grid->scale));
    return ref_steps_of(grid->profile)
        ->round(quotient(value, grid) == divided ? multiplied : divided);
}

static double double_quotient(double value, const gen_grid *grid)
{
    const bool even = ref_steps_of(grid->profile)->round(0.5) == 0;
    return even ? ref_even(value / grid->scale) : ref_away(value / grid->scale);
}

static double floor_of_half_more(double value, const gen_grid *grid)
{
    return floor(ref_fl32(quotient(value, grid) + 0.5));
}

static double half_then_truncate(double value, const gen_grid *grid)
{
    return ref_steps_of(QX_PROFILE_POD)->round(quotient(value, grid));
}

static double zero_point_first(double value, const gen_grid *grid)
{
    const double code = ref_fl32(quotient(value, grid) + grid->zero_point);
    return ref_steps_of(grid->profile)->round(code) - grid->zero_point;
}

// An FMA with a magic number, which rounds the exact product.
static double fused(double value, const gen_grid *grid)
{
    return ref_even(value * ref_fl32(1.0 / grid->scale));
}

const gen_rival gen_rivals[GEN_RIVAL_COUNT] = {
    {"rounding ties away from zero", ties_away},
    {"rounding ties to even", ties_even},
    {"swapping division and multiplication by the reciprocal", other_quotient},
    {"a quotient kept in double", double_quotient},
    {"adding the zero point before rounding", zero_point_first},
    {"adding 0.5 in f32 and truncating", half_then_truncate},
    {"floor(x + 0.5)", floor_of_half_more},
    {"a fused multiply-add", fused},
    {"rounding ties up", ties_up},
    {"profile tflm", as_tflm},
    {"profile onnx", as_onnx},
    {"profiles xnnpack and pytorch", as_xnnpack},
    {"profile pod", as_pod},
};

const gen_rival *gen_other_tie_rule(qx_profile profile)
{
    return &gen_rivals[ref_steps_of(profile)->round(0.5) == 0 ? 0 : 1];
}

bool gen_parting(gen_random *random, const gen_grid *grid, const gen_rival *rival, float *value)
{
    for (int attempt = 0; attempt < PARTING_TRIES; attempt++) {
        const float tie = any_tie(random, grid);
        for (int place = -1; place <= 1; place++) {
            *value = gen_ulps(tie, place);
            const double own = step_in(grid->profile, *value, grid);
            const double other = rival->step(*value, grid);
            if (own != other && fmin(own, other) >= (double)grid->steps.min &&
                fmax(own, other) <= (double)grid->steps.max) {
                return true;
            }
        }
    }
    return false;
}
