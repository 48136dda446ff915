// Layer parameters and shapes against values worked out from the arithmetic page.
#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <qexact/qexact.h>

#include "calls.h"

#define HALF (1 << 30)

static _Alignas(8) uint8_t room[3][64];
static qx_tensor in[4];
static qx_tensor out[3];
static qx_attrs attrs = QX_ATTRS_INIT;
static qx_call call;

static void set_output(size_t index, qx_type type, size_t count)
{
    out[index] = list_at(type, count, room[index], (qx_quantization){0});
}

static const qx_call *calling(qx_op op, qx_profile profile)
{
    call =
        call_of(op, profile, &attrs, qx_input_counts(op).most, in, qx_output_counts(op).most, out);
    return &call;
}

static const qx_call *fix(qx_profile profile, double real)
{
    static double held;
    held = real;
    in[0] = list_at(QX_F64, 1, &held, (qx_quantization){0});
    set_output(0, QX_I32, 1);
    set_output(1, QX_I32, 1);
    return calling(QX_OP_QUANTIZE_MULTIPLIER, profile);
}

Test(quantize_multiplier, the_fraction_is_between_a_half_and_one)
{
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, 1), HALF, 1);
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, 0.1875), 0x60000000, -2);
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, -0.0), 0, 0);
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, -(0.5 + 0x1p-32)), -HALF - 1, 0);
}

Test(quantize_multiplier, only_a_positive_carry_moves_the_shift)
{
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, 1 - 0x1p-32), HALF, 1);
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, -(1 - 0x1p-32)), INT32_MIN, 0);
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, 0x1p-32 - 0x1p-64), HALF, -31);
}

Test(quantize_multiplier, tiny_ones_vanish_and_single_rounding_caps_huge_ones)
{
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, 0x1p-32), HALF, -31);
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, 0x1.8p-33), 0, 0);
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, 0x1p-1060), 0, 0);
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM, 0x1p40), HALF, 41);
    EXPECT_OUTPUTS(fix(QX_PROFILE_TFLM_SINGLE, -0x1p40), INT32_MAX, 30);
    expect_refused_everywhere(fix(QX_PROFILE_TFLM, INFINITY), QX_ERROR_SCALE);
}

static const qx_call *rescale(qx_profile profile, qx_type type, int64_t accumulator,
                              int32_t multiplier, int32_t shift)
{
    static int64_t held[3];
    const int64_t values[] = {accumulator, multiplier, shift};
    for (size_t i = 0; i < 3; i++) {
        in[i] = list_at(i == 0 ? type : QX_I32, 1, &held[i], (qx_quantization){0});
        qx_store_element(in[i].type, in[i].data, 0, values[i]);
    }
    set_output(0, QX_I32, 1);
    return calling(QX_OP_RESCALE, profile);
}

#define TWICE(...) rescale(QX_PROFILE_TFLM, QX_I32, __VA_ARGS__)
#define ONCE(...) rescale(QX_PROFILE_TFLM_SINGLE, QX_I32, __VA_ARGS__)
#define WIDE(...) rescale(QX_PROFILE_TFLM, QX_I64, __VA_ARGS__)

Test(rescale, double_rounding_goes_up_in_the_product_and_away_in_the_shift)
{
    EXPECT_OUTPUTS(TWICE(-3, HALF, 0), -1);
    EXPECT_OUTPUTS(TWICE(-6, HALF, -1), -2);
    EXPECT_OUTPUTS(ONCE(-6, HALF, -1), -1);
    EXPECT_OUTPUTS(TWICE(1, HALF, -1), 1);
    EXPECT_OUTPUTS(ONCE(1, HALF, -1), 0);
}

