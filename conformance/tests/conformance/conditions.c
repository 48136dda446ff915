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

static bool is_spoiled(unsigned faults, const qx_call *call, size_t element)
{
    const qx_shape *shape = &call->outputs->shape;
    const size_t channels = shape->dims[shape->rank - 1];
    const bool dilated = call->attrs->dilation[0] > 1 || call->attrs->dilation[1] > 1;
    const double sum = (faults & WIDE_SUM) != 0 ? traced_sum(call, element) : 0;
    return ((faults & LATER_IMAGES) && element >= qx_elements_of(call->outputs) / shape->dims[0]) ||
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
    if ((port->faults & WIDE_WINDOW_HANGS) && call->attrs->window[1] >= 3) {
        return (answer){.transport_status = VERDICT_TIMEOUT};
    }
    const qx_tensor *want = call->outputs;
    void *codes = arena_copy(memory, want->data, qx_tensor_bytes(want), 1);
    for (size_t i = 0; i < qx_elements_of(want); i++) {
        const int64_t code = qx_load_element(want->type, codes, i);
        qx_store_element(want->type, codes, i, code ^ (is_spoiled(port->faults, call, i) ? 5 : 0));
    }
    return (answer){.outputs = arena_copy(memory, &codes, 1, sizeof codes)};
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

static const finding *findings_of(unsigned faults, qx_op op, uint64_t seed, size_t questions)
{
    close_inquiry();
    port = (faulty_port){{.name = "faulty", .ask = ask_faulty}, faults, 0};
    candidate *const tested = &port.base;
    inquiry = investigation_of(1, &memory);
    session run = {&tested, arena_take(&memory, 1, sizeof(score)), 1, .observers = &inquiry.base};
    gen_cases(&(gen_request){GEN_SMOKE, seed, qx_op_set_of(op), QX_BIT(QX_PROFILE_TFLM)},
              take_small, &run);
    port.asked = 0;
    investigation_conclude(&inquiry, &tested, questions, NULL);
    return inquiry.findings[0];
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

Test(conditions, three_faults_are_three_findings)
{
    const char *said = conditions_of(findings_of(NO_BIAS_CRASHES | LATER_IMAGES | DILATED_TAIL,
                                                 QX_OP_DEPTHWISE_CONV2D, 1, 30000));
    expect_contains(said, CRASH);
    expect_contains(said, IMAGES);
    expect_contains(said, TAIL);
    cr_expect_eq(strlen(said), strlen(CRASH IMAGES TAIL) - 2, "%s", said);
}

Test(conditions, a_port_gets_no_more_questions_than_the_budget)
{
    for (size_t questions = 0; questions <= 120; questions += 40) {
        const finding *found = findings_of(LATER_IMAGES, QX_OP_MAX_POOL2D, 1, questions);
        cr_expect_leq(port.asked, questions);
        cr_expect_eq(found->studied != NULL, questions != 0);
    }
}
