// qx sweep: tries every input of an operation on a port.
#include "sweep/sweep.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/thread_pool.h"
#include "candidates.h"

#define HALF_TYPES (QX_ONLY(QX_F16) | QX_ONLY(QX_BF16))
#define CODES "--type --scale --zero-point "
#define OUTPUT "--output-type --output-scale --output-zero-point "
#define PAIRS CODES OUTPUT "--scale2 --zero-point2 --activation "

// The options that describe each operation's call, and what --type may be.
static const struct {
    const char *options;
    qx_types types;
} sweepable[QX_OP_COUNT] = {
    [QX_OP_QUANTIZE] = {CODES "--narrow ", QX_INTEGER_TYPES},
    [QX_OP_DEQUANTIZE] = {CODES, QX_SMALL_TYPES | HALF_TYPES},
    [QX_OP_REQUANTIZE] = {CODES OUTPUT, QX_SMALL_TYPES},
    [QX_OP_RESCALE] = {"--multiplier --shift ", 0},
    [QX_OP_ADD] = {PAIRS, QX_BYTE_TYPES},
    [QX_OP_SUB] = {PAIRS, QX_BYTE_TYPES},
    [QX_OP_MUL] = {PAIRS, QX_BYTE_TYPES},
    [QX_OP_LOGISTIC] = {CODES, QX_ONLY(QX_I8)},
    [QX_OP_TANH] = {CODES, QX_ONLY(QX_I8)},
};

static bool describes(qx_op op, const char *name, arena *memory)
{
    return sweepable[op].options != NULL &&
           strstr(sweepable[op].options, arena_print(memory, "%s ", name)) != NULL;
}

static qx_op argument_op(const arguments *given)
{
    const char *names[QX_OP_COUNT];
    size_t count = 0;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (sweepable[op].options != NULL) {
            names[count++] = qx_op_name(op);
        }
    }
    const qx_op chosen =
        (qx_op)qx_op_named(names[argument_choice(given, "--op", &(qx_names){names, count}, 0)]);
    for (size_t i = 0; i < given->setting_count; i++) {
        const char *name = given->settings[i].option->name;
        for (qx_op op = 0; op < QX_OP_COUNT; op++) {
            if (describes(op, name, given->memory) && !describes(chosen, name, given->memory)) {
                fail("%s means nothing to %s (choose the operation with --op)", name,
                     qx_op_name(chosen));
            }
        }
    }
    return chosen;
}

static qx_tensor codes_of(qx_type type, float scale, int32_t zero_point, arena *memory)
{
    return (qx_tensor){
        .type = type,
        .quantization =
            {
                .count = 1,
                .scales = arena_copy(memory, &scale, 1, sizeof scale),
                .zero_points = arena_copy(memory, &zero_point, 1, sizeof zero_point),
            },
    };
}

static qx_tensor argument_codes(const arguments *given, qx_type type, const char *scale,
                                const char *zero_point)
{
    if (qx_type_in(type, HALF_TYPES)) {
        if (argument_given(given, scale) || argument_given(given, zero_point)) {
            fail("%s takes neither %s nor %s", qx_type_name(type), scale, zero_point);
        }
        return (qx_tensor){.type = type};
    }
    require_argument(given, scale);
    const bool wide = qx_type_in(type, QX_WIDE_TYPES);
    return codes_of(type, parse_scale(scale, argument_text(given, scale)),
                    (int32_t)argument_integer(given, zero_point, wide ? 0 : qx_type_min(type),
                                              wide ? 0 : qx_type_max(type), 0),
                    given->memory);
}

static qx_tensor argument_output(const arguments *given, qx_op op, qx_type input_type)
{
    if (op == QX_OP_DEQUANTIZE) {
        return (qx_tensor){.type = QX_F32};
    }
    if (op == QX_OP_LOGISTIC || op == QX_OP_TANH) {
        return op == QX_OP_TANH ? codes_of(QX_I8, 0x1p-7F, 0, given->memory)
                                : codes_of(QX_I8, 0x1p-8F, -128, given->memory);
    }
    return argument_codes(given,
                          argument_type(given, "--output-type", QX_INTEGER_TYPES, input_type),
                          "--output-scale", "--output-zero-point");
}

