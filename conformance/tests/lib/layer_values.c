// Layers against values worked out from the layers page, on the reference and every back end.
#include <criterion/criterion.h>
#include <math.h>

#include "calls.h"
#include "ref/ref.h"
#include "vectors/generate.h"

static _Alignas(8) uint8_t room[256];
static qx_tensor in[3];
static qx_tensor out;
static qx_attrs attrs = QX_ATTRS_INIT;
static qx_call call;

#define SHAPE(...) ((qx_shape){LENGTH(size_t, __VA_ARGS__), {__VA_ARGS__}})
#define I8(...) VALUES(QX_I8, int8_t, __VA_ARGS__)

static qx_tensor as(qx_tensor values, qx_shape shape, qx_quantization quantization)
{
    return (qx_tensor){values.type, shape, quantization, values.data};
}

static const qx_call *layer(qx_op op, qx_profile profile, size_t inputs, qx_type type,
                            qx_shape shape, qx_quantization quantization)
{
    out = (qx_tensor){type, shape, quantization, room};
    call = call_of(op, profile, &attrs, inputs, in, 1, &out);
    return &call;
}

// The accumulators are 3 - 2 = 1 and -8 + 2 = -6, and the multiplier is a quarter.
#define TWO_OUTPUTS()                                                                              \
    in[0] = as(I8(11, 12), SHAPE(1, 2), PER_TENSOR(0.5F, 10));                                     \
    in[1] = as(I8(1, 1, -2, -3), SHAPE(2, 2), PER_TENSOR(0.5F, 0));                                \
    in[2] = as(VALUES(QX_I32, int32_t, -2, 2), SHAPE(2), PER_TENSOR(0.25F, 0))
#define CONNECTED(profile, type)                                                                   \
    layer(QX_OP_FULLY_CONNECTED, QX_PROFILE_##profile, 3, type, SHAPE(1, 2),                       \
          PER_TENSOR(1, (type) == QX_I8))

Test(weighted, each_profile_rounds_the_same_accumulators_its_own_way)
{
    TWO_OUTPUTS();
    EXPECT_OUTPUTS(CONNECTED(TFLM, QX_I32), 1, -6);
    EXPECT_OUTPUTS(CONNECTED(TFLM, QX_I8), 2, -1);
    EXPECT_OUTPUTS(CONNECTED(TFLM_SINGLE, QX_I8), 1, 0);
    EXPECT_OUTPUTS(CONNECTED(XNNPACK, QX_I8), 1, -1);
    cr_assert_eq(compute_on("ref", CONNECTED(EXACT, QX_I8)), QX_OK);
    cr_expect_arr_eq(room, (LIST(int8_t, 1, -1)), 2);
}

Test(weighted, a_32_bit_accumulator_wraps)
{
    TWO_OUTPUTS();
    in[2] = VALUES(QX_I32, int32_t, INT32_MAX, INT32_MIN);
    EXPECT_OUTPUTS(CONNECTED(TFLM, QX_I32), INT32_MIN + 2, INT32_MAX - 7);
}

static void expect_blamed(const qx_call *asked, qx_status status, const char *subject)
{
    expect_refused_everywhere(asked, status);
    qx_reason reason = {0};
    qx_call asking = *asked;
    asking.reason = &reason;
    (void)compute_on("lib", &asking);
    cr_expect_str_eq(reason.subject, subject);
}

Test(weighted, a_refusal_names_the_tensor)
{
    TWO_OUTPUTS();
    in[2].quantization = PER_TENSOR(0.5F, 0);
    expect_blamed(CONNECTED(TFLM, QX_I8), QX_ERROR_BIAS_SCALE, "bias");
    in[2].shape = SHAPE(1);
    expect_blamed(CONNECTED(TFLM, QX_I8), QX_ERROR_SHAPE, "bias");
    in[2].type = QX_ABSENT;
    in[1].quantization = PER_TENSOR(0.5F, 128);
    expect_blamed(CONNECTED(TFLM, QX_I8), QX_ERROR_ZERO_POINT, "filter");
    in[1].quantization = PER_TENSOR(0.5F, 1);
    expect_blamed(CONNECTED(XNNPACK, QX_I8), QX_ERROR_ZERO_POINT, "filter");
    in[1].quantization = PER_TENSOR(256, 0);
    in[0] = as(VALUES(QX_I16, int16_t, 1, 2), SHAPE(1, 2), PER_TENSOR(0.5F, 0));
    expect_blamed(CONNECTED(TFLM, QX_I16), QX_ERROR_SCALE, "filter");
    in[0].shape = SHAPE(1, 1);
    expect_blamed(CONNECTED(TFLM, QX_I16), QX_ERROR_SHAPE, "input");
}