Test(rescale, it_saturates_and_never_wraps)
{
    EXPECT_OUTPUTS(TWICE(INT32_MIN, INT32_MIN, 0), INT32_MAX);
    EXPECT_OUTPUTS(TWICE(-1, HALF, 1000), -HALF);
    EXPECT_OUTPUTS(TWICE(INT32_MIN, INT32_MAX, -31), -1);
    EXPECT_OUTPUTS(ONCE(5, HALF, 30), INT32_MAX);
    EXPECT_OUTPUTS(ONCE(INT32_MIN, INT32_MIN, -31), 1);
}

Test(rescale, wide_accumulators_keep_15_bits_of_the_multiplier)
{
    EXPECT_OUTPUTS(WIDE(1 << 20, HALF + 0x7fff, 0), 1 << 19);
    EXPECT_OUTPUTS(WIDE(1 << 20, HALF + 0x8000, 0), (1 << 19) + 32);
    EXPECT_OUTPUTS(WIDE(1 << 15, INT32_MAX, 0), 32767);
    EXPECT_OUTPUTS(WIDE(INT64_MIN, HALF, -31), -(1 << 15));
}

Test(rescale, pairs_out_of_range_are_refused)
{
    expect_refused_everywhere(TWICE(1, HALF, -32), QX_ERROR_SCALE);
    expect_refused_everywhere(ONCE(1, HALF, 31), QX_ERROR_SCALE);
    expect_refused_everywhere(WIDE(1, HALF, 8), QX_ERROR_SCALE);
    expect_refused_everywhere(WIDE(1, -HALF, 0), QX_ERROR_SCALE);
}

static const qx_call *range(qx_activation activation, qx_type type, qx_quantization quantization)
{
    attrs.activation = activation;
    in[0] = list_at(type, 1, NULL, quantization);
    set_output(0, type == QX_F32 ? QX_F32 : QX_I32, 2);
    return calling(QX_OP_ACTIVATION_RANGE, QX_PROFILE_TFLM);
}

Test(activation_range, bounds_round_away_and_stay_inside_the_type)
{
    EXPECT_OUTPUTS(range(QX_ACTIVATION_NONE, QX_I16, PER_TENSOR(1, 0)), -32768, 32767);
    EXPECT_OUTPUTS(range(QX_ACTIVATION_RELU, QX_U8, PER_TENSOR(1e-30F, 9)), 9, 255);
    EXPECT_OUTPUTS(range(QX_ACTIVATION_RELU6, QX_I8, PER_TENSOR(4, -5)), -5, -3);
    EXPECT_OUTPUTS(range(QX_ACTIVATION_RELU_N1_TO_1, QX_I8, PER_TENSOR(2, 127)), 126, 127);
    EXPECT_OUTPUTS(range(QX_ACTIVATION_RELU, QX_F32, (qx_quantization){0}), 0,
                   qx_bits_of_f32(FLT_MAX));
    expect_refused_everywhere(range(QX_ACTIVATION_RELU_N1_TO_1, QX_I8, PER_TENSOR(0x1p-31F, 0)),
                              QX_ERROR_OVERFLOW);
    expect_refused_everywhere(range(QX_ACTIVATION_RESERVED, QX_I8, PER_TENSOR(1, 0)),
                              QX_ERROR_ATTRIBUTE);
}

Test(activation_range, plain_integers_end_where_their_type_does)
{
    int64_t min = 0;
    int64_t max = 0;
    cr_assert_eq(qx_activation_range_integer(QX_ACTIVATION_RELU, QX_I64, &min, &max), QX_OK);
    cr_expect(min == 0 && max == INT64_MAX);
    cr_assert_eq(qx_activation_range_integer(QX_ACTIVATION_NONE, QX_I32, &min, &max), QX_OK);
    cr_expect(min == INT32_MIN && max == INT32_MAX);
    cr_assert_eq(qx_activation_range_integer(QX_ACTIVATION_RELU_N1_TO_1, QX_I16, &min, &max),
                 QX_OK);
    cr_expect(min == -1 && max == 1);
    cr_expect_eq(qx_activation_range_integer(QX_ACTIVATION_RELU, QX_F32, &min, &max),
                 QX_ERROR_TYPE);
}

