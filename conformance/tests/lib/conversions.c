// Conversions against values worked out from the arithmetic page, on the reference and every back
// end.
#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

#include "calls.h"
#include "ref/ref.h"

static _Alignas(8) uint8_t room[2][256];
static qx_tensor in[2];
static qx_tensor out[2];
static qx_attrs attrs = QX_ATTRS_INIT;
static qx_call call;

// One input to one output of the same shape.
static const qx_call *convert(qx_op op, qx_profile profile, qx_tensor input, qx_type type,
                              qx_quantization quantization)
{
    in[0] = input;
    out[0] = (qx_tensor){type, input.shape, quantization, room[0]};
    call = call_of(op, profile, &attrs, 1, in, 1, out);
    return &call;
}

static qx_tensor encoded(qx_tensor codes, qx_quantization quantization)
{
    codes.quantization = quantization;
    return codes;
}

#define FLOATS(...) VALUES(QX_F32, float, __VA_ARGS__)
#define QUANTIZE(profile, type, scale, zero_point, ...)                                            \
    convert(QX_OP_QUANTIZE, QX_PROFILE_##profile, FLOATS(__VA_ARGS__), type,                       \
            PER_TENSOR(scale, zero_point))
#define DEQUANTIZE(profile, codes)                                                                 \
    convert(QX_OP_DEQUANTIZE, QX_PROFILE_##profile, codes, QX_F32, (qx_quantization){0})
#define BITS(value) qx_bits_of_f32(value)

Test(quantize, each_profile_has_its_tie_rule)
{
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I8, 0.5F, 0, 0.25F, 0.75F, 1.25F, -0.25F, -1.25F), 1, 2, 3, -1,
                   -3);
    EXPECT_OUTPUTS(QUANTIZE(POD, QX_I8, 0.5F, 0, 0.25F, 0.75F, 1.25F, -0.25F, -1.25F), 1, 2, 3, -1,
                   -3);
    EXPECT_OUTPUTS(QUANTIZE(ONNX, QX_I8, 0.5F, 0, 0.25F, 0.75F, 1.25F, -0.25F, -1.25F), 0, 2, 2, 0,
                   -2);
    EXPECT_OUTPUTS(QUANTIZE(XNNPACK, QX_I8, 0.5F, 0, 0.25F, 0.75F, -1.25F), 0, 2, -2);
    EXPECT_OUTPUTS(QUANTIZE(PYTORCH, QX_I8, 0.5F, 0, 0.25F, 0.75F, -1.25F), 0, 2, -2);
}

Test(quantize, the_zero_point_comes_after_the_rounding)
{
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I8, 1, 3, -0.5F), 2); // away(2.5) would be 3
    EXPECT_OUTPUTS(QUANTIZE(ONNX, QX_I8, 1, 3, 0.5F), 3);  // even(3.5) would be 4
}

Test(quantize, only_pod_rounds_the_float_below_a_half_up)
{
    EXPECT_OUTPUTS(QUANTIZE(POD, QX_U8, 1, 10, 0x1.fffffep-2F, -0x1.fffffep-2F), 11, 9);
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_U8, 1, 10, 0x1.fffffep-2F, -0x1.fffffep-2F), 10, 10);
}

// 0.1F is a little above a tenth, so 0.25 / 0.1F is 2.49999996, which f32 rounds to 2.5.
Test(quantize, the_quotient_is_an_f32_except_in_exact)
{
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I8, 0.1F, 0, 0.25F), 3);
    cr_assert_eq(compute_on("ref", QUANTIZE(EXACT, QX_I8, 0.1F, 0, 0.25F)), QX_OK);
    cr_assert_eq(room[0][0], 2);
    cr_assert_eq(compute_on("lib", QUANTIZE(EXACT, QX_I8, 0.1F, 0, 0.25F)), QX_UNSUPPORTED);
}

Test(quantize, every_type_saturates_and_nan_gives_the_zero_point)
{
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I4, 1, -2, 10, -7, NAN), 7, -8, -2);
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I8, 1, 5, 3e9F, -INFINITY, NAN), 127, -128, 5);
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_U8, 1, 128, 128, -129, NAN), 255, 0, 128);
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I16, 1, -300, 33068, -32469), 32767, -32768);
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I32, 1, 0, 0x1p31F, -0x1p31F, 0x1.fffffep30F), INT32_MAX,
                   INT32_MIN, 2147483520);
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I64, 1, 0, 0x1p63F, -0x1p63F, 0x1p62F), INT64_MAX, INT64_MIN,
                   INT64_C(1) << 62);
}