// The row is 1, 2, 3, 4 after its zero point.
Test(weighted, padding_counts_as_the_zero_point_and_the_odd_position_goes_behind)
{
    in[0] = as(I8(6, 7, 8, 9), SHAPE(1, 1, 4, 1), PER_TENSOR(1, 5));
    in[1] = as(I8(1, 10), SHAPE(1, 1, 2, 1), PER_TENSOR(1, 0));
    EXPECT_OUTPUTS(
        layer(QX_OP_CONV2D, QX_PROFILE_TFLM, 2, QX_I8, SHAPE(1, 1, 4, 1), PER_TENSOR(1, 0)), 21, 32,
        43, 4);
    attrs.dilation[1] = 2;
    EXPECT_OUTPUTS(&call, 20, 31, 42, 3);
}

Test(weighted, neighbouring_depthwise_outputs_share_an_input_channel)
{
    in[0] = as(I8(1, 10), SHAPE(1, 1, 1, 2), PER_TENSOR(1, 0));
    in[1] = as(I8(1, 2, 3, 4), SHAPE(1, 1, 1, 4), PER_TENSOR(1, 0));
    EXPECT_OUTPUTS(layer(QX_OP_DEPTHWISE_CONV2D, QX_PROFILE_TFLM, 2, QX_I8, SHAPE(1, 1, 1, 4),
                         PER_TENSOR(1, 0)),
                   1, 2, 30, 40);
}

// The row's codes are 127 and -1 (a tie), in steps of 2.
Test(weighted, a_hybrid_layer_quantizes_each_row_by_its_largest_magnitude)
{
    in[0] = as(VALUES(QX_F32, float, 254, -1), SHAPE(1, 2), (qx_quantization){0});
    in[1] = as(I8(1, 7), SHAPE(1, 2), PER_TENSOR(0.25F, 0));
    in[2] = VALUES(QX_F32, float, 0.5F);
    EXPECT_OUTPUTS(
        layer(QX_OP_FULLY_CONNECTED, QX_PROFILE_TFLM, 3, QX_F32, SHAPE(1, 1), (qx_quantization){0}),
        qx_bits_of_f32(60.5F));
}

Test(binary, operands_broadcast_and_ties_go_away_from_zero)
{
    in[0] = as(I8(1, -3), SHAPE(2, 1), PER_TENSOR(1, 0));
    in[1] = as(I8(2, 3), SHAPE(2), PER_TENSOR(0.5F, 1));
    EXPECT_OUTPUTS(layer(QX_OP_ADD, QX_PROFILE_TFLM, 2, QX_I8, SHAPE(2, 2), PER_TENSOR(1, 0)), 2, 2,
                   -3, -2);
    EXPECT_OUTPUTS(layer(QX_OP_SUB, QX_PROFILE_TFLM, 2, QX_I8, SHAPE(2, 2), PER_TENSOR(1, 0)), 1, 0,
                   -4, -4);
    // A multiplier of one half needs no right shift, so only the product's rounding, up, is left.
    EXPECT_OUTPUTS(layer(QX_OP_MUL, QX_PROFILE_TFLM, 2, QX_I8, SHAPE(2, 2), PER_TENSOR(1, 0)), 1, 1,
                   -1, -3);
    expect_blamed(layer(QX_OP_ADD, QX_PROFILE_TFLM, 2, QX_I8, SHAPE(2, 2), PER_TENSOR(0x1p-19F, 0)),
                  QX_ERROR_SCALE, "output");
}

Test(pooling, padding_is_left_out_and_raw_codes_round_away_from_zero)
{
    in[0] = as(I8(-1, -2, 9), SHAPE(1, 1, 3, 1), PER_TENSOR(1, -100));
    attrs.window[0] = 1;
    attrs.window[1] = 2;
    EXPECT_OUTPUTS(layer(QX_OP_AVERAGE_POOL2D, QX_PROFILE_TFLM, 1, QX_I8, SHAPE(1, 1, 3, 1),
                         PER_TENSOR(1, -100)),
                   -2, 4, 9);
    EXPECT_OUTPUTS(
        layer(QX_OP_MAX_POOL2D, QX_PROFILE_TFLM, 1, QX_I8, SHAPE(1, 1, 3, 1), PER_TENSOR(1, -100)),
        -1, 9, 9);
}

Test(mean, it_rescales_the_sum_by_a_multiplier_that_holds_the_division)
{
    in[0] = as(I8(1, 2, 3, 11, 20, 31), SHAPE(2, 3), PER_TENSOR(1, 1));
    attrs.axes = (qx_list){1, {-2}};
    EXPECT_OUTPUTS(layer(QX_OP_MEAN, QX_PROFILE_TFLM, 1, QX_I8, SHAPE(3), PER_TENSOR(0.5F, 2)), 12,
                   22, 34);
}