// The scales of the input, filter, bias (0 for none) and output.
static const qx_call *conv(qx_op op, qx_type type, const float *scales)
{
    for (size_t i = 0; i < 4; i++) {
        const qx_type own = i != 2 ? type : scales[i] != 0 ? QX_I32 : QX_ABSENT;
        in[i] = list_at(own, 1, NULL, (qx_quantization){.count = 1, .scales = &scales[i]});
    }
    attrs.channels = 1;
    set_output(0, op == QX_OP_CONV_MULTIPLIER ? QX_F64 : QX_I32, 1);
    set_output(1, QX_I32, 1);
    set_output(2, QX_I32, 2);
    return calling(op, QX_PROFILE_TFLM);
}

// (1 + 2^-13)^2 is 1 + 2^-12 + 2^-26, and f32 drops the last term.
Test(conv, only_the_per_tensor_multiplier_rounds_the_product_to_f32)
{
    const float scales[] = {1 + 0x1p-13F, 1 + 0x1p-13F, 0, 4};
    EXPECT_OUTPUTS(conv(QX_OP_CONV_MULTIPLIER, QX_U8, scales), (int64_t)qx_bits_of_f64(0x1.001p-2));
    EXPECT_OUTPUTS(conv(QX_OP_CONV_PARAMS, QX_U8, scales), HALF + (1 << 18) + 16, -1, 0, 255);

    int32_t multiplier = 0;
    int32_t right_shift = 0;
    const qx_conv_tensors tensors = {&in[0], &in[1], NULL, &in[3]};
    cr_assert_eq(qx_conv_legacy_params(QX_PROFILE_TFLM, &tensors, &multiplier, &right_shift),
                 QX_OK);
    cr_expect_eq(multiplier, HALF + (1 << 18));
    cr_expect_eq(right_shift, 1);
}

Test(conv, the_bias_scale_may_be_off_by_a_fiftieth_of_an_output_step)
{
    EXPECT_OUTPUTS(conv(QX_OP_CONV_MULTIPLIER, QX_I8, LIST(float, 5, 5, 26, 50)),
                   (int64_t)qx_bits_of_f64(0.5));
    expect_refused_everywhere(conv(QX_OP_CONV_MULTIPLIER, QX_I8, LIST(float, 5, 5, 23.99F, 50)),
                              QX_ERROR_BIAS_SCALE);
    expect_refused_everywhere(conv(QX_OP_CONV_PARAMS, QX_U8, LIST(float, 5, 5, 27, 50)),
                              QX_ERROR_BIAS_SCALE);
    EXPECT_OUTPUTS(conv(QX_OP_CONV_PARAMS, QX_I8, LIST(float, 5, 5, 27, 50)), HALF, 0, -128, 127);
    expect_refused_everywhere(
        conv(QX_OP_CONV_MULTIPLIER, QX_I8, LIST(float, 1e30F, 1e30F, 0, 1e30F)), QX_ERROR_SCALE);
}

Test(conv, hybrid_means_float_input_and_byte_weights)
{
    cr_expect(qx_is_hybrid(QX_F32, QX_I8) && qx_is_hybrid(QX_F32, QX_U8));
    cr_expect(!qx_is_hybrid(QX_I8, QX_I8) && !qx_is_hybrid(QX_F32, QX_F32));
}

static const qx_call *broadcast(qx_shape a, qx_shape b)
{
    in[0] = (qx_tensor){.type = QX_F32, .shape = a};
    in[1] = (qx_tensor){.type = QX_F32, .shape = b};
    set_output(0, QX_I32, a.rank > b.rank ? a.rank : b.rank);
    return calling(QX_OP_BROADCAST_SHAPE, QX_PROFILE_TFLM);
}