static sweep_subject argument_subject(const arguments *given)
{
    sweep_subject subject = {argument_op(given), argument_profile(given), .attrs = QX_ATTRS_INIT};
    subject.attrs.narrow = argument_given(given, "--narrow");
    subject.attrs.activation = argument_activation(given);
    if (subject.op == QX_OP_RESCALE) {
        require_argument(given, "--multiplier");
        require_argument(given, "--shift");
        subject.pair =
            (ref_pair){(int32_t)argument_integer(given, "--multiplier", INT32_MIN, INT32_MAX, 0),
                       (int32_t)argument_integer(given, "--shift", -31, INT32_MAX, 0)};
        subject.inputs[0].type = subject.output.type = QX_I32;
        return subject;
    }
    const qx_type type = argument_type(given, "--type", sweepable[subject.op].types, QX_I8);
    const qx_tensor codes = argument_codes(given, type, "--scale", "--zero-point");
    const bool quantizes = subject.op == QX_OP_QUANTIZE;
    subject.inputs[0] = quantizes ? (qx_tensor){.type = QX_F32} : codes;
    subject.output = quantizes ? codes : argument_output(given, subject.op, type);
    if (describes(subject.op, "--scale2", given->memory)) {
        subject.inputs[1] = argument_codes(given, type, "--scale2", "--zero-point2");
    }
    return subject;
}

// Reads a number that `after` follows, and steps over both.
static bool take_number(const char **text, char after, uint64_t *number)
{
    const bool digit = isdigit((unsigned char)**text) != 0;
    char *end = NULL;
    *number = strtoull(*text, &end, strncmp(*text, "0x", 2) == 0 ? 16 : 10);
    *text = end + 1;
    return digit && *end == after;
}

static sweep_plan argument_plan(const arguments *given, const sweep_subject *subject)
{
    const uint64_t highest = sweep_domain_size(subject) - 1;
    uint64_t first = 0;
    uint64_t last = highest;
    const char *text = argument_text(given, "--range");
    const char *rest = text;
    if (text != NULL && (!take_number(&rest, ':', &first) || !take_number(&rest, '\0', &last) ||
                         first > last || last > highest)) {
        fail("--range: '%s' is not FIRST:LAST, in order and within 0:0x%llx", text,
             (unsigned long long)highest);
    }
    sweep_plan plan;
    problem trouble;
    if (!sweep_plan_make(&plan, subject, first, last, given->memory, &trouble)) {
        fail("%s", trouble.text);
    }
    return plan;
}

static int sweep(const arguments *given)
{
    const sweep_subject subject = argument_subject(given);
    const char *port = argument_text(given, "--port");
    const ref_mistake *mistake = port != NULL ? mistake_of_port(port) : NULL;
    if (mistake != NULL && ref_mistake_is_about_buffers(mistake)) {
        fail("--port: %s is about buffers, and a sweep checks only values (use qx verify)", port);
    }
    progress meter = progress_on(stderr);
    sweeper job = {
        .plan = argument_plan(given, &subject),
        .threads = (size_t)argument_integer(given, "--threads", 1, MAX_THREADS, 0),
        .timeout_seconds = argument_seconds(given, "--timeout", DEFAULT_TIMEOUT_SECONDS),
        .strict = argument_given(given, "--strict"),
        .meter = &meter,
    };
    job.tested = open_one_candidate(given);
    return sweep_and_report(stdout, &job) ? 0 : EXIT_MISMATCH;
}

static const option options[] = {
    {"--port", "PORT", "lib (default), ref, a back end, wrong:MISTAKE, or a shared object", 0,
     false},
    {"--op", "OP", "quantize (default), rescale, or one with at most 16 bits of input", 0, false},
    {"--profile", "NAME", "tflm by default", 0, false},
    {"--type", "TYPE", "of the codes: quantize's output, the others' input (default i8)", 0, false},
    {"--scale", "S", "of those codes", 0, false},
    {"--zero-point", "Z", "of those codes (default 0)", 0, false},
    {"--narrow", NULL, "quantize: exclude the lowest code", 0, false},
    {"--multiplier", "M", "rescale: the fixed-point multiplier", 0, false},
    {"--shift", "N", "rescale: the left shift, from -31", 0, false},
    {"--scale2", "S", "add, sub, mul: of the second operand", 0, false},
    {"--zero-point2", "Z", "likewise (default 0)", 0, false},
    {"--activation", "NAME", "add, sub, mul: none by default", 0, false},
    {"--output-type", "TYPE", "requantize, add, sub, mul: as --type by default", 0, false},
    {"--output-scale", "S", "of that output", 0, false},
    {"--output-zero-point", "Z", "of that output (default 0)", 0, false},
    {"--range", "FIRST:LAST", "only inputs with these bits, such as 0x3f800000:0x40000000", 0,
     false},
    {"--threads", "N", "one for each processor by default", 0, false},
    {"--timeout", "SECONDS", "without progress (default 10)", 0, false},
    {"--strict", NULL, "hold the port to this project's own rules too", 0, false},
    {0},
};

const command sweep_command = {
    .name = "sweep",
    .summary = "Try every input of an operation on a port: all 2^32 floats, say.",
    .usage = "[options]",
    .example = "qx sweep --port ./libmine.so --scale 0.05 --zero-point -3",
    .options = options,
    .run = sweep,
};
