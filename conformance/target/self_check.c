// The `main` of an exported program: puts its cases to the port and prints what came of them.
#include "conformance/self_check.h"

#include "core/elements.h"
#include "core/operations.h"

#ifndef QX_EXPORT_PRINT
#include <stdio.h>
#define QX_EXPORT_PRINT(text) fputs(text, stdout)
#endif

// An export sets these four.
#ifndef QX_EXPORT_MEMORY_BYTES
#define QX_EXPORT_MEMORY_BYTES 8192
#endif
#ifndef QX_EXPORT_STRICT
#define QX_EXPORT_STRICT 0
#endif
#ifndef QX_EXPORT_REQUIRED_OPS
#define QX_EXPORT_REQUIRED_OPS 0
#endif
#ifndef QX_EXPORT_EITHER_RELEASE
#define QX_EXPORT_EITHER_RELEASE 0
#endif

typedef enum case_result {
    CASE_PASSED,
    CASE_FAILED,
    CASE_UNSUPPORTED,
    CASE_TOO_LARGE,
    CASE_NOT_BINDING,
    CASE_RESULT_COUNT
} case_result;

static void say(const char *text)
{
    QX_EXPORT_PRINT(text);
}

static void say_number(const char *before, uint64_t value, unsigned base)
{
    char digits[21] = {0};
    char *first = &digits[sizeof digits - 1];
    do {
        *--first = "0123456789abcdef"[value % base];
        value /= base;
    } while (value != 0);
    say(before);
    say(first);
}

// A float goes as its bits.
static void say_element(const char *before, qx_type type, int64_t element)
{
    say(before);
    if (qx_type_in(type, QX_FLOAT_TYPES)) {
        say_number("0x", (uint64_t)element, 16);
    } else if (element < 0) {
        say_number("-", 0 - (uint64_t)element, 10);
    } else {
        say_number("", (uint64_t)element, 10);
    }
}

static void say_failure(const qx_exported_case *tried, const char *text)
{
    say("FAIL ");
    say(tried->id);
    say(": ");
    say(text);
}

static void say_status(qx_status status)
{
    say(status == QX_OK ? "an answer" : "error ");
    say(status == QX_OK ? "" : qx_status_name(status));
}

static int64_t expected_element(qx_type type, const uint8_t *expected, size_t index)
{
    if (type == QX_I4) {
        return qx_load_element(type, expected, index);
    }
    qx_wire_bytes bytes = {expected + qx_bytes_of(type, index), qx_bytes_of(type, 1)};
    qx_wire_in in = {.get = qx_get_from_bytes, .self = &bytes};
    _Alignas(8) uint8_t element[8];
    qx_get_elements(&in, type, element, 1);
    return qx_load_element(type, element, 0);
}

// `expected` and `first` are this output's start: in the case's bytes, and among its elements.
static bool output_is_right(const qx_exported_case *tried, const qx_call *call, size_t index,
                            const uint8_t *expected, size_t first)
{
    const qx_tensor *output = &call->outputs[index];
    const size_t count = qx_elements_of(output);
    size_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t want = expected_element(output->type, expected, i);
        const int64_t got = qx_load_element(output->type, output->data, i);
        const size_t bit = first + i;
        const bool any_nan = tried->any_nan != NULL && (tried->any_nan[bit / 8] >> bit % 8 & 1);
        if ((any_nan ? qx_is_nan(output->type, got) : got == want) || differing++ != 0) {
            continue;
        }
        say_failure(tried, "output");
        say_number(" ", index, 10);
        say_number(" element ", i, 10);
        if (any_nan) {
            say(": want any NaN");
        } else {
            say_element(": want ", output->type, want);
        }
        say_element(", got ", output->type, got);
    }
    if (differing != 0) {
        say_number(" (", differing, 10);
        say_number(" of ", count, 10);
        say(" differ)\n");
    }
    return differing == 0;
}

static bool outputs_are_right(const qx_exported_case *tried, const qx_call *call)
{
    const uint8_t *expected = tried->expected;
    size_t first = 0;
    for (size_t i = 0; i < call->output_count; i++) {
        if (!output_is_right(tried, call, i, expected, first)) {
            return false;
        }
        expected += qx_tensor_bytes(&call->outputs[i]);
        first += qx_elements_of(&call->outputs[i]);
    }
    return true;
}

static case_result judge_findings(const qx_exported_case *tried, const qx_call *call,
                                  const qx_findings *found)
{
    static const char *const misdeeds[QX_MISDEED_COUNT] = {
        [QX_MISDEED_WROTE_BEFORE] = "wrote before the start of a buffer\n",
        [QX_MISDEED_WROTE_AFTER] = "wrote past the end of a buffer\n",
        [QX_MISDEED_CHANGED_INPUT] = "changed an input\n",
        [QX_MISDEED_WROTE_ON_REFUSAL] = "refused the call, yet wrote to an output\n",
        [QX_MISDEED_UNSTABLE] = "a second run gave another answer\n",
        [QX_MISDEED_ALIGNMENT] = "the answer changed when the buffers moved\n",
    };
    if (found->outcome == QX_TOO_LARGE) {
        return CASE_TOO_LARGE;
    }
    if (found->outcome == QX_GARBLED) {
        say_failure(tried, "the case's data is damaged\n");
    } else if (found->status == QX_UNSUPPORTED) {
        return CASE_UNSUPPORTED;
    } else if (found->misdeed != QX_MISDEED_NONE) {
        say_failure(tried, misdeeds[found->misdeed]);
    } else if (found->status != tried->error) {
        say_failure(tried, "want ");
        say_status(tried->error);
        say(", got ");
        say_status(found->status);
        say("\n");
    } else if (found->status != QX_OK || outputs_are_right(tried, call)) {
        return CASE_PASSED;
    }
    return CASE_FAILED;
}

