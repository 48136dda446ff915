// Experiments find the conditions of faults that no catalogue has, and state nothing false.
#include "command.h"
#include "core/layers.h"
#include "explain/diagnosis.h"
#include "ref/ref.h"
#include "vectors/generate.h"

enum {
    NO_BIAS_CRASHES = 1,    // from 11 channels on
    LATER_IMAGES = 2,       // are wrong
    DILATED_TAIL = 4,       // the last n mod 4 channels, with a dilation
    WIDE_SUM = 8,           // of a pool
    THREE_LEFT_OVER = 16,   // input channels
    WIDE_WINDOW_HANGS = 32, // from 3 taps on
    EVERYWHERE = 64,
    MANY_WEIGHTS = 128, // more than 600
    UNEVEN_END = 256,   // in the last column, if the stride doesn't divide the padded width
    OVERRUNS = 512,     // the output, with an odd number of channels
    I8_INPUT = 1 << 10,
    I8_OUTPUT = 1 << 11,
    AS_MANY_ROWS_AS_CHANNELS = 1 << 12,
    AS_WIDE_AS_DEEP = 1 << 13,   // an image, which no factor says
    LOWEST_CODE = 1 << 14,       // of the first input
    MANY_INPUTS_CRASH = 1 << 15, // from 7 on
    INVERTS_PERM = 1 << 16,
    BEHIND_A_ROW = 1 << 17,      // in the padding
    ONE_FIRST_ELEMENT = 1 << 18, // that is broadcast
};

typedef struct faulty_port {
    candidate base;
    unsigned faults;
    size_t asked;
} faulty_port;

static double traced_sum(const qx_call *call, size_t element)
{
    ref_trace trace = {.element = element};
    ref_compute(call, &(ref_run){.trace = &trace, .traced_only = true});
    return trace.steps[0].value;
}

// Each of these has a likelier condition beside it, which most calls bear out.
static bool is_spoiled_slyly(unsigned fault, const qx_call *call, size_t element)
{
    const qx_tensor *input = call->inputs;
    const qx_shape *shape = &call->outputs->shape;
    const size_t length = shape->rank != 0 ? shape->dims[shape->rank - 1] : 1;
    const size_t elements = qx_elements_of(call->outputs);
    const int32_t *perm = call->attrs->perm.values;
    bool differs = false;
    switch (fault) {
    case I8_INPUT:
    case I8_OUTPUT:
        return (fault == I8_INPUT ? input : call->outputs)->type == QX_I8 && length % 2 != 0;
    case AS_MANY_ROWS_AS_CHANNELS:
        return elements == length * length;
    case AS_WIDE_AS_DEEP:
        return input->shape.dims[2] == length && length > 1;
    case LOWEST_CODE:
        return qx_elements_of(input) == elements &&
               qx_load_element(input->type, input->data, element) == qx_type_min(input->type);
    case INVERTS_PERM:
        for (size_t d = 0; d < shape->rank; d++) {
            differs = differs || perm[perm[d]] != (int32_t)d;
        }
        return differs;
    case BEHIND_A_ROW:
        return shape->rank != 0 &&
               element % length + (size_t)call->attrs->paddings.values[2 * shape->rank - 1] >=
                   length;
    case ONE_FIRST_ELEMENT:
        return qx_elements_of(input) == 1 && elements > 1;
    default:
        return false;
    }
}

static bool is_spoiled(unsigned faults, const qx_call *call, size_t element)
{
    if (faults >= I8_INPUT) {
        return is_spoiled_slyly(faults, call, element);
    }
    const qx_shape *shape = &call->outputs->shape;
    const size_t channels = shape->dims[shape->rank - 1];
    const bool dilated = call->attrs->dilation[0] > 1 || call->attrs->dilation[1] > 1;
    const double sum = (faults & WIDE_SUM) != 0 ? traced_sum(call, element) : 0;
    if ((faults & UNEVEN_END) != 0) {
        const qx_slide across = qx_window_of(call).along[1];
        return element / channels % shape->dims[2] + 1 == shape->dims[2] &&
               (across.input + across.front - across.taps) % across.stride > 0;
    }
    return (faults & EVERYWHERE) ||
           ((faults & MANY_WEIGHTS) && qx_elements_of(&call->inputs[1]) > 600) ||
           ((faults & LATER_IMAGES) && element >= qx_elements_of(call->outputs) / shape->dims[0]) ||
           ((faults & DILATED_TAIL) && dilated && element % channels >= channels / 4 * 4) ||
           ((faults & THREE_LEFT_OVER) && qx_weighted_shape_of(call).input_channels % 4 == 3) ||
           sum < INT8_MIN || sum > INT8_MAX;
}