Test(quantize, narrow_gives_up_the_lowest_code)
{
    attrs.narrow = true;
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I8, 1, 0, -128, 128), -127, 127);
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_U8, 1, 0, -4, 0, NAN), 1, 1, 1);
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I64, 1, 0, -INFINITY), -INT64_MAX);
}

Test(quantize, a_reciprocal_that_overflows_sends_zero_to_the_zero_point)
{
    EXPECT_OUTPUTS(QUANTIZE(XNNPACK, QX_I8, 0x1p-140F, 7, 0, 0x1p-140F), 7, 127);
    EXPECT_OUTPUTS(QUANTIZE(TFLM, QX_I8, 0x1p-140F, 7, 0, 0x1p-140F), 7, 8);
}

Test(quantize, a_middle_axis_picks_each_elements_channel)
{
    qx_tensor input = FLOATS(8, 8, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16);
    input.shape = (qx_shape){3, {2, 3, 2}};
    const qx_quantization channels = {3, LIST(float, 1, 2, 4), LIST(int32_t, 0, 10, -20), true, 1};
    EXPECT_OUTPUTS(convert(QX_OP_QUANTIZE, QX_PROFILE_TFLM, input, QX_I8, channels), 8, 8, 14, 14,
                   -18, -18, 16, 16, 18, 18, -16, -16);
}

Test(quantize, bad_descriptions_are_refused_with_nothing_written)
{
    const float bad_scales[] = {0, -0.0F, -1, INFINITY, NAN};
    for (size_t i = 0; i < QX_COUNT_OF(bad_scales); i++) {
        expect_refused_everywhere(QUANTIZE(TFLM, QX_I8, bad_scales[i], 0, 1), QX_ERROR_SCALE);
    }
    expect_refused_everywhere(QUANTIZE(TFLM, QX_I8, 1, 128, 1), QX_ERROR_ZERO_POINT);
    expect_refused_everywhere(QUANTIZE(TFLM, QX_U8, 1, -1, 1), QX_ERROR_ZERO_POINT);
    expect_refused_everywhere(QUANTIZE(TFLM, QX_I32, 1, 1, 1), QX_ERROR_ZERO_POINT);
    expect_refused_everywhere(QUANTIZE(TFLM, QX_F16, 1, 0, 1), QX_ERROR_TYPE);

    qx_quantization channels = {2, LIST(float, 1, 0), NULL, true, 0};
    expect_refused_everywhere(
        convert(QX_OP_QUANTIZE, QX_PROFILE_TFLM, FLOATS(1, 2), QX_I8, channels), QX_ERROR_SCALE);
    expect_refused_everywhere(
        convert(QX_OP_QUANTIZE, QX_PROFILE_TFLM, FLOATS(1, 2, 3), QX_I8, channels), QX_ERROR_SHAPE);
    channels.axis = 1;
    expect_refused_everywhere(
        convert(QX_OP_QUANTIZE, QX_PROFILE_TFLM, FLOATS(1, 2), QX_I8, channels), QX_ERROR_AXIS);

    const qx_tensor vast = {.type = QX_F32, .shape = {2, {SIZE_MAX / 2, 4}}, .data = room[1]};
    expect_refused_everywhere(
        convert(QX_OP_QUANTIZE, QX_PROFILE_TFLM, vast, QX_I8, PER_TENSOR(1, 0)), QX_ERROR_OVERFLOW);
}

static const qx_call *symmetric(qx_tensor input, qx_type type, size_t channels)
{
    convert(QX_OP_QUANTIZE_SYMMETRIC, QX_PROFILE_TFLM, input, type, (qx_quantization){0});
    out[1] = list_at(QX_F32, channels, room[1], (qx_quantization){0});
    call.output_count = 2;
    return &call;
}

Test(quantize_symmetric, the_largest_magnitude_becomes_the_largest_code)
{
    EXPECT_OUTPUTS(symmetric(FLOATS(-254, 1, 100), QX_I8, 1), -127, 1, 50, BITS(2));
    EXPECT_OUTPUTS(symmetric(FLOATS(-254, -2, 100), QX_U8, 1), 129, 255, 50, BITS(2));
    EXPECT_OUTPUTS(symmetric(FLOATS(3.5F, -0.25F, 1), QX_I4, 1), 7, -1, 2, BITS(0.5F));
    EXPECT_OUTPUTS(symmetric(FLOATS(32767, -2.5F), QX_I16, 1), 32767, -3, BITS(1));
}

