// Fitting, on ports that compute a profile file.
#include <criterion/criterion.h>

#include "explain/fit.h"
#include "ref/ref.h"
#include "vectors/profile_file.h"

typedef struct chip {
    ref_profile profile;
    qx_types inputs;     // that it takes; 0 for all
    uint32_t labels;     // likewise
    bool ignores_labels; // it computes them all as its parent
    bool per_tensor_only;
    size_t most_bytes; // 0 for any call
    void (*spoil)(const qx_call *call);
} chip;

static qx_status run_chip(void *self, const qx_call *asked)
{
    const chip *made = self;
    qx_call call = *asked;
    call.profile = made->ignores_labels ? made->profile.parent : call.profile;
    if ((made->inputs != 0 && !qx_type_in(call.inputs[0].type, made->inputs)) ||
        (made->labels != 0 && (made->labels & QX_BIT(asked->profile)) == 0) ||
        (made->per_tensor_only && call.inputs[1].quantization.per_channel) ||
        (made->most_bytes != 0 && call_bytes(&call) > made->most_bytes) ||
        qx_method_of_call(&call) == NULL) {
        return QX_UNSUPPORTED;
    }
    const qx_status status = ref_compute(&call, &(ref_run){.profile = &made->profile});
    if (status == QX_OK && made->spoil != NULL) {
        made->spoil(&call);
    }
    return status == QX_ERROR_TYPE || status == QX_ERROR_ATTRIBUTE ? QX_UNSUPPORTED : status;
}

static arena memory;

static void clear_memory(void)
{
    arena_clear(&memory);
}

TestSuite(fit, .fini = clear_memory);

static const port_fit *fit_chip(chip *made, qx_op op, gen_suite suite)
{
    const qx_port port = {sizeof port, QX_PORT_ABI_VERSION, "chip", made, .run = run_chip};
    candidate *tested = candidate_of_port(&port);
    const gen_request request = {suite, GEN_DEFAULT_SEED, .ops = qx_op_set_of(op)};
    progress meter = progress_on(stderr);
    const identity *known = identify(tested, request, &meter, &memory);
    const port_fit *fit = fit_port(tested, known, request, true, &meter, &memory);
    tested->close(tested);
    return fit;
}

static chip chip_of(qx_op op, ref_arithmetic own)
{
    chip made = {.labels = QX_BIT(QX_PROFILE_TFLM)};
    made.profile.arithmetic[op][REF_8_BIT] = made.profile.arithmetic[op][REF_16_BIT] = own;
    return made;
}

static const char *text_of(const ref_profile *profile)
{
    char *text = arena_take(&memory, 4096, 1);
    FILE *stream = fmemopen(text, 4095, "w");
    profile_file_write(stream, profile);
    fclose(stream);
    return text;
}

static void expect_found(chip *made, qx_op op)
{
    const port_fit *fit = fit_chip(made, op, GEN_SMOKE);
    cr_assert_eq(fit->failed, 0, "%s", text_of(&made->profile));
    cr_assert_str_eq(text_of(&fit->profile), text_of(&made->profile));
}

static const ref_arithmetic narrow = {REF_BITS,
                                      15,
                                      REF_FLOOR,
                                      .rounding = REF_TIES_EVEN,
                                      .accumulator_bits = 24,
                                      .overflow = REF_SATURATES_EACH_STEP,
                                      .bias = REF_BIAS_FIRST};

