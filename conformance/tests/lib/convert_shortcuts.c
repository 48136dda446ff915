// The conversions' fast paths at their thresholds, against the scalar back end.
//
// A fast path gives up at an extreme scale or a NaN, so these samples have few of them, or none.
#include <criterion/criterion.h>
#include <math.h>

#include <qexact/qexact.h>

#include "core/elements.h"
#include "fenced.h"

static const qx_type byte_sized[] = {QX_I8, QX_U8, QX_I4};
static const qx_profile roundings[] = {QX_PROFILE_TFLM, QX_PROFILE_ONNX, QX_PROFILE_XNNPACK,
                                       QX_PROFILE_POD};

typedef enum flaw {
    NO_FLAW,
    A_NAN,
    TWO_NANS,
    AN_OVERFLOW,
    A_TINY_SCALE,
    A_HUGE_SCALE,
    FLAW_COUNT
} flaw;

typedef struct tensor {
    qx_layout layout;
    size_t count;
    fenced scales;
    fenced zero_points;
    fenced values;
} tensor;

// Every value is a tie or next to one, but for a flaw at element `at`.
static tensor draw_ties(qx_layout layout, qx_type type, flaw kind, size_t at)
{
    const size_t count = layout.outer * layout.channels * layout.inner;
    const tensor t = {layout, count, fence(QX_F32, layout.channels), fence(QX_I32, layout.channels),
                      fence(QX_F32, count)};
    const uint32_t codes = 1U << qx_type_bits(type);
    float *scales = t.scales.data;
    for (size_t c = 0; c < layout.channels; c++) {
        // A significand of all ones has the hardest reciprocal.
        const uint32_t significand = draw() % 8 == 0 ? 0x7fffff : draw() >> 9;
        scales[c] = qx_f32_of_bits((120 + draw() % 8) << 23 | significand);
        ((int32_t *)t.zero_points.data)[c] = (int32_t)qx_type_min(type) + (int32_t)(draw() % codes);
    }
    if (kind == A_TINY_SCALE || kind == A_HUGE_SCALE) {
        scales[at / layout.inner % layout.channels] =
            kind == A_TINY_SCALE ? 0x1.3579bcp-126F : 0x1.3579bcp118F;
    }
    float *values = t.values.data;
    for (size_t i = 0; i < count; i++) {
        const float tie = (float)(draw() % (2 * codes)) - (float)codes + 0.5F;
        const float value = tie * scales[i / layout.inner % layout.channels];
        values[i] = qx_f32_of_bits(qx_bits_of_f32(value) + draw() % 3 - 1);
    }
    if (kind == A_NAN || kind == AN_OVERFLOW) {
        values[at] = kind == A_NAN ? NAN : 1e30F;
    }
    if (kind == TWO_NANS) {
        values[0] = values[at] = NAN;
    }
    return t;
}

static void check_ties(qx_layout layout, qx_type type, qx_profile profile, flaw kind, size_t at)
{
    const tensor t = draw_ties(layout, type, kind, at);
    const qx_channel_encoding encoding = {
        type, t.scales.data, draw() % 4 != 0 ? t.zero_points.data : NULL, draw() % 2 == 0};
    const fenced codes = fence(type, t.count);
    const fenced reals = fence(QX_F32, t.count);
    qx_context c;
    cr_assert(qx_context_init(&c, "scalar") == QX_OK);
    cr_assert(qx_quantize_channels(&c, profile, t.values.data, &layout, &encoding, codes.data) ==
              QX_OK);
    cr_assert(qx_dequantize_channels(&c, codes.data, &layout, &encoding, reals.data) == QX_OK);
    for (size_t i = 0; qx_backend_name(i) != NULL; i++) {
        if (qx_context_init(&c, qx_backend_name(i)) != QX_OK) {
            continue;
        }
        size_t pool_calls = 0;
        cr_assert(qx_context_set_threads(&c, thread_for_each, &pool_calls, 3) == QX_OK);
        const fenced got = fence(type, t.count);
        expect_output(
            &c, "quantize",
            qx_quantize_channels(&c, profile, t.values.data, &layout, &encoding, got.data), got,
            codes);
        const fenced back = fence(QX_F32, t.count);
        expect_output(&c, "dequantize",
                      qx_dequantize_channels(&c, codes.data, &layout, &encoding, back.data), back,
                      reals);
    }
    release(codes);
    release(reals);
    release(t.scales);
    release(t.zero_points);
    release(t.values);
}

// In every type and rounding: once without a flaw, and once with one somewhere.
static void check_every_kind(qx_layout layout)
{
    const size_t count = layout.outer * layout.channels * layout.inner;
    for (size_t i = 0; i < LENGTH(byte_sized) * LENGTH(roundings); i++) {
        const qx_type type = byte_sized[i / LENGTH(roundings)];
        const qx_profile profile = roundings[i % LENGTH(roundings)];
        check_ties(layout, type, profile, NO_FLAW, 0);
        check_ties(layout, type, profile, (flaw)(1 + draw() % (FLAW_COUNT - 1)), draw() % count);
    }
}

