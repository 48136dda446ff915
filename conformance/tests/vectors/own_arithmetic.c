// The steps of a user's own arithmetic, and the cases that aim at them.
#include <criterion/criterion.h>
#include <math.h>

#include "../../../vectors/generate/own_edges.h"
#include "base/capture.h"
#include "ref/ref.h"
#include "vectors/profile_file.h"

static ref_arithmetic whole(ref_arithmetic own)
{
    return ref_completed(&own, qx_method_of(QX_OP_RESCALE, QX_PROFILE_TFLM), false);
}

static int32_t rescaled(ref_arithmetic own, int64_t accumulator, ref_pair pair, int32_t zero_point)
{
    own = whole(own);
    return ref_own_rescale(&own, accumulator, ref_own_factor(&own, pair), zero_point);
}

Test(own_arithmetic, each_rule_rounds_as_the_manual_says)
{
    static const int quarters[] = {-10, -6, -5, 5, 6, 10};
    static const int wanted[][6] = {
        [REF_FLOOR] = {-3, -2, -2, 1, 1, 2},       [REF_CEILING] = {-2, -1, -1, 2, 2, 3},
        [REF_TOWARD_ZERO] = {-2, -1, -1, 1, 1, 2}, [REF_AWAY_FROM_ZERO] = {-3, -2, -2, 2, 2, 3},
        [REF_TIES_UP] = {-2, -1, -1, 1, 2, 3},     [REF_TIES_DOWN] = {-3, -2, -1, 1, 1, 2},
        [REF_TIES_AWAY] = {-3, -2, -1, 1, 2, 3},   [REF_TIES_TOWARD_ZERO] = {-2, -1, -1, 1, 1, 2},
        [REF_TIES_EVEN] = {-2, -2, -1, 1, 2, 2},   [REF_TIES_ODD] = {-3, -1, -1, 1, 1, 3},
        [REF_TO_ODD] = {-3, -1, -1, 1, 1, 3},
    };
    for (int rule = REF_FLOOR; rule <= REF_TO_ODD; rule++) {
        const ref_arithmetic own = {.rounding = (uint8_t)rule};
        for (size_t i = 0; i < QX_COUNT_OF(quarters); i++) {
            cr_expect_eq(ref_round_by((ref_rounding)rule, quarters[i] / 4.0, 0), wanted[rule][i]);
            cr_expect_eq(rescaled(own, quarters[i], (ref_pair){1 << 30, -1}, 0), wanted[rule][i]);
            // The same through a product of more than 64 bits.
            cr_expect_eq(
                rescaled(own, quarters[i] * (INT64_C(1) << 40), (ref_pair){1 << 30, -41}, 0),
                wanted[rule][i]);
        }
    }
}

Test(own_arithmetic, multipliers_take_their_form)
{
    static const struct {
        ref_arithmetic own;
        int32_t multiplier;
        ref_factor wanted;
    } rows[] = {
        {{REF_BITS, .multiplier_bits = 7}, 0x5a800000, {0x5b000000, -3}},
        {{REF_BITS, 7, .multiplier_rounding = REF_FLOOR}, 0x5aff0000, {0x5a000000, -3}},
        {{REF_BITS, .multiplier_bits = 7}, 0x7f800000, {0x40000000, -2}},
        {{REF_BITS, 7, .multiplier_carry = REF_CARRY_STAYS}, 0x7f800000, {0x80000000, -3}},
        {{REF_BITS, 7, .multiplier_carry = REF_CARRY_SATURATES}, 0x7f800000, {0x7f000000, -3}},
        {{.multiplier = REF_POWER_OF_TWO}, 0x5fffffff, {0x40000000, -3}},
        {{REF_POWER_OF_TWO, .multiplier_rounding = REF_NEAREST_EXPONENT},
         1518500250,
         {0x40000000, -2}},
        {{REF_FRACTION_BITS, .multiplier_bits = 6}, 0x5a000000, {0x60000000, -3}},
        {{.multiplier = REF_F32}, 0x400000c0, {0x40000100, -3}},
    };
    for (size_t i = 0; i < QX_COUNT_OF(rows); i++) {
        const ref_arithmetic own = whole(rows[i].own);
        const ref_factor got = ref_own_factor(&own, (ref_pair){rows[i].multiplier, -3});
        cr_expect(got.multiplier == rows[i].wanted.multiplier && got.shift == rows[i].wanted.shift,
                  "row %zu", i);
    }
}