Test(fit, each_kind_of_setting_comes_back_as_it_was_stated)
{
    const ref_arithmetic kinds[] = {
        narrow,
        {REF_POWER_OF_TWO, 0, REF_NEAREST_EXPONENT, .rounding = REF_FLOOR},
        {REF_FRACTION_BITS, 16, .rounding = REF_TIES_UP},
        {REF_F32, .multiplier_from = REF_FROM_SCALES, .rounding = REF_TIES_EVEN},
        {REF_BITS, 8, .multiplier_carry = REF_CARRY_SATURATES},
        {REF_BITS, 24, REF_FLOOR, .first_rounding = REF_FLOOR, .rounding = REF_TIES_UP},
        {.rounding = REF_TOWARD_ZERO, .output_zero_point = REF_BEFORE_ROUNDING},
        {.rounding = REF_TIES_UP, .bias = REF_BIAS_AFTER_RESCALE},
        {.accumulator_bits = 32, .overflow = REF_SATURATES_AT_END},
        {.accumulator_bits = 20,
         .overflow = REF_SATURATES_EACH_STEP,
         .order = REF_CHANNEL_HEIGHT_WIDTH,
         .input_zero_point = REF_IN_BIAS},
    };
    for (size_t i = 0; i < QX_COUNT_OF(kinds); i++) {
        chip made = chip_of(QX_OP_CONV2D, kinds[i]);
        made.inputs = QX_ONLY(QX_I8);
        expect_found(&made, QX_OP_CONV2D);
    }
}

Test(fit, a_port_may_take_only_small_calls_or_one_scale_or_u8)
{
    chip small = chip_of(QX_OP_DEPTHWISE_CONV2D, narrow);
    small.most_bytes = 12000;
    expect_found(&small, QX_OP_DEPTHWISE_CONV2D);
    chip plain = chip_of(QX_OP_FULLY_CONNECTED, narrow);
    plain.per_tensor_only = true;
    expect_found(&plain, QX_OP_FULLY_CONNECTED);
    plain.inputs = QX_ONLY(QX_U8);
    expect_found(&plain, QX_OP_FULLY_CONNECTED);
}

Test(fit, the_two_widths_of_activations_may_differ)
{
    chip made = chip_of(QX_OP_FULLY_CONNECTED, narrow);
    made.profile.arithmetic[QX_OP_FULLY_CONNECTED][REF_16_BIT] = (ref_arithmetic){0};
    expect_found(&made, QX_OP_FULLY_CONNECTED);
}

Test(fit, a_stock_profile_is_only_a_parent_whatever_the_label)
{
    const qx_profile stock[] = {QX_PROFILE_TFLM, QX_PROFILE_TFLM_SINGLE, QX_PROFILE_TFLM_F64,
                                QX_PROFILE_XNNPACK};
    for (size_t i = 0; i < QX_COUNT_OF(stock); i++) {
        chip made = {.profile.parent = stock[i], .ignores_labels = true};
        expect_found(&made, QX_OP_FULLY_CONNECTED);
    }
}

Test(fit, the_parent_is_a_label_that_the_port_answers)
{
    chip made = {.profile.parent = QX_PROFILE_TFLM_SINGLE,
                 .ignores_labels = true,
                 .labels = QX_BIT(QX_PROFILE_TFLM)};
    const port_fit *fit = fit_chip(&made, QX_OP_MUL, GEN_SMOKE);
    const chip wanted = chip_of(QX_OP_MUL, (ref_arithmetic){.rounding = REF_TIES_UP});
    cr_assert_str_eq(text_of(&fit->profile), text_of(&wanted.profile));
}

static void spoil_later_images(const qx_call *call)
{
    const qx_tensor *output = &call->outputs[0];
    if (output->shape.dims[0] > 1 && qx_elements_of(output) != 0) {
        ((uint8_t *)output->data)[qx_tensor_bytes(output) - 1] ^= 1;
    }
}

Test(fit, a_bug_on_top_of_an_arithmetic_is_left_out_with_a_case_that_shows_it)
{
    chip made = chip_of(QX_OP_CONV2D, narrow);
    made.spoil = spoil_later_images;
    const port_fit *fit = fit_chip(&made, QX_OP_CONV2D, GEN_STANDARD);
    const op_fit *found = &fit->of[QX_OP_CONV2D];
    cr_assert_eq(found->outcome, FIT_FAILED);
    cr_assert_str_eq(text_of(&fit->profile), text_of(&(ref_profile){0}));
    cr_assert_arr_eq(&found->nearest, &narrow, sizeof narrow);
    cr_assert_gt(found->failing->vector.call.outputs[0].shape.dims[0], 1);
    cr_assert_eq(found->failing->judged.differing, 1);
}

