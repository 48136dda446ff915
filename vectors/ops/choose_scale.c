// Cases of choose_scale.
#include <float.h>
#include <math.h>

#include "generate/encodings.h"
#include "ref/steps.h"
#include "relatives/unscaled.h"

static qx_type type_turn(gen_builder *b)
{
    const qx_type type = gen_type_turn(b, QX_SMALL_TYPES);
    b->attrs.narrow = gen_turn(b, 2) == 1;
    return type;
}

static void choose(gen_builder *b, qx_type type, double min, double max, const char *why)
{
    float *ends = gen_input(b, gen_list(QX_F32, 2))->data;
    ends[0] = (float)min;
    ends[1] = (float)max;
    gen_input(b, gen_list(type, 1));
    gen_output(b, gen_list(QX_F32, 1));
    gen_output(b, gen_list(QX_I32, 1));
    b->why = why;
}

static void rounding(gen_builder *b)
{
    const bool exact = gen_turn(b, 3) != 2;
    const qx_type type = type_turn(b);
    const ref_range codes = ref_range_of(type, b->attrs.narrow);
    // An even code below a positive tie, and an odd one below a negative tie, tell away from even.
    const bool negative = codes.min < 0 && b->number % 2 == 0;
    const double size = (double)(2 * gen_between(&b->random, 0, codes.max / 2 - 1)) + 0.5;
    const double tie = negative ? -size : size + (codes.min > 0 ? 2 : 0);
    const double scale =
        exact ? gen_power_of_two(&b->random, -12, 2) : gen_ordinary_scale(&b->random);
    choose(b, type, ((double)codes.min - tie) * scale, ((double)codes.max - tie) * scale,
           exact ? "a zero point on a tie goes away from zero"
                 : "a zero point beside a tie comes from the scale in double, not in f32");
}

static void ranges(gen_builder *b)
{
    static const struct {
        int min_exponent;
        int max_exponent;
        const char *why;
    } kinds[] = {
        {-3, 3, "the width and the scale are computed in double, and rounded once"},
        {127, 127, "the width of the range is beyond the largest f32"},
        {-30, 10, "one end is much further from zero than the other"},
        {-130, -122, "a subnormal scale is kept"},
    };
    const size_t kind = gen_turn(b, QX_COUNT_OF(kinds));
    const float below = gen_f32(&b->random, kinds[kind].min_exponent, kinds[kind].max_exponent);
    const float above = gen_f32(&b->random, kinds[kind].min_exponent, kinds[kind].max_exponent);
    choose(b, type_turn(b), -below, above, kinds[kind].why);
}

static void zero_point(gen_builder *b)
{
    const size_t kind = gen_turn(b, 3);
    const float end = gen_f32(&b->random, -4, 6);
    choose(b, type_turn(b), kind == 0 ? 0 : -end, kind == 1 ? 0 : end,
           kind < 2 ? "a range that ends at zero puts the zero point at an end of the codes"
                    : "a range that is even about zero puts the zero point on or beside a tie");
}

static bool ends_disagree(ref_range codes, double below, double above)
{
    const double scale = (above - below) / (double)(codes.max - codes.min);
    return round((double)codes.min - below / scale) != round((double)codes.max - above / scale);
}

// Each ratio of the ends puts the exact zero point on a tie, in the full or in the narrow range.
static void either_end(gen_builder *b)
{
    static const int ratios[][2] = {{1, 1}, {1, 5}, {5, 1}, {1, 3}, {3, 1}, {3, 7}, {7, 3}};
    const qx_type type = type_turn(b);
    const int *ratio = GEN_TURN_OF(b, ratios);
    const ref_range codes = ref_range_of(type, b->attrs.narrow);
    int unit = gen_int(&b->random, 1, 40);
    for (int i = 0; i < 1000 && !ends_disagree(codes, -unit * ratio[0], unit * ratio[1]); i++) {
        unit++;
    }
    choose(b, type, -unit * ratio[0], unit * ratio[1],
           "near a tie, the zero point comes from the end with the smaller terms");
}

static void widest(gen_builder *b)
{
    const size_t kind = gen_turn(b, 3);
    choose(b, type_turn(b), kind == 1 ? 0 : -FLT_MAX, kind == 2 ? 0 : FLT_MAX,
           "a range may reach the largest f32");
}

static void degenerate(gen_builder *b)
{
    static const double ends[][2] = {{1, 3}, {0, 0}, {-3, -1}, {1, 1}, {-1, -1}};
    const double *end = GEN_TURN_OF(b, ends);
    const float size = gen_f32(&b->random, -4, 4);
    choose(b, type_turn(b), end[0] * size, end[1] * size,
           end[0] == 0 ? "a range of zero width gives scale 1 and zero point 0"
                       : "a range is widened to include zero");
}

static void refusals(gen_builder *b)
{
    const double nan = qx_f64_of_bits(UINT64_C(0x7ff8000000000000));
    const struct {
        qx_type type;
        double min;
        double max;
        const char *why;
    } faults[] = {
        {QX_I8, 1, -1, "the min exceeds the max"},
        {QX_U8, nan, 1, "the min is NaN"},
        {QX_I8, -1, nan, "the max is NaN"},
        {QX_I16, -INFINITY, 1, "the min is infinite"},
        {QX_I4, -1, INFINITY, "the max is infinite"},
        {QX_I8, 0, 0x1p-149, "the scale underflows"},
        {QX_I32, -1, 1, "no scale is chosen for i32"},
    };
    const size_t fault = gen_turn(b, QX_COUNT_OF(faults));
    choose(b, faults[fault].type, faults[fault].min, faults[fault].max, faults[fault].why);
}

static const gen_family families[] = {
    {GEN_ALL, "rounding", rounding, 48, 6},     {GEN_ALL, "ranges", ranges, 32, 4},
    {GEN_ALL, "zero-point", zero_point, 24, 3}, {GEN_ALL, "degenerate", degenerate, 15, 5},
    {GEN_ALL, "refusals", refusals, 7, 7},      {GEN_TFLM, "either-end", either_end, 56, 0},
    {GEN_TFLM, "widest", widest, 6, 0},         {0},
};

const gen_operation gen_choose_scale_operation = {
    .families = {families},
    .fill = gen_fill_unscaled,
};