static answer ask_faulty(candidate *self, const vector_case *vector, arena *memory)
{
    faulty_port *port = (faulty_port *)self;
    const qx_call *call = &vector->call;
    port->asked++;
    if (vector->error != QX_OK || call->params == NULL || qx_elements_of(call->outputs) == 0) {
        return (answer){.found.status = QX_UNSUPPORTED};
    }
    if ((port->faults & NO_BIAS_CRASHES) && qx_bias_of(call) == NULL &&
        qx_weighted_shape_of(call).channels >= 11) {
        return (answer){.transport_status = VERDICT_CRASH};
    }
    if ((port->faults & MANY_INPUTS_CRASH) && call->input_count >= 7) {
        return (answer){.transport_status = VERDICT_CRASH};
    }
    if ((port->faults & WIDE_WINDOW_HANGS) && call->attrs->window[1] >= 3) {
        return (answer){.transport_status = VERDICT_TIMEOUT};
    }
    const qx_tensor *want = call->outputs;
    void *codes = arena_copy(memory, want->data, qx_tensor_bytes(want), 1);
    for (size_t i = 0; i < qx_elements_of(want); i++) {
        const int64_t code = qx_load_element(want->type, codes, i);
        qx_store_element(want->type, codes, i, code ^ (is_spoiled(port->faults, call, i) ? 5 : 0));
    }
    answer given = {.outputs = arena_copy(memory, &codes, 1, sizeof codes)};
    if ((port->faults & OVERRUNS) && want->shape.dims[3] % 2 != 0) {
        given.found = (qx_findings){.misdeed = QX_MISDEED_WROTE_AFTER, .slot = 1};
    }
    return given;
}

static faulty_port port;
static arena memory;
static investigation inquiry;

static void close_inquiry(void)
{
    investigation_close(&inquiry);
    arena_clear(&memory);
}

TestSuite(conditions, .fini = close_inquiry);

static bool take_small(void *run, const vector_case *vector)
{
    return call_bytes(&vector->call) > 1500 || session_take(run, vector);
}

static const finding *findings_in(gen_suite suite, unsigned faults, qx_op op, uint64_t seed,
                                  size_t questions)
{
    close_inquiry();
    port = (faulty_port){{.name = "faulty", .ask = ask_faulty}, faults, 0};
    candidate *const tested = &port.base;
    inquiry = investigation_of(1, &memory);
    session run = {&tested, arena_take(&memory, 1, sizeof(score)), 1, .observers = &inquiry.base};
    gen_cases(&(gen_request){suite, seed, qx_op_set_of(op), QX_BIT(QX_PROFILE_TFLM)}, take_small,
              &run);
    port.asked = 0;
    investigation_conclude(&inquiry, &tested, questions, NULL);
    return inquiry.findings[0];
}

static const finding *findings_of(unsigned faults, qx_op op, uint64_t seed, size_t questions)
{
    return findings_in(GEN_SMOKE, faults, op, seed, questions);
}

// One finding a line, between line breaks.
static const char *conditions_of(const finding *found)
{
    const char *text = "\n";
    for (; found != NULL; found = found->next) {
        const patterns *said = found->studied != NULL ? &found->studied->condition : &(patterns){0};
        for (size_t i = 0; i < said->count; i++) {
            text = arena_print(&memory, "%s%s;", text, said->phrases[i]);
        }
        text = arena_print(&memory, "%s\n", text);
    }
    return text;
}

#define CRASH "\nonly without a bias;only when the number of output channels is 11 or more;\n"
#define IMAGES "\nonly in images after the first;\n"
#define TAIL "\nonly with a dilation above 1;only in the last n mod 4 channels;\n"