Test(shapes, a_one_gives_way_even_to_zero)
{
    EXPECT_OUTPUTS(broadcast((qx_shape){3, {2, 1, 5}}, (qx_shape){2, {3, 1}}), 2, 3, 5);
    EXPECT_OUTPUTS(broadcast((qx_shape){1, {1}}, (qx_shape){2, {4, 0}}), 4, 0);
    expect_refused_everywhere(broadcast((qx_shape){1, {0}}, (qx_shape){1, {2}}), QX_ERROR_SHAPE);
}

Test(shapes, counts_never_overflow)
{
    const size_t root = (size_t)1 << (sizeof(size_t) * 4);
    size_t count = 7;
    cr_expect_eq(qx_element_count(&(qx_shape){2, {root, root}}, &count), QX_ERROR_OVERFLOW);
    cr_expect_eq(qx_byte_count(QX_I64, &(qx_shape){2, {root, root / 8}}, &count),
                 QX_ERROR_OVERFLOW);
    cr_expect_eq(qx_element_count(&(qx_shape){9, {0}}, &count), QX_ERROR_SHAPE);
    cr_expect_eq(count, 7);
    cr_expect(qx_element_count(&(qx_shape){3, {root, root, 0}}, &count) == QX_OK && count == 0);
    cr_expect(qx_element_count(&(qx_shape){0}, &count) == QX_OK && count == 1);
    cr_expect(qx_byte_count(QX_I4, &(qx_shape){1, {5}}, &count) == QX_OK && count == 3);
}

Test(shapes, equal_means_the_same_rank_and_dimensions)
{
    cr_expect(qx_same_shape(&(qx_shape){2, {2, 3, 9}}, &(qx_shape){2, {2, 3}}));
    cr_expect(!qx_same_shape(&(qx_shape){2, {2, 3}}, &(qx_shape){2, {3, 2}}));
    cr_expect(!qx_same_shape(&(qx_shape){2, {6, 1}}, &(qx_shape){1, {6}}));
}

Test(shapes, layouts_come_from_an_axis_or_from_equal_blocks)
{
    qx_layout layout = {0};
    cr_assert_eq(qx_layout_of_axis(&(qx_shape){4, {2, 3, 5, 7}}, 1, &layout), QX_OK);
    cr_expect(layout.outer == 2 && layout.channels == 3 && layout.inner == 35);
    cr_assert_eq(qx_layout_of_blocks(12, 4, &layout), QX_OK);
    cr_expect(layout.outer == 1 && layout.channels == 4 && layout.inner == 3);
    cr_expect_eq(qx_layout_of_blocks(13, 4, &layout), QX_ERROR_SHAPE);
    cr_expect_eq(qx_layout_of_axis(&(qx_shape){1, {2}}, -1, &layout), QX_ERROR_AXIS);
}

Test(generic_call, it_runs_only_once_prepared_in_enough_memory)
{
    qx_context context;
    cr_assert_eq(qx_context_init(&context, NULL), QX_OK);
    _Alignas(QX_MEMORY_ALIGNMENT) char memory[256] = {0};
    qx_call asked = *TWICE(8, HALF, 0);
    asked.memory = memory;
    asked.memory_size = qx_call_memory_needed(&context, &asked) - 1;
    cr_expect_eq(qx_call_prepare(&context, &asked), QX_ERROR_MEMORY);
    asked.memory_size++;
    cr_expect_eq(qx_call_run(&context, &asked), QX_ERROR_ARGUMENT);
    cr_assert_eq(qx_call_prepare(&context, &asked), QX_OK);
    cr_assert_eq(qx_call_run(&context, &asked), QX_OK);
    cr_expect_eq(qx_load_element(QX_I32, room[0], 0), 4);

    in[1].type = QX_I8;
    cr_expect_eq(qx_call_prepare(&context, &asked), QX_ERROR_TYPE);
    cr_expect_eq(qx_call_run(&context, &asked), QX_ERROR_ARGUMENT);
    cr_expect_eq(qx_call_prepare(&context, NULL), QX_ERROR_ARGUMENT);
}