static qx_findings ask(const qx_port *port, const qx_exported_case *tried, bool as_tflm,
                       qx_trial *trial)
{
    static _Alignas(QX_MEMORY_ALIGNMENT) uint8_t block[QX_EXPORT_MEMORY_BYTES];
    static qx_slot left;
    left = (qx_slot){block, sizeof block};
    *trial = (qx_trial){
        .port = port,
        .allocator = {qx_take_from_block, &left},
        .span = QX_MEMORY_ALIGNMENT,
        .placements = QX_EVERY_PLACEMENT(QX_MEMORY_ALIGNMENT),
        .variation = tried->variation,
        .as_tflm = as_tflm,
    };
    qx_wire_bytes request = tried->request;
    qx_wire_in in = {.get = qx_get_from_bytes, .self = &request};
    return qx_try_request(&in, trial);
}

// Adds its operation to *compared_ops if an output element is compared.
static case_result try_case(const qx_port *port, const qx_exported_case *tried,
                            qx_op_set *compared_ops)
{
    // A faithful port may abort on these, and nothing here could start it again.
    if (tried->project_rule && !(QX_EXPORT_STRICT)) {
        return CASE_NOT_BINDING;
    }
    qx_trial trial;
    qx_findings found = ask(port, tried, false, &trial);
    if ((QX_EXPORT_EITHER_RELEASE) && trial.call.profile == QX_MODEL_PROFILE &&
        found.outcome == QX_TRIED && found.status == QX_UNSUPPORTED) {
        found = ask(port, tried, true, &trial);
    }
    const bool answered =
        found.outcome == QX_TRIED && found.status == QX_OK && tried->error == QX_OK;
    for (size_t i = 0; answered && i < trial.call.output_count; i++) {
        if (qx_elements_of(&trial.call.outputs[i]) != 0) {
            qx_op_set_add(compared_ops, trial.call.op);
        }
    }
    const case_result result = judge_findings(tried, &trial.call, &found);
    if (result == CASE_FAILED && trial.as_tflm) {
        say("  The port declines tflm-f64. If it derives its own multipliers, export with "
            "--profile tflm.\n");
    }
    return result;
}

// The rule of runner/shortfall.c, which a target can't link.
static bool compared_enough(const qx_op_set *compared_ops)
{
    if (qx_op_set_is_empty(compared_ops)) {
        say("FAIL No output element was compared; refusals and empty tensors don't count.\n");
        return false;
    }
    const uint64_t required[(QX_OP_COUNT + 63) / 64] = {QX_EXPORT_REQUIRED_OPS};
    bool enough = true;
    for (unsigned op = 0; op < QX_OP_COUNT; op++) {
        if ((required[op / 64] >> op % 64 & 1) != 0 && !qx_op_set_has(compared_ops, (qx_op)op)) {
            enough = false;
            say("FAIL No output element was compared for --op ");
            say(qx_op_name((qx_op)op));
            say(".\n");
        }
    }
    return enough;
}

static void say_summary(const size_t counts[CASE_RESULT_COUNT])
{
    static const char *const reasons[CASE_RESULT_COUNT] = {
        [CASE_UNSUPPORTED] = " as unsupported\n",
        [CASE_TOO_LARGE] = " as too large: raise QX_EXPORT_MEMORY_BYTES\n",
        [CASE_NOT_BINDING] = " as rules of this project: QX_EXPORT_STRICT=1 runs them\n",
    };
    size_t skipped = 0;
    for (size_t i = CASE_UNSUPPORTED; i < CASE_RESULT_COUNT; i++) {
        if (counts[i] != 0) {
            say_number("Skipped ", counts[i], 10);
            say(reasons[i]);
        }
        skipped += counts[i];
    }
    say_number("", counts[CASE_PASSED], 10);
    say_number(" passed, ", counts[CASE_FAILED], 10);
    say_number(" failed, ", skipped, 10);
    say(" skipped\n");
}

int main(void)
{
    qx_port port = {0};
    size_t counts[CASE_RESULT_COUNT] = {0};
    qx_op_set compared_ops = {{0}};
    if (qx_adopt_port(&port, qx_port_entry()) != QX_PORT_USABLE) {
        say("FAIL qx_port_entry: want a port with its size, a run function and ABI version");
        say_number(" ", QX_PORT_ABI_VERSION, 10);
        say("\n");
        counts[CASE_FAILED]++;
    } else {
        for (size_t i = 0; qx_exported_cases[i] != NULL; i++) {
            counts[try_case(&port, qx_exported_cases[i], &compared_ops)]++;
        }
    }
    const bool enough = compared_enough(&compared_ops);
    say_summary(counts);
    return enough && counts[CASE_FAILED] == 0 ? 0 : 1;
}