// The conditions are the ports' own, so no case whatever can contradict them.
Test(conditions, whatever_the_cases_the_condition_is_the_true_one_and_the_twin_passes)
{
    static const struct {
        unsigned faults;
        qx_op op;
        const char *condition;
    } ports[] = {
        {NO_BIAS_CRASHES, QX_OP_CONV2D, CRASH},
        {LATER_IMAGES, QX_OP_MAX_POOL2D, IMAGES},
        {DILATED_TAIL, QX_OP_DEPTHWISE_CONV2D, TAIL},
        {WIDE_SUM, QX_OP_AVERAGE_POOL2D, "\nonly where the window's sum leaves -128..127;\n"},
        {THREE_LEFT_OVER, QX_OP_FULLY_CONNECTED,
         "\nonly when the number of input channels is 3 modulo 4;\n"},
        {WIDE_WINDOW_HANGS, QX_OP_MAX_POOL2D, "\nonly when the window's width is 3 or more;\n"},
    };
    for (size_t i = 0; i < 2 * QX_COUNT_OF(ports); i++) {
        const finding *found = findings_of(ports[i / 2].faults, ports[i / 2].op, 1 + i, 30000);
        cr_assert_not_null(found, "port %zu", i / 2);
        cr_expect_str_eq(conditions_of(found), ports[i / 2].condition, "port %zu: %s", i / 2,
                         conditions_of(found));
        cr_expect_neq(found->shrunk->judged.outcome, VERDICT_PASS);
        const exhibit *twin = found->studied->twin;
        cr_expect(twin != NULL && twin->judged.outcome == VERDICT_PASS, "port %zu", i / 2);
    }
}