Test(quantize_symmetric, dead_channels_take_scale_1_and_infinities_set_no_scale)
{
    qx_tensor input = FLOATS(0, INFINITY, 0, 254, 0, NAN);
    input.shape = (qx_shape){2, {3, 2}};
    attrs.has_axis = true;
    attrs.axis = 1;
    EXPECT_OUTPUTS(symmetric(input, QX_I8, 2), 0, 127, 0, 127, 0, 0, BITS(1), BITS(2));
}

static const qx_call *choose(qx_type type, float min, float max)
{
    static float ends[2];
    ends[0] = min;
    ends[1] = max;
    in[0] = list_at(QX_F32, 2, ends, (qx_quantization){0});
    in[1] = (qx_tensor){.type = type};
    out[0] = list_at(QX_F32, 1, room[0], (qx_quantization){0});
    out[1] = list_at(QX_I32, 1, room[1], (qx_quantization){0});
    call = call_of(QX_OP_CHOOSE_SCALE, QX_PROFILE_TFLM, &attrs, 2, in, 2, out);
    return &call;
}

Test(choose_scale, the_range_spans_the_codes_and_includes_zero)
{
    EXPECT_OUTPUTS(choose(QX_U8, -10, 117.5F), BITS(0.5F), 20);
    EXPECT_OUTPUTS(choose(QX_I8, 100, 510), BITS(2), -128);
    EXPECT_OUTPUTS(choose(QX_I8, -510, -3), BITS(2), 127);
    EXPECT_OUTPUTS(choose(QX_I8, -127.5F, 127.5F), BITS(1), -1); // -0.5, away from zero
    EXPECT_OUTPUTS(choose(QX_I4, 0, 0), BITS(1), 0);
    attrs.narrow = true;
    EXPECT_OUTPUTS(choose(QX_I8, -127, 127), BITS(1), 0);
}

Test(choose_scale, ranges_without_a_scale_are_refused)
{
    expect_refused_everywhere(choose(QX_I8, 1, -1), QX_ERROR_SCALE);
    expect_refused_everywhere(choose(QX_I8, NAN, 1), QX_ERROR_SCALE);
    expect_refused_everywhere(choose(QX_I8, 0, INFINITY), QX_ERROR_SCALE);
    expect_refused_everywhere(choose(QX_I8, 0, 0x1p-149F), QX_ERROR_SCALE);
    expect_refused_everywhere(choose(QX_I32, 0, 1), QX_ERROR_TYPE);
}

Test(dequantize, the_zero_point_gives_positive_zero)
{
    EXPECT_OUTPUTS(
        DEQUANTIZE(TFLM, encoded(VALUES(QX_I8, int8_t, -128, 127, 5), PER_TENSOR(0.5F, 5))),
        BITS(-66.5F), BITS(61), 0);
}

// 2^24 + 1 goes to 2^24 before the product. The i64 is just above a tie that a double would make.
Test(dequantize, wide_codes_are_rounded_once_to_f32_before_the_product)
{
    EXPECT_OUTPUTS(DEQUANTIZE(TFLM, encoded(VALUES(QX_I32, int32_t, 16777217), PER_TENSOR(3, 0))),
                   BITS(50331648));
    EXPECT_OUTPUTS(
        DEQUANTIZE(TFLM, encoded(VALUES(QX_I64, int64_t, 0x1000001000000001), PER_TENSOR(1, 0))),
        BITS(0x1.000002p60F));
}

// 3 * (1 + 2^-24) is 3 + 0.75 ulp; with the scale rounded to f32 first it would be 3.
Test(dequantize, a_double_scale_is_not_rounded_first)
{
    attrs.has_scale_f64 = true;
    attrs.scale_f64 = 0x1.000001p0;
    EXPECT_OUTPUTS(DEQUANTIZE(XNNPACK, VALUES(QX_I8, int8_t, 3)), BITS(0x1.800002p1F));
    expect_refused_everywhere(DEQUANTIZE(TFLM, VALUES(QX_I8, int8_t, 3)), QX_UNSUPPORTED);
    attrs.scale_f64 = -1;
    expect_refused_everywhere(DEQUANTIZE(XNNPACK, VALUES(QX_I8, int8_t, 3)), QX_ERROR_SCALE);
}

