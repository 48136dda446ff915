// The suites catch every catalogued mistake.
#include <criterion/criterion.h>

#include "case_features.h"
#include "core/names.h"
#include "vectors/generate.h"

#define MOST_MISTAKES 256

// Where a mistake has to be caught: each operation of tflm, the same among the cases that bind a
// port with only i8, and each profile.
enum {
    IN_TFLM = 0,
    IN_I8 = IN_TFLM + QX_OP_COUNT,
    IN_PROFILE = IN_I8 + QX_OP_COUNT,
    PLACES = IN_PROFILE + QX_PROFILE_COUNT
};

typedef struct hunt {
    bool caught[MOST_MISTAKES][PLACES];
} hunt;

static bool catches(const vector_case *vector, const ref_mistake *mistake)
{
    arena memory = {0};
    candidate *port = candidate_of_mistake(mistake);
    const answer given = port->ask(port, vector, &memory);
    const bool caught = judge(vector, &given).outcome == VERDICT_MISMATCH;
    port->close(port);
    arena_clear(&memory);
    return caught;
}

static bool try_where_uncaught(void *user, const vector_case *vector)
{
    const qx_call *call = &vector->call;
    const size_t profile = IN_PROFILE + call->profile;
    const bool tflm = call->profile == QX_PROFILE_TFLM;
    const size_t op = tflm ? IN_TFLM + call->op : profile;
    const size_t i8 = tflm && binds_every_port(vector) && is_plain_i8(call) ? IN_I8 + call->op : op;
    for (size_t i = 0; ref_mistake_at(i) != NULL; i++) {
        cr_assert_lt(i, MOST_MISTAKES);
        bool *caught = ((hunt *)user)->caught[i];
        if (!(caught[op] && caught[i8]) && may_catch(vector, ref_mistake_at(i)) &&
            catches(vector, ref_mistake_at(i))) {
            caught[profile] = caught[op] = caught[i8] = true;
        }
    }
    return true;
}

// Operations of tflm in which no case shows the mistake.
static bool is_harmless(const ref_mistake *mistake, qx_op op)
{
    static const struct {
        const char *name;
        qx_op op;
    } harmless[] = {
        // The runtime has no i4 there.
        {"i4-nibbles-swapped", QX_OP_QUANTIZE},
        {"i4-nibbles-swapped", QX_OP_DEQUANTIZE},
        {"i4-unsigned", QX_OP_DEQUANTIZE},
        // Their multipliers are below 1.
        {"left-shift-ignored", QX_OP_ADD},
        {"left-shift-ignored", QX_OP_SUB},
        {"left-shift-after-multiply", QX_OP_ADD},
        {"left-shift-after-multiply", QX_OP_SUB},
        {"left-shift-wraps", QX_OP_ADD},
        {"left-shift-wraps", QX_OP_SUB},
        // They show below 0, which these clamp away or never reach.
        {"final-shift-ties-up", QX_OP_RELU},
        {"high-multiply-ties-away", QX_OP_RELU},
        {"high-multiply-nudged-and-shifted", QX_OP_RELU},
        {"final-shift-ties-up", QX_OP_RELU6},
        {"high-multiply-ties-away", QX_OP_RELU6},
        {"high-multiply-nudged-and-shifted", QX_OP_RELU6},
        {"final-shift-ties-up", QX_OP_ABS},
        {"high-multiply-ties-away", QX_OP_ABS},
        {"high-multiply-nudged-and-shifted", QX_OP_ABS},
        {"final-shift-ties-up", QX_OP_RSQRT},
        {"high-multiply-ties-away", QX_OP_RSQRT},
        {"high-multiply-nudged-and-shifted", QX_OP_RSQRT},
        // A quotient that is shifted left is beyond every code with or without that.
        {"left-shift-ignored", QX_OP_DIV},
        {"left-shift-after-multiply", QX_OP_DIV},
        // In tflm that is the definition.
        {"multiplier-in-f32", QX_OP_DIV},
        {"multiplier-in-f32", QX_OP_LEAKY_RELU},
        {"multiplier-in-f32", QX_OP_RELU},
        {"multiplier-in-f32", QX_OP_RELU6},
        {"multiplier-in-f32", QX_OP_RELU_N1_TO_1},
        {"multiplier-in-f32", QX_OP_ABS},
        // Its result fits 16 bits, even with the zero point.
        {"wraps-in-16-bits", QX_OP_HARD_SWISH},
    };
    for (size_t i = 0; i < QX_COUNT_OF(harmless); i++) {
        if (harmless[i].op == op && strcmp(harmless[i].name, mistake->name) == 0) {
            return true;
        }
    }
    return false;
}