// 256 / (1 + e^-1) is 187.15, and 128 tanh 1 is 97.48.
Test(curves, they_give_the_functions_values)
{
    in[0] = as(I8(0, 16, -16, 127), SHAPE(2, 2), PER_TENSOR(0.0625F, 0));
    EXPECT_OUTPUTS(
        layer(QX_OP_LOGISTIC, QX_PROFILE_TFLM, 1, QX_I8, SHAPE(2, 2), PER_TENSOR(0x1p-8F, -128)), 0,
        59, -59, 127);
    EXPECT_OUTPUTS(
        layer(QX_OP_TANH, QX_PROFILE_TFLM, 1, QX_I8, SHAPE(2, 2), PER_TENSOR(0x1p-7F, 0)), 0, 97,
        -97, 127);
    EXPECT_OUTPUTS(
        layer(QX_OP_SOFTMAX, QX_PROFILE_TFLM, 1, QX_I8, SHAPE(2, 2), PER_TENSOR(0x1p-8F, -128)),
        -59, 59, -128, 127);
}

Test(moves, codes_go_where_the_attributes_say)
{
    in[0] = as(I8(1, 2, 3, 4), SHAPE(2, 2), PER_TENSOR(1, 7));
    in[1] = as(I8(5, 6), SHAPE(2, 1), PER_TENSOR(1, 7));
    attrs.paddings = (qx_list){4, {0, 0, 1, 0}};
    attrs.perm = (qx_list){2, {1, 0}};
    attrs.has_axis = true;
    attrs.axis = -1;
    EXPECT_OUTPUTS(layer(QX_OP_PAD, QX_PROFILE_TFLM, 1, QX_I8, SHAPE(2, 3), PER_TENSOR(1, 7)), 7, 1,
                   2, 7, 3, 4);
    EXPECT_OUTPUTS(layer(QX_OP_TRANSPOSE, QX_PROFILE_TFLM, 1, QX_I8, SHAPE(2, 2), PER_TENSOR(1, 7)),
                   1, 3, 2, 4);
    EXPECT_OUTPUTS(layer(QX_OP_RESHAPE, QX_PROFILE_TFLM, 1, QX_I8, SHAPE(4), PER_TENSOR(1, 7)), 1,
                   2, 3, 4);
    EXPECT_OUTPUTS(
        layer(QX_OP_CONCATENATION, QX_PROFILE_TFLM, 2, QX_I8, SHAPE(2, 3), PER_TENSOR(1, 7)), 1, 2,
        5, 3, 4, 6);
}

static bool check_plain_loops(void *user, const vector_case *vector)
{
    if (vector->error != QX_OK) {
        return true;
    }
    arena memory = {0};
    const size_t bytes =
        qx_bytes_of(vector->call.outputs->type, qx_elements_of(vector->call.outputs));
    qx_tensor output = vector->call.outputs[0];
    output.data = arena_take(&memory, bytes, 1);
    qx_call again = vector->call;
    again.outputs = &output;
    cr_assert_eq(ref_compute(&again, &(ref_run){.plain_loops = true}), QX_OK);
    cr_expect_eq(memcmp(output.data, vector->call.outputs->data, bytes), 0, "%s", vector->id);
    ++*(size_t *)user;
    arena_clear(&memory);
    return true;
}

Test(reference, the_matrix_product_equals_plain_loops)
{
    size_t compared = 0;
    gen_request request = {.seed = 7, .ops = qx_op_set_of(QX_OP_FULLY_CONNECTED)};
    qx_op_set_add(&request.ops, QX_OP_CONV2D);
    gen_cases(&request, check_plain_loops, &compared);
    cr_expect_gt(compared, 300);
}

static bool check_in_place(void *user, const vector_case *vector)
{
    const qx_call *given = &vector->call;
    if (vector->error != QX_OK || !qx_op_reads_data(given->op, 0)) {
        return true;
    }
    arena memory = {0};
    qx_tensor *inputs = arena_take(&memory, given->input_count, sizeof *inputs);
    qx_tensor *outputs = arena_take(&memory, given->output_count, sizeof *outputs);
    memcpy(inputs, given->inputs, given->input_count * sizeof *inputs);
    const size_t read = qx_bytes_of(inputs->type, qx_elements_of(inputs));
    for (size_t k = 0; k < given->output_count; k++) {
        outputs[k] = given->outputs[k];
        outputs[k].data = arena_take(&memory, read + qx_elements_of(&outputs[k]) + 1, 8);
    }
    if (read != 0) {
        inputs->data = memcpy(outputs[given->output_count - 1].data, inputs->data, read);
    }
    qx_call again = *given;
    again.inputs = inputs;
    again.outputs = outputs;
    cr_assert_eq(ref_compute(&again, &(ref_run){0}), QX_OK, "%s", vector->id);
    for (size_t k = 0; k < given->output_count; k++) {
        const size_t bytes = qx_bytes_of(outputs[k].type, qx_elements_of(&outputs[k]));
        cr_expect(bytes == 0 || memcmp(outputs[k].data, given->outputs[k].data, bytes) == 0, "%s",
                  vector->id);
    }
    ++*(size_t *)user;
    arena_clear(&memory);
    return true;
}

Test(reference, an_output_may_have_the_memory_of_an_input)
{
    size_t compared = 0;
    gen_cases(&(gen_request){.suite = GEN_SMOKE, .seed = GEN_DEFAULT_SEED}, check_in_place,
              &compared);
    cr_expect_gt(compared, 100);
}