Test(conditions, no_factor_is_stated_for_one_that_mostly_goes_with_it)
{
    static const struct {
        unsigned fault;
        qx_op op;
        const char *condition;
    } ports[] = {
        {I8_INPUT, QX_OP_FULLY_CONNECTED,
         "\nonly when the input is i8;only when the number of output channels is odd;\n"},
        {I8_OUTPUT, QX_OP_FULLY_CONNECTED,
         "\nonly when the output is i8;only when the number of output channels is odd;\n"},
        {AS_MANY_ROWS_AS_CHANNELS, QX_OP_FULLY_CONNECTED,
         "\nonly when the batch size equals the number of output channels;\n"},
        {INVERTS_PERM, QX_OP_TRANSPOSE, "\nonly when perm is not its own inverse;\n"},
        {BEHIND_A_ROW, QX_OP_PAD, "\nonly in the padding behind the last axis;\n"},
        {MANY_INPUTS_CRASH, QX_OP_CONCATENATION,
         "\nonly when the number of inputs is 7 or more;\n"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(ports); i++) {
        const char *said =
            conditions_of(findings_in(GEN_STANDARD, ports[i].fault, ports[i].op, 1 + i, 30000));
        cr_expect_str_eq(said, ports[i].condition, "port %zu: %s", i, said);
    }
}

Test(conditions, no_threshold_or_zero_point_stands_in_for_the_cause)
{
    static const struct {
        unsigned fault;
        qx_op op;
        const char *false_words;
    } ports[] = {
        {AS_WIDE_AS_DEEP, QX_OP_MAX_POOL2D, "only"},
        {LOWEST_CODE, QX_OP_ADD, "zero point"},
        {ONE_FIRST_ELEMENT, QX_OP_MUL, "from the end is 1"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(ports); i++) {
        const finding *found = findings_in(GEN_STANDARD, ports[i].fault, ports[i].op, 1 + i, 30000);
        cr_assert_not_null(found, "port %zu", i);
        const char *said = conditions_of(found);
        cr_expect(found->next == NULL && strstr(said, ports[i].false_words) == NULL, "port %zu: %s",
                  i, said);
        if (ports[i].fault == LOWEST_CODE) {
            expect_contains(said, "only where the first input's code is its type's lowest;");
        }
    }
}

// The two faults of values meet in the plainest calls, so now and then they become one finding,
// which then must have no condition.
Test(conditions, three_faults_are_three_findings)
{
    size_t parted = 0;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        const char *said = conditions_of(findings_of(NO_BIAS_CRASHES | LATER_IMAGES | DILATED_TAIL,
                                                     QX_OP_DEPTHWISE_CONV2D, seed, 30000));
        expect_contains(said, CRASH);
        if (strlen(said) != strlen(CRASH "\n")) {
            expect_contains(said, IMAGES);
            expect_contains(said, TAIL);
            cr_expect_eq(strlen(said), strlen(CRASH IMAGES TAIL) - 2, "%s", said);
            parted++;
        }
    }
    cr_expect_geq(parted, 7);
}

Test(conditions, a_fault_without_a_condition_is_said_to_be_everywhere)
{
    const finding *found = findings_of(EVERYWHERE, QX_OP_MAX_POOL2D, 1, 30000);
    cr_assert(fails_everywhere(found->studied));
    cr_expect_str_eq(found->pattern.phrases[1], "in calls of all sizes and kinds");
    cr_expect_not(fails_everywhere(findings_of(LATER_IMAGES, QX_OP_MAX_POOL2D, 1, 30000)->studied));
}

Test(conditions, a_sum_of_no_terms_joins_the_class_that_accounts_for_it)
{
    const finding *found =
        findings_in(GEN_STANDARD, LATER_IMAGES, QX_OP_FULLY_CONNECTED, GEN_DEFAULT_SEED, 30000);
    cr_expect_str_eq(conditions_of(found), "\nonly in rows after the first;\n");
    size_t empty = 0;
    for (const exhibit *each = found->studied->members; each != NULL; each = each->next) {
        empty += symptom_of(each) == SYMPTOM_ODD_CALL;
    }
    cr_expect_gt(empty, 0);
}

Test(conditions, a_symptom_gets_its_name_and_a_condition)
{
    const finding *found = findings_of(OVERRUNS, QX_OP_MAX_POOL2D, 1, 30000);
    cr_assert_eq(found->matching.mistake_count, 1);
    cr_expect_str_eq(found->matching.mistakes[0]->name, "writes-past-the-end");
    cr_expect_str_eq(conditions_of(found), "\nonly when the number of channels is odd;\n");
}

Test(conditions, a_hang_on_any_values_is_a_fault_of_addressing)
{
    const finding *found = findings_of(WIDE_WINDOW_HANGS, QX_OP_MAX_POOL2D, 1, 30000);
    cr_expect_eq(found->studied->step.step, STAGE_ADDRESSING);
}

typedef struct trial {
    const finding *findings;
    size_t failed;
} trial;

// Under some finding's condition, that is.
static bool expect_passed_or_foretold(void *user, const vector_case *vector)
{
    trial *so_far = user;
    arena scratch = {0};
    const answer given = ask_faulty(&port.base, vector, &scratch);
    const exhibit *shown = exhibit_of(vector, &given, &scratch);
    if (given.found.status == QX_OK && !case_rests_on_project_rule(vector) &&
        shown->judged.outcome != VERDICT_PASS) {
        bool foretold = false;
        for (const finding *each = so_far->findings; each != NULL; each = each->next) {
            foretold = foretold || class_admits(each->studied, shown);
        }
        cr_expect(foretold, "%s contradicts%s", vector->id, conditions_of(so_far->findings));
        so_far->failed++;
    }
    arena_clear(&scratch);
    return true;
}

// Two of these have no condition that the factors can spell, and so tempt a guess.
Test(conditions, no_fresh_case_contradicts_a_stated_condition)
{
    static const struct {
        unsigned faults;
        qx_op op;
    } ports[] = {
        {UNEVEN_END, QX_OP_MAX_POOL2D},
        {UNEVEN_END, QX_OP_AVERAGE_POOL2D},
        {MANY_WEIGHTS, QX_OP_FULLY_CONNECTED},
        {WIDE_SUM, QX_OP_AVERAGE_POOL2D},
        {LATER_IMAGES | WIDE_WINDOW_HANGS, QX_OP_MAX_POOL2D},
        {THREE_LEFT_OVER | NO_BIAS_CRASHES, QX_OP_FULLY_CONNECTED},
    };
    for (size_t i = 0; i < QX_COUNT_OF(ports); i++) {
        trial seen = {findings_of(ports[i].faults, ports[i].op, 1 + i, 30000), 0};
        cr_assert_not_null(seen.findings, "port %zu", i);
        cr_expect_neq(seen.findings->studied->condition.count, 0, "port %zu", i);
        gen_cases(&(gen_request){GEN_STANDARD, 100 + i, qx_op_set_of(ports[i].op),
                                 QX_BIT(QX_PROFILE_TFLM)},
                  expect_passed_or_foretold, &seen);
        cr_expect_gt(seen.failed, 0, "port %zu", i);
    }
}

Test(conditions, a_port_gets_no_more_questions_than_the_budget)
{
    for (size_t questions = 0; questions <= 120; questions += 40) {
        const finding *found = findings_of(LATER_IMAGES, QX_OP_MAX_POOL2D, 1, questions);
        cr_expect_leq(port.asked, questions);
        cr_expect_eq(found->studied != NULL, questions != 0);
    }
}