static uint64_t draw(uint64_t *state, uint64_t count)
{
    *state = *state * UINT64_C(6364136223846793005) + 1442695040888963407U;
    return (*state >> 33) % count;
}

// Each setting is stated half of the time, with any of its values.
static ref_arithmetic draw_arithmetic(uint64_t *state, qx_op op, qx_profile parent)
{
    // Most draws with a multiplier are invalid, so whether to have one is drawn first.
    const bool wants_multiplier = ref_op_takes(op, ref_settings) && draw(state, 4) != 0;
    for (;;) {
        ref_arithmetic own = {0};
        for (const ref_setting *each = ref_settings; each < ref_settings + REF_SETTING_COUNT;
             each++) {
            if (ref_op_takes(op, each) && draw(state, 2) == 0) {
                ref_set_setting(
                    &own, each,
                    (uint8_t)(each->least + draw(state, each->most - each->least + 1U)));
            }
        }

        if (ref_check_arithmetic(&own, op, parent).key == NULL && !ref_states_nothing(&own) &&
            (own.multiplier != 0) == wants_multiplier) {
            return own;
        }
    }
}

typedef struct comparison {
    const ref_profile *fitted;
    size_t compared;
    const char *differing;
} comparison;

static bool compare(void *user, const vector_case *vector)
{
    comparison *so_far = user;
    if (vector->error != QX_OK || case_rests_on_project_rule(vector)) {
        return true;
    }
    arena scratch = {0};
    const vector_case again = case_of_call(&vector->call, &scratch);
    ref_run run = {.profile = so_far->fitted};
    cr_assert_eq(ref_compute(&again.call, &run), QX_OK);
    if (run.rule == NULL && memcmp(again.call.outputs[0].data, vector->call.outputs[0].data,
                                   qx_tensor_bytes(&again.call.outputs[0])) != 0) {
        so_far->differing = arena_print(&memory, "%s", vector->id);
    }
    so_far->compared++;
    arena_clear(&scratch);
    return true;
}

Test(fit, any_profile_file_comes_back_as_an_equivalent_one)
{
    static const qx_op ops[] = {QX_OP_CONV2D,
                                QX_OP_FULLY_CONNECTED,
                                QX_OP_DEPTHWISE_CONV2D,
                                QX_OP_REQUANTIZE,
                                QX_OP_ADD,
                                QX_OP_MUL,
                                QX_OP_MEAN,
                                QX_OP_AVERAGE_POOL2D,
                                QX_OP_QUANTIZE,
                                QX_OP_RESCALE};
    for (uint64_t seed = 0; seed < QX_COUNT_OF(ops); seed++) {
        uint64_t state = seed;
        const qx_op op = ops[seed % QX_COUNT_OF(ops)];
        const qx_profile parent = draw(&state, 3) == 0 ? QX_PROFILE_TFLM_SINGLE : QX_PROFILE_TFLM;
        chip made = chip_of(op, draw_arithmetic(&state, op, parent));
        made.profile.parent = parent;
        made.labels = QX_BIT(parent);
        const port_fit *fit = fit_chip(&made, op, GEN_SMOKE);
        comparison seen = {.fitted = &fit->profile};
        ref_use_profile(&made.profile);
        gen_cases(&(gen_request){GEN_SMOKE, 99, qx_op_set_of(op), made.labels}, compare, &seen);
        ref_use_profile(NULL);
        cr_assert_eq(fit->fitted, 1, "%s", text_of(&made.profile));
        cr_assert_gt(seen.compared, 0);
        cr_assert_null(seen.differing, "%s: %s came back as %s", seen.differing,
                       text_of(&made.profile), text_of(&fit->profile));
        arena_clear(&memory);
    }
}