Test(shortcuts, one_scale_is_exact_around_each_block_and_look)
{
    static const size_t counts[] = {7,   8,   31,   32,   33,   127,  128, 129,
                                    159, 160, 1151, 1152, 1184, 2210, 5400};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        check_every_kind((qx_layout){1, 1, counts[i]});
    }
}

Test(shortcuts, a_flaw_is_noticed_in_every_stage_of_the_pipeline)
{
    for (size_t at = 0; at < 2330; at += 13) {
        check_ties((qx_layout){1, 1, 2330}, byte_sized[at % 3], roundings[at % 4],
                   draw() % 2 == 0 ? A_NAN : AN_OVERFLOW, at);
    }
}

Test(shortcuts, the_last_block_spoils_nothing_that_was_done_again)
{
    for (size_t tail = 1; tail <= 33; tail++) {
        check_ties((qx_layout){1, 1, 4096 + tail}, byte_sized[tail % 3], roundings[tail % 4],
                   TWO_NANS, 4095);
    }
}

Test(shortcuts, many_runs_are_exact_around_each_length_and_group)
{
    static const qx_layout layouts[] = {
        {1, 70, 12}, {1, 70, 13}, {1, 66, 14}, {1, 64, 16}, {1, 65, 16}, {1, 130, 17}, {1, 7, 32},
        {1, 8, 32},  {3, 9, 33},  {2, 15, 48}, {1, 11, 50}, {4, 9, 63},  {4, 9, 64},   {1, 7, 79},
        {1, 7, 80},  {1, 9, 255}, {1, 9, 256}, {1, 8, 767}, {1, 8, 768}};
    for (size_t i = 0; i < LENGTH(layouts); i++) {
        check_every_kind(layouts[i]);
    }
}

Test(shortcuts, many_rows_are_exact_around_each_width_and_height)
{
    static const qx_layout layouts[] = {{4, 1024, 1}, {5, 1024, 1}, {5, 1025, 1}, {6, 1026, 1},
                                        {5, 1535, 1}, {5, 1536, 1}, {9, 513, 1},  {7, 130, 9},
                                        {2100, 3, 1}, {33, 5, 40},  {6, 7, 200}};
    for (size_t i = 0; i < LENGTH(layouts); i++) {
        check_every_kind(layouts[i]);
    }
}

Test(shortcuts, threads_may_part_within_a_run_or_a_row)
{
    static const qx_layout layouts[] = {
        {1, 14287, 14}, {3, 1961, 34}, {29, 99, 70}, {197, 1030, 1}};
    for (size_t i = 0; i < 2 * LENGTH(layouts); i++) {
        check_ties(layouts[i / 2], byte_sized[i % 3], roundings[i % 4],
                   i % 2 == 0 ? NO_FLAW : A_NAN, 100000);
    }
}

Test(shortcuts, one_bad_scale_or_zero_point_is_refused_in_any_channel)
{
    static const uint32_t bad_scales[] = {0,          0x7f800000, 0x7fffffff,
                                          0x80000000, 0x80000001, 0xffffffff};
    static const int32_t bad_zero_points[] = {
        128, -129, INT32_MAX, INT32_MIN, INT32_MIN + 127, INT32_MAX - 127};
    enum {
        CHANNELS = 37
    };
    qx_context c;
    cr_assert(qx_context_init(&c, "scalar") == QX_OK);
    for (size_t i = 0; i < CHANNELS * LENGTH(bad_scales); i++) {
        float scales[CHANNELS];
        int32_t zero_points[CHANNELS];
        for (size_t channel = 0; channel < CHANNELS; channel++) {
            scales[channel] = qx_f32_of_bits(channel % 2 == 0 ? 1 : 0x7f7fffff);
            zero_points[channel] = channel % 2 == 0 ? -128 : 127;
        }
        const qx_channel_encoding from = {QX_I8, scales, zero_points, false};
        const qx_layout empty = {0, CHANNELS, 1};
        cr_assert(qx_dequantize_channels(&c, NULL, &empty, &from, NULL) == QX_OK);
        zero_points[i % CHANNELS] = bad_zero_points[i / CHANNELS];
        cr_assert(qx_dequantize_channels(&c, NULL, &empty, &from, NULL) == QX_ERROR_ZERO_POINT);
        scales[i % CHANNELS] = qx_f32_of_bits(bad_scales[i / CHANNELS]);
        cr_assert(qx_dequantize_channels(&c, NULL, &empty, &from, NULL) == QX_ERROR_SCALE);
    }
}
