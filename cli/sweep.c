// qx sweep: tries every input of an operation on a port.
#include "sweep/sweep.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/thread_pool.h"
#include "candidates.h"
#include "vectors/jsonl.h"

#define DEFAULT_OP "quantize"
#define HALF_TYPES (QX_ONLY(QX_F16) | QX_ONLY(QX_BF16))

static qx_op argument_op(const arguments *given)
{
    const char *names[QX_OP_COUNT];
    size_t count = 0;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (sweep_input_types(op) != 0) {
            names[count++] = qx_op_name(op);
        }
    }
    const qx_names sweepable = {names, count};
    const int32_t otherwise = qx_value_named(&sweepable, DEFAULT_OP);
    return (qx_op)qx_op_named(names[argument_choice(given, "--op", &sweepable, otherwise)]);
}

// Fails if one of the options, which end in NULL, is given.
static void forbid(const arguments *given, qx_op op, const char *const *names)
{
    for (; *names != NULL; names++) {
        if (argument_given(given, *names)) {
            fail("%s means nothing to %s (choose the operation with --op)", *names, qx_op_name(op));
        }
    }
}

static const char *const code_options[] = {"--type", "--scale", "--zero-point", NULL};
static const char *const second_options[] = {"--scale2", "--zero-point2", NULL};
static const char *const output_options[] = {"--output-type", "--output-scale",
                                             "--output-zero-point", NULL};
static const char *const pair_options[] = {"--multiplier", "--shift", NULL};

// The attribute that NAME=VALUE names, among the operation's.
static qx_attr attr_named(const char *setting, qx_op op, arena *memory)
{
    const char *name = arena_print(memory, "%.*s", (int)strcspn(setting, "="), setting);
    const char *known = "";
    for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
        if (!qx_op_has_attr(op, attr)) {
            continue;
        }
        if (strcmp(qx_attributes[attr].name, name) == 0) {
            return attr;
        }
        known = arena_print(memory, "%s%s%s", known, *known != '\0' ? ", " : "",
                            qx_attributes[attr].name);
    }
    fail("--attr: %s has no attribute '%.200s' (it has %s)", qx_op_name(op), name,
         *known != '\0' ? known : "none");
}

static qx_attrs argument_attrs(const arguments *given, qx_op op)
{
    static const struct {
        const char *option;
        qx_attr attr;
    } own_options[] = {{"--narrow", QX_ATTR_NARROW}, {"--activation", QX_ATTR_ACTIVATION}};
    bool is_given[QX_ATTR_COUNT] = {0};
    for (size_t i = 0; i < QX_COUNT_OF(own_options); i++) {
        is_given[own_options[i].attr] = argument_given(given, own_options[i].option);
        if (!qx_op_has_attr(op, own_options[i].attr)) {
            forbid(given, op, (const char *[]){own_options[i].option, NULL});
        }
    }
    qx_attrs attrs = QX_ATTRS_INIT;
    attrs.narrow = argument_given(given, "--narrow");
    attrs.activation = argument_activation(given);
    const char *setting = NULL;
    for (size_t i = 0; (setting = argument_nth(given, "--attr", i)) != NULL; i++) {
        const char *equals = strchr(setting, '=');
        if (equals == NULL) {
            fail("--attr must be NAME=VALUE, not '%.200s'", setting);
        }
        const qx_attr attr = attr_named(setting, op, given->memory);
        problem trouble;
        if (is_given[attr]) {
            fail("--attr: %s is given twice", qx_attributes[attr].name);
        }
        if (!jsonl_read_attr(equals + 1, attr, &attrs, &trouble)) {
            fail("--attr %s: %s", qx_attributes[attr].name, trouble.text);
        }
        is_given[attr] = true;
    }
    for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
        if (qx_op_has_attr(op, attr) && qx_attributes[attr].required && !is_given[attr]) {
            fail("%s needs --attr %s=VALUE", qx_op_name(op), qx_attributes[attr].name);
        }
    }
    return attrs;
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

// `preferred` if that is among the types, and otherwise the first of them.
static qx_type one_of(qx_types types, qx_type preferred)
{
    qx_type chosen = QX_ABSENT;
    for (qx_type type = 0; type < qx_type_names.count; type++) {
        if (qx_type_in(type, types) && (chosen == QX_ABSENT || type == preferred)) {
            chosen = type;
        }
    }
    return chosen;
}

// The option's type, or else `preferred` if that is allowed.
static qx_type argument_type_among(const arguments *given, const char *name, qx_types allowed,
                                   qx_type preferred)
{
    return argument_type(given, name, allowed, one_of(allowed, preferred));
}

static qx_tensor argument_output(const arguments *given, qx_op op, qx_type input_type)
{
    const qx_types types = qx_output_operand(op, 0)->types;
    const qx_types codes = types & QX_INTEGER_TYPES;
    qx_tensor output = {.type = one_of(types, QX_ABSENT)};
    if (codes == 0 || gen_fixed_output(op, input_type, &output, given->memory)) {
        forbid(given, op, output_options);
        return output;
    }
    return argument_codes(given, argument_type_among(given, "--output-type", codes, input_type),
                          "--output-scale", "--output-zero-point");
}

static ref_pair argument_pair(const arguments *given)
{
    require_argument(given, "--multiplier");
    require_argument(given, "--shift");
    return (ref_pair){(int32_t)argument_integer(given, "--multiplier", INT32_MIN, INT32_MAX, 0),
                      (int32_t)argument_integer(given, "--shift", -31, INT32_MAX, 0)};
}

static sweep_subject argument_subject(const arguments *given)
{
    const qx_op op = argument_op(given);
    const qx_types types = sweep_input_types(op);
    const bool from_floats = types == QX_ONLY(QX_F32);
    forbid(given, op, sweep_rescales(op) ? code_options : pair_options);
    if (sweep_operand_count(op) == 1) {
        forbid(given, op, second_options);
    }
    if (sweep_rescales(op) || from_floats) {
        forbid(given, op, output_options);
    }
    sweep_subject subject = {op, argument_profile(given), .attrs = argument_attrs(given, op)};
    if (sweep_rescales(op)) {
        subject.pair = argument_pair(given);
        subject.inputs[0].type = subject.output.type = QX_I32;
        return subject;
    }
    const qx_type type = argument_type_among(
        given, "--type", from_floats ? qx_output_operand(op, 0)->types : types, QX_I8);
    const qx_tensor codes = argument_codes(given, type, "--scale", "--zero-point");
    subject.inputs[0] = from_floats ? (qx_tensor){.type = QX_F32} : codes;
    subject.output = from_floats ? codes : argument_output(given, op, type);
    if (sweep_operand_count(op) == 2) {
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
    {"--scale2", "S", "of the second operand, as of add", 0, false},
    {"--zero-point2", "Z", "likewise (default 0)", 0, false},
    {"--activation", "NAME", "where one is fused: none by default", 0, false},
    {"--attr", "NAME=VALUE", "an attribute, with its value as in a vector file", 0, true},
    {"--output-type", "TYPE", "where the output's scale is free: as --type by default", 0, false},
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
