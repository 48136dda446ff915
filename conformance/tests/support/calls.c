// Short ways for tests to write calls and to draw seeded values.
#include "calls.h"

#include <criterion/criterion.h>
#include <math.h>

#include "conformance/trial.h"

qx_tensor list_at(qx_type type, size_t count, void *data, qx_quantization quantization)
{
    return (qx_tensor){
        .type = type, .shape = {1, {count}}, .quantization = quantization, .data = data};
}

qx_call call_of(qx_op op, qx_profile profile, const qx_attrs *attrs, size_t input_count,
                const qx_tensor *inputs, size_t output_count, const qx_tensor *outputs)
{
    static const qx_attrs defaults = QX_ATTRS_INIT;
    return (qx_call){
        .size = sizeof(qx_call),
        .op = op,
        .profile = profile,
        .attrs = attrs != NULL ? attrs : &defaults,
        .input_count = input_count,
        .inputs = inputs,
        .output_count = output_count,
        .outputs = outputs,
    };
}

qx_status compute_on(const char *port, const qx_call *call)
{
    builtin_port opened;
    problem trouble;
    cr_assert(builtin_port_open(&opened, port, &trouble), "%s", trouble.text);
    for (size_t i = 0; i < call->output_count; i++) {
        if (call->outputs[i].data != NULL) {
            memset(call->outputs[i].data, QX_POISON, qx_tensor_bytes(&call->outputs[i]));
        }
    }
    return port_compute(&opened.port, call);
}

void expect_everywhere(const qx_call *call, size_t count, const int64_t *values)
{
    for (size_t p = 0; builtin_port_name(p) != NULL; p++) {
        const char *port = builtin_port_name(p);
        const qx_status status = compute_on(port, call);
        cr_assert_eq(status, QX_OK, "%s: error %s", port, qx_status_name(status));
        size_t next = 0;
        for (size_t output = 0; output < call->output_count; output++) {
            const qx_tensor *tensor = &call->outputs[output];
            for (size_t i = 0; i < qx_elements_of(tensor); i++, next++) {
                cr_assert_lt(next, count, "more outputs than expected values");
                const int64_t got = qx_load_element(tensor->type, tensor->data, i);
                cr_expect_eq(got, values[next], "%s, %s, value %zu: want %lld, got %lld", port,
                             qx_profile_name(call->profile), next, (long long)values[next],
                             (long long)got);
            }
        }
        cr_assert_eq(next, count, "fewer outputs than expected values");
    }
}

void expect_refused_everywhere(const qx_call *call, qx_status status)
{
    for (size_t p = 0; builtin_port_name(p) != NULL; p++) {
        qx_reason reason = {0};
        qx_call asking = *call;
        asking.reason = &reason;
        const qx_status got = compute_on(builtin_port_name(p), &asking);
        cr_expect_eq(got, status, "%s: want %s, got %s", builtin_port_name(p),
                     qx_status_name(status), qx_status_name(got));
        cr_expect(reason.subject != NULL && reason.cause != NULL);
        for (size_t output = 0; output < call->output_count; output++) {
            const uint8_t *bytes = call->outputs[output].data;
            for (size_t i = 0; bytes != NULL && i < qx_tensor_bytes(&call->outputs[output]); i++) {
                cr_assert_eq(bytes[i], QX_POISON, "%s wrote on refusal", builtin_port_name(p));
            }
        }
    }
}

// SplitMix64.
uint64_t draw(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
}

int64_t draw_between(uint64_t *state, int64_t min, int64_t max)
{
    return min + (int64_t)(draw(state) % (uint64_t)(max - min + 1));
}

float draw_scale(uint64_t *state, int min_exponent, int max_exponent)
{
    const int exponent = (int)draw_between(state, min_exponent, max_exponent);
    return ldexpf((float)draw_between(state, 1 << 23, (1 << 24) - 1), exponent - 23);
}