Test(own_arithmetic, stating_nothing_completes_to_the_parents_rescale)
{
    gen_random random = gen_stream(1, "parents");
    const ref_steps *twice = ref_steps_of(QX_PROFILE_TFLM);
    const ref_arithmetic wide =
        ref_completed(&(ref_arithmetic){0}, qx_method_of(QX_OP_RESCALE, QX_PROFILE_TFLM), true);
    for (int i = 0; i < 100000; i++) {
        const int32_t sum = (int32_t)gen_any_size(&random, INT32_MIN, INT32_MAX);
        const int64_t long_sum = gen_any_size(&random, -(INT64_C(1) << 47), (INT64_C(1) << 47) - 1);
        ref_pair pair = {INT32_MAX - (int32_t)gen_any_size(&random, 0, INT32_MAX), 0};
        pair.shift = gen_int(&random, -31, 7);
        cr_assert_eq(rescaled((ref_arithmetic){0}, sum, pair, 0), twice->rescale(sum, pair));
        cr_assert_eq(rescaled((ref_arithmetic){.rounding = REF_TIES_UP}, sum, pair, 0),
                     ref_steps_of(QX_PROFILE_TFLM_SINGLE)->rescale(sum, pair));
        cr_assert_eq(ref_own_rescale(&wide, long_sum, ref_own_factor(&wide, pair), 0),
                     twice->rescale_wide(long_sum, pair));
    }
}

static ref_profile parsed(const char *entry)
{
    char text[1024];
    snprintf(text, sizeof text,
             "{\"format\":1,\"name\":\"t\",\"parent\":\"tflm\",\"arithmetic\":[{%s}]}", entry);
    ref_profile profile;
    problem trouble;
    cr_assert(profile_file_parse(text, strlen(text), &profile, &trouble), "%s", trouble.text);
    return profile;
}

Test(own_arithmetic, a_written_profile_reads_back)
{
    ref_profile first =
        parsed("\"operations\":\"rescaling\",\"rounding\":\"floor\"},{\"operations\":"
               "\"conv2d\",\"activation_bits\":16,\"bias\":\"first\"");
    ref_profile second;
    arena memory = {0};
    capture words;
    profile_file_write(capture_start(&words), &first);
    const char *text = capture_end(&words, &memory);
    problem trouble;
    cr_assert(profile_file_parse(text, strlen(text), &second, &trouble), "%s", trouble.text);
    cr_expect_arr_eq(first.arithmetic, second.arithmetic, sizeof first.arithmetic);
    cr_expect_eq(second.arithmetic[QX_OP_CONV2D][REF_16_BIT].bias, REF_BIAS_FIRST);
    cr_expect_eq(second.arithmetic[QX_OP_CONV2D][REF_8_BIT].bias, 0);
    arena_clear(&memory);
}

static bool strike_parted(void *user, const vector_case *next)
{
    gen_neighbours *left = user;
    const bool binds = !case_rests_on_project_rule(next) && ref_width_of(&next->call) == REF_8_BIT;
    for (size_t i = left->count; binds && i-- > 0;) {
        if (gen_parts(&next->call, &left->own, &left->each[i])) {
            left->each[i] = left->each[--left->count];
        }
    }
    return left->count != 0;
}

// The neighbours that the file's own cases don't tell from it, each as the settings that differ.
static const char *untold(qx_op op, const char *settings, arena *memory)
{
    const ref_profile profile =
        parsed(arena_print(memory, "\"operations\":\"%s\",\"activation_bits\":8,%s",
                           qx_operation_of(op)->name, settings));
    const ref_arithmetic *own = &profile.arithmetic[op][REF_8_BIT];
    gen_neighbours left = gen_neighbours_of(own, op, QX_PROFILE_TFLM, REF_8_BIT);
    const gen_family_list list = gen_families_of(op, gen_operation_of(op), memory);
    ref_use_profile(&profile);
    (void)gen_own_cases(&list, &(gen_request){.seed = 1, .profiles = 1}, strike_parted, &left);
    ref_use_profile(NULL);
    const char *words = "";
    for (size_t k = 0; k < REF_SETTING_COUNT; k++) {
        const ref_setting *setting = &ref_settings[k];
        for (int value = 1; value <= setting->most; value++) {
            bool listed = false;
            for (size_t i = 0; i < left.count; i++) {
                listed = listed || ref_setting_value(&left.each[i], setting) == value;
            }
            const int now = ref_setting_value(own, setting);
            // The first name of a setting with a default is that default.
            if (listed && value != (now != 0 ? now : 1) &&
                (now != 0 || setting->values.count <= 4)) {
                words = setting->values.count != 0
                            ? arena_print(memory, "%s %s=%s", words, setting->key,
                                          setting->values.names[value - 1])
                        : now != 0 ? arena_print(memory, "%s %s=%d", words, setting->key, value)
                                   : words;
            }
        }
    }
    return words;
}

