// Sets an answer against what its case expects.
#include "runner/judge.h"

#include "core/elements.h"

const char *verdict_name(verdict outcome)
{
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_PASS] = "pass",
        [VERDICT_MISMATCH] = "mismatch",
        [VERDICT_UNSUPPORTED] = "unsupported",
        [VERDICT_TOO_LARGE] = "too large",
        [VERDICT_CRASH] = "crash",
        [VERDICT_TIMEOUT] = "timeout",
        [VERDICT_HARNESS_ERROR] = "harness error",
        [VERDICT_STALE] = "stale",
        [VERDICT_MISSING] = "missing",
        [VERDICT_UNTRIED] = "not tried",
    };
    return names[outcome];
}

bool element_matches(const vector_case *vector, const answer *given, size_t output, size_t element)
{
    const qx_tensor *wanted = &vector->call.outputs[output];
    const int64_t got = qx_load_element(wanted->type, given->outputs[output], element);
    if (case_any_nan(vector, output) != NULL && case_any_nan(vector, output)[element]) {
        return qx_is_nan(wanted->type, got);
    }
    return got == qx_load_element(wanted->type, wanted->data, element);
}

// A place on a line on which neighbouring values are one apart, and -0 is one below +0.
static int64_t ordinal(qx_type type, const void *data, size_t element)
{
    const int64_t bits = qx_load_element(type, data, element);
    if (!qx_type_in(type, QX_FLOAT_TYPES)) {
        return bits;
    }
    const uint64_t sign = UINT64_C(1) << (type == QX_F64 ? 63 : type == QX_F32 ? 31 : 15);
    const int64_t magnitude = (int64_t)((uint64_t)bits & (sign - 1));
    return ((uint64_t)bits & sign) != 0 ? -magnitude - 1 : magnitude;
}

element_gap gap_at(const vector_case *vector, const answer *given, size_t output, size_t element)
{
    if (element_matches(vector, given, output, element)) {
        return (element_gap){0};
    }
    const qx_tensor *wanted = &vector->call.outputs[output];
    const int64_t want = ordinal(wanted->type, wanted->data, element);
    const int64_t got = ordinal(wanted->type, given->outputs[output], element);
    return (element_gap){want > got ? (uint64_t)want - got : (uint64_t)got - want, want > got};
}

static void compare_output(const vector_case *vector, const answer *given, size_t output,
                           judgement *result)
{
    const qx_tensor *wanted = &vector->call.outputs[output];
    const size_t count = qx_elements_of(wanted);
    result->compared += count;
    if (count == 0 ||
        (case_any_nan(vector, output) == NULL &&
         memcmp(wanted->data, given->outputs[output], qx_tensor_bytes(wanted)) == 0)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (element_matches(vector, given, output, i)) {
            continue;
        }
        if (result->differing++ == 0) {
            result->output = output;
            result->element = i;
        }
        const uint64_t gap = gap_at(vector, given, output, i).size;
        result->widest = gap > result->widest ? gap : result->widest;
    }
}

judgement judge(const vector_case *vector, const answer *given)
{
    if (given->transport_status != VERDICT_PASS) {
        return (judgement){.outcome = given->transport_status};
    }
    if (given->found.status == QX_UNSUPPORTED) {
        return (judgement){.outcome = VERDICT_UNSUPPORTED};
    }
    judgement result = {0};
    if (given->found.status == QX_OK && vector->error == QX_OK) {
        for (size_t output = 0; output < vector->call.output_count; output++) {
            compare_output(vector, given, output, &result);
        }
    }
    const bool right = given->found.status == vector->error && result.differing == 0 &&
                       given->found.misdeed == QX_MISDEED_NONE;
    result.outcome = right ? VERDICT_PASS : VERDICT_MISMATCH;
    return result;
}