Test(dequantize, halves_widen_exactly)
{
    EXPECT_OUTPUTS(
        DEQUANTIZE(TFLM, VALUES(QX_F16, uint16_t, 0x3c00, 0x0001, 0x8000, 0x7bff, 0xfc00, 0x7c01)),
        BITS(1), BITS(0x1p-24F), 0x80000000, BITS(65504), BITS(-INFINITY), 0x7fc02000);
    EXPECT_OUTPUTS(DEQUANTIZE(TFLM, VALUES(QX_BF16, uint16_t, 0x3f80, 0x0001, 0x7f81)), BITS(1),
                   0x00010000, 0x7f810000);
}

#define REQUANTIZE(profile, input_scale, type, ...)                                                \
    convert(QX_OP_REQUANTIZE, QX_PROFILE_##profile,                                                \
            encoded(VALUES(QX_I8, int8_t, __VA_ARGS__), PER_TENSOR(input_scale, 0)), type,         \
            PER_TENSOR(1, 10))

// A quarter of 1, -6 and 6 is 0.25, -1.5 and 1.5.
Test(requantize, each_profile_rounds_its_own_way)
{
    EXPECT_OUTPUTS(REQUANTIZE(TFLM, 0.25F, QX_I8, 1, -6, 6), 11, 8, 12);
    EXPECT_OUTPUTS(REQUANTIZE(TFLM_SINGLE, 0.25F, QX_I8, 1, -6, 6), 10, 9, 12);
    EXPECT_OUTPUTS(REQUANTIZE(XNNPACK, 0.25F, QX_I8, 1, -6, 6), 10, 9, 12);
    // With 8 fraction bits, 0.005 is 1/256: 120 of those are under a half.
    EXPECT_OUTPUTS(REQUANTIZE(XNNPACK, 0.005F, QX_I8, 120), 10);
    EXPECT_OUTPUTS(REQUANTIZE(TFLM, 0.005F, QX_I16, 120), 11);
}

Test(requantize, no_profile_stands_in_for_another)
{
    expect_refused_everywhere(REQUANTIZE(ONNX, 1, QX_I8, 1), QX_UNSUPPORTED);
    expect_refused_everywhere(REQUANTIZE(XNNPACK, 1, QX_U8, 1), QX_ERROR_TYPE);
    expect_refused_everywhere(REQUANTIZE(XNNPACK, 129, QX_I8, 1), QX_ERROR_SCALE);
}

static const char *rule_of(const qx_call *asked)
{
    ref_run run = {0};
    (void)ref_compute(asked, &run);
    return run.rule;
}

Test(reference, it_says_when_an_answer_rests_on_a_project_rule)
{
    cr_expect_null(rule_of(QUANTIZE(TFLM, QX_I8, 1, 0, 2.5F, 1e9F)));
    cr_expect_not_null(rule_of(QUANTIZE(TFLM, QX_I8, 1, 0, 2.5F, NAN)));
    cr_expect_not_null(rule_of(QUANTIZE(TFLM, QX_I8, 1, 0, 3e9F)));
    cr_expect_not_null(rule_of(QUANTIZE(TFLM, QX_I4, 1, 0, 1)));
    cr_expect_null(rule_of(QUANTIZE(ONNX, QX_I4, 1, 0, 1)));
    cr_expect_not_null(rule_of(QUANTIZE(TFLM, QX_I8, 0, 0, 1)));
}

Test(reference, the_trace_follows_one_element)
{
    ref_trace trace = {.element = 1};
    cr_assert_eq(
        ref_compute(QUANTIZE(TFLM, QX_I8, 0.5F, 125, 9, 1.25F), &(ref_run){.trace = &trace}),
        QX_OK);
    const double steps[] = {2.5, 3, 128, 127};
    cr_assert_eq(trace.count, QX_COUNT_OF(steps));
    for (size_t i = 0; i < trace.count; i++) {
        cr_expect_eq(trace.steps[i].value, steps[i], "%s", trace.steps[i].name);
    }
}

Test(reference, a_replaced_step_changes_the_answer)
{
    ref_steps truncating = *ref_steps_of(QX_PROFILE_TFLM);
    truncating.round = trunc;
    cr_assert_eq(ref_compute(QUANTIZE(TFLM, QX_I8, 1, 0, 2.9F), &(ref_run){.steps = &truncating}),
                 QX_OK);
    cr_assert_eq(room[0][0], 2);
}