#define BITS(count, rule)                                                                          \
    "\"multiplier\":\"bits\",\"multiplier_bits\":" #count ",\"multiplier_rounding\":\"" rule "\","
#define SATURATING(bits) "\"accumulator_bits\":" #bits ",\"overflow\":\"saturate_each_step\""

// What stays untold is the same arithmetic: under one rounding a carry may stay, 31 bits have none,
// and a depthwise sum has one channel. Only an average's f32 reciprocal is truly missed.
Test(own_arithmetic, its_cases_tell_a_file_from_its_neighbours)
{
    static const struct {
        qx_op op;
        const char *settings;
        const char *untold;
    } rows[] = {
        {QX_OP_FULLY_CONNECTED, BITS(15, "ties_even") "\"rounding\":\"ties_even\"," SATURATING(24),
         " multiplier_carry=keep"},
        {QX_OP_CONV2D,
         BITS(8, "ties_even") "\"first_rounding\":\"ties_up\",\"rounding\":\"ties_"
                              "away\"," SATURATING(20),
         ""},
        {QX_OP_DEPTHWISE_CONV2D, "\"rounding\":\"ties_away\",\"bias\":\"first\"," SATURATING(20),
         " multiplier_from=scales multiplier_carry=saturate order=channel_height_width"},
        {QX_OP_REQUANTIZE, BITS(8, "ties_even") "\"rounding\":\"ties_even\"",
         " multiplier_carry=keep"},
        {QX_OP_ADD, BITS(15, "ties_even") "\"rounding\":\"ties_even\"", " multiplier_carry=keep"},
        {QX_OP_MUL, BITS(15, "ties_even") "\"rounding\":\"ties_even\"", " multiplier_carry=keep"},
        {QX_OP_MEAN, "\"rounding\":\"ties_even\"," SATURATING(16), " multiplier_carry=saturate"},
        {QX_OP_AVERAGE_POOL2D, "\"rounding\":\"ties_even\"," SATURATING(12), " multiplier=f32"},
        {QX_OP_QUANTIZE, "\"rounding\":\"ties_even\"", ""},
    };
    for (size_t i = 0; i < QX_COUNT_OF(rows); i++) {
        arena memory = {0};
        const char *words = untold(rows[i].op, rows[i].settings, &memory);
        cr_expect_str_eq(words, rows[i].untold, "row %zu:%s", i, words);
        arena_clear(&memory);
    }
}

static bool cases_tell(const gen_family_list *list, ref_arithmetic own, ref_arithmetic other)
{
    gen_neighbours left = {.own = own, .each = {other}, .count = 1};
    for (size_t k = 0; k < list->count && left.count != 0; k++) {
        (void)gen_family_cases(list, k, &(gen_request){.seed = 1, .profiles = 1}, strike_parted,
                               &left);
    }
    return left.count == 0;
}

// So an operation can't claim a shared step that its definition doesn't go through.
Test(own_arithmetic, no_operation_ignores_a_setting_that_it_takes)
{
    static const ref_arithmetic trials[] = {
        {.rounding = REF_FLOOR},
        {REF_BITS, .multiplier_bits = 2},
        {.accumulator_bits = 8, .overflow = REF_WRAPS},
        {.bias = REF_BIAS_AFTER_RESCALE},
        {.output_zero_point = REF_BEFORE_ROUNDING},
    };
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        arena memory = {0};
        const gen_family_list list = gen_families_of(op, gen_operation_of(op), &memory);
        for (size_t i = 0; i < QX_COUNT_OF(trials); i++) {
            if (ref_check_arithmetic(&trials[i], op, QX_PROFILE_TFLM).key != NULL) {
                continue;
            }
            ref_arithmetic own = trials[i];
            ref_arithmetic other = {0};
            if (own.output_zero_point != 0) {
                // The sums of a u8 relu6 are never negative, so only their parity can show it.
                own.rounding = other.rounding = op == QX_OP_RELU6 ? REF_TIES_EVEN : REF_TOWARD_ZERO;
            }
            cr_expect(cases_tell(&list, own, other), "%s, trial %zu", qx_operation_of(op)->name, i);
        }
        arena_clear(&memory);
    }
}