static void expect_caught_wherever_made(const hunt *run, bool in_each_operation)
{
    const ref_mistake *mistake = NULL;
    for (size_t i = 0; (mistake = ref_mistake_at(i)) != NULL; i++) {
        bool anywhere = false;
        for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
            anywhere |= run->caught[i][IN_PROFILE + profile];
        }
        cr_expect(anywhere, "%s survives", mistake->name);
        for (qx_op op = 0; in_each_operation && op < QX_OP_COUNT; op++) {
            const bool shows =
                ref_mistake_applies(mistake, op, QX_PROFILE_TFLM) && !is_harmless(mistake, op);
            cr_expect_eq(run->caught[i][IN_TFLM + op], shows, "%s in %s", mistake->name,
                         qx_op_name(op));
        }
    }
}

Test(power, the_smoke_suite_catches_every_mistake_in_each_operation_and_wherever_standard_does)
{
    static hunt smoke;
    static hunt both;
    gen_cases(&(gen_request){.suite = GEN_SMOKE, .seed = GEN_DEFAULT_SEED}, try_where_uncaught,
              &smoke);
    expect_caught_wherever_made(&smoke, true);
    both = smoke;
    gen_cases(&(gen_request){.seed = GEN_DEFAULT_SEED}, try_where_uncaught, &both);
    for (size_t i = 0; ref_mistake_at(i) != NULL; i++) {
        cr_expect_arr_eq(smoke.caught[i], both.caught[i], sizeof smoke.caught[i],
                         "%s: run scripts/renew_golden.py", ref_mistake_at(i)->name);
    }
}

Test(power, the_standard_suite_catches_every_mistake_with_another_seed_too)
{
    static hunt run;
    gen_cases(&(gen_request){.seed = 2}, try_where_uncaught, &run);
    expect_caught_wherever_made(&run, false);
}

typedef struct variety {
    uint32_t parted[QX_OP_COUNT][QX_PROFILE_COUNT]; // QX_BIT of each other profile
    uint32_t features[QX_OP_COUNT];
} variety;

static bool note_variety(void *user, const vector_case *vector)
{
    variety *seen = user;
    const qx_call *call = &vector->call;
    uint32_t *parted = &seen->parted[call->op][call->profile];
    for (qx_profile other = 0; other < QX_PROFILE_COUNT; other++) {
        *parted |= (*parted & QX_BIT(other)) == 0 && parts_from(vector, other) ? QX_BIT(other) : 0;
    }
    seen->features[call->op] |= fits_smoke(call) ? features_of(vector) : 0;
    return true;
}

Test(power, the_smoke_suite_parts_the_profiles_and_has_the_features_that_standard_does)
{
    variety smoke = {0};
    gen_cases(&(gen_request){.suite = GEN_SMOKE, .seed = GEN_DEFAULT_SEED}, note_variety, &smoke);
    variety both = smoke;
    gen_cases(&(gen_request){.seed = GEN_DEFAULT_SEED}, note_variety, &both);
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        cr_expect_arr_eq(smoke.parted[op], both.parted[op], sizeof smoke.parted[op], "%s",
                         qx_op_name(op));
        cr_expect_eq(smoke.features[op], both.features[op], "%s", qx_op_name(op));
    }
}

Test(power, there_are_at_least_50_mistakes)
{
    cr_assert_not_null(ref_mistake_at(49));
}

Test(power, every_mistake_has_its_own_name_a_cause_and_a_fix)
{
    for (size_t i = 0; ref_mistake_at(i) != NULL; i++) {
        const ref_mistake *mistake = ref_mistake_at(i);
        cr_expect_eq(ref_mistake_named(mistake->name), mistake);
        cr_expect(strncmp(mistake->cause, "The port", 8) == 0 && strchr(mistake->fix, '.') != NULL,
                  "%s", mistake->name);
    }
}
