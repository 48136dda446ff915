// The values of options: numbers and names.
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "arguments.h"
#include "base/thread_pool.h"

int64_t argument_integer(const arguments *given, const char *name, int64_t min, int64_t max,
                         int64_t otherwise)
{
    int64_t value = otherwise;
    problem trouble;
    or_fail(option_integer(given, name, min, max, &value, &trouble), &trouble);
    return value;
}

uint64_t argument_unsigned(const arguments *given, const char *name, uint64_t otherwise)
{
    uint64_t value = otherwise;
    problem trouble;
    or_fail(option_unsigned(given, name, &value, &trouble), &trouble);
    return value;
}

float parse_scale(const char *name, const char *text)
{
    char *end = NULL;
    const float scale = (float)strtod(text, &end);
    if (end == text || *end != '\0') {
        fail("%s must be a number such as 0.05 or 5e-2, not '%.200s'", name, text);
    }
    if (!isfinite(scale) || scale <= 0) {
        fail("%s must be finite and above zero as an f32, not '%.200s'", name, text);
    }
    return scale;
}

const qx_shape *argument_shape(const arguments *given, const char *name)
{
    const char *text = argument_text(given, name);
    if (text == NULL) {
        return NULL;
    }
    qx_shape *shape = arena_take(given->memory, 1, sizeof *shape);
    const char *at = text + strspn(text, "[( ");
    while (isdigit((unsigned char)*at) && shape->rank < QX_MAX_RANK) {
        char *end = NULL;
        const unsigned long long size = strtoull(at, &end, 10);
        shape->dims[shape->rank++] = size < SIZE_MAX ? (size_t)size : SIZE_MAX;
        at = end + (*end == ',' || *end == 'x');
        at += strspn(at, " ");
    }
    if (at[strspn(at, "]) ")] != '\0') {
        fail("%s must be up to %d sizes such as 2,3,4, not '%.200s'", name, QX_MAX_RANK, text);
    }
    size_t bytes = 0;
    if (qx_byte_count(QX_I64, shape, &bytes) != QX_OK) {
        fail("%s: the size of '%.200s' overflows", name, text);
    }
    return shape;
}

static int32_t parse_choice(const char *name, const char *text, const qx_names *names)
{
    const int32_t value = qx_value_named(names, text);
    if (value < 0) {
        fail_unknown(name, text, names);
    }
    return value;
}

int32_t argument_choice(const arguments *given, const char *name, const qx_names *names,
                        int32_t otherwise)
{
    const char *text = argument_text(given, name);
    return text != NULL ? parse_choice(name, text, names) : otherwise;
}

qx_profile argument_profile(const arguments *given)
{
    return (qx_profile)argument_choice(given, "--profile", &qx_profile_names, QX_PROFILE_TFLM);
}

qx_activation argument_activation(const arguments *given)
{
    return (qx_activation)argument_choice(given, "--activation", &qx_activation_names,
                                          QX_ACTIVATION_NONE);
}

qx_type argument_type(const arguments *given, const char *name, qx_types allowed, qx_type otherwise)
{
    const char **names = arena_take(given->memory, qx_type_names.count, sizeof *names);
    size_t count = 0;
    for (size_t type = 0; type < qx_type_names.count; type++) {
        if (qx_type_in((qx_type)type, allowed)) {
            names[count++] = qx_type_names.names[type];
        }
    }
    const int32_t chosen = argument_choice(given, name, &(qx_names){names, count}, -1);
    return chosen < 0 ? otherwise : (qx_type)qx_value_named(&qx_type_names, names[chosen]);
}

gen_request argument_suite(const arguments *given)
{
    static const char *const suites[] = {
        [GEN_STANDARD] = "standard", [GEN_SMOKE] = "smoke", [GEN_FULL] = "full"};
    const char *ops[QX_OP_COUNT];
    for (int op = 0; op < QX_OP_COUNT; op++) {
        ops[op] = qx_op_name((qx_op)op);
    }
    gen_request request = {.seed = argument_unsigned(given, "--seed", GEN_DEFAULT_SEED)};
    request.suite = (gen_suite)argument_choice(
        given, "--suite", &(qx_names){suites, QX_COUNT_OF(suites)}, GEN_STANDARD);
    const char *text = NULL;
    for (size_t i = 0; (text = argument_nth(given, "--op", i)) != NULL; i++) {
        qx_op_set_add(&request.ops,
                      (qx_op)parse_choice("--op", text, &(qx_names){ops, QX_OP_COUNT}));
    }
    // A model's --profile sets its layers' profiles, and selects nothing.
    if (!argument_given(given, "--model")) {
        for (size_t i = 0; (text = argument_nth(given, "--profile", i)) != NULL; i++) {
            request.profiles |= QX_BIT(parse_choice("--profile", text, &qx_profile_names));
        }
    }
    return request;
}

void start_threads(const arguments *given)
{
    problem trouble;
    if (!thread_pool_start((size_t)argument_integer(given, "--threads", 0, MAX_THREADS, 1),
                           &trouble)) {
        fail("--threads: %s", trouble.text);
    }
}
