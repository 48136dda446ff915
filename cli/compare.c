// qx compare: sets two tensors side by side.
#include "compare/comparison.h"

#include "arguments.h"
#include "vectors/floats.h"

#define DEFAULT_SHOWN 10

static void open_operand(const arguments *given, size_t position, operand *side)
{
    problem trouble;
    if (!tensor_source_open(&side->source, given->operands[position], tensor_max_bytes() / 2,
                            given->memory, &trouble)) {
        fail("%s", trouble.text);
    }
}

// Leaves the operand as it was on failure.
static bool try_read(operand *side, const tensor_request *request, arena *memory, problem *trouble)
{
    operand next = *side;
    const bool good = tensor_source_read(&next.source, request, memory, &next.tensor, trouble);
    *side = good ? next : *side;
    return good;
}

static void must_read(operand *side, const tensor_request *request, arena *memory)
{
    problem trouble;
    if (!try_read(side, request, memory, &trouble)) {
        fail("%s", trouble.text);
    }
}

static bool has_type(const operand *side)
{
    return side->tensor.type != QX_ABSENT && !side->source.type_is_guess;
}

// The other's shape settles doubts, such as whether a first column of 0, 1, 2 is data.
static void read_beside(operand *side, const operand *other, tensor_request request, arena *memory)
{
    problem trouble;
    if (try_read(side, &request, memory, &trouble)) {
        return;
    }
    problem ignored;
    const bool lends = request.shape == NULL && !other->source.shape_is_guess;
    request.shape = &other->tensor.shape;
    side->took_shape = lends && try_read(side, &request, memory, &ignored);
    if (!side->took_shape) {
        fail("%s", trouble.text);
    }
}

// A text that can't be read alone gets a second chance with the other's type and shape.
static void read_both(operand *const sides[2], tensor_request request, arena *memory)
{
    problem troubles[2];
    bool good[2];
    for (size_t i = 0; i < 2; i++) {
        const tensor_format format = sides[i]->source.name.format;
        good[i] = try_read(sides[i], &request, memory, &troubles[i]);
        if (!good[i] && format != TENSOR_RAW && !tensor_format_is_text(format)) {
            fail("%s", troubles[i].text);
        }
    }
    for (size_t i = 0; i < 2; i++) {
        if (!has_type(sides[i]) && has_type(sides[!i])) {
            sides[i]->took_type = request.type == QX_ABSENT;
            request.type = sides[!i]->tensor.type;
            read_beside(sides[i], sides[!i], request, memory);
            return;
        }
    }
    // If both are bad, raw bytes may lack only the type that the text would have given.
    const tensor_name *first = &sides[0]->source.name;
    const size_t blamed =
        good[0] || (!good[1] && first->format == TENSOR_RAW && first->type == QX_ABSENT);
    if (!good[blamed]) {
        fail("%s", troubles[blamed].text);
    }
    if (!has_type(sides[0]) && sides[0]->tensor.type != sides[1]->tensor.type) {
        request.type = QX_F64;
        operand *integers = sides[sides[0]->tensor.type == QX_F64];
        must_read(integers, &request, memory);
        integers->source.type_is_guess = true;
    }
}

// Lines that are the other's columns are a likely fault, and no mere way to wrap the values.
static bool has_lines_across(const qx_shape *lines, const qx_shape *other)
{
    return lines->rank == 2 && lines->dims[0] > 1 && lines->dims[1] > 1 &&
           lines->dims[0] != lines->dims[1] && other->rank >= 2 &&
           shape_stands_for(other, &(qx_shape){2, {lines->dims[1], lines->dims[0]}}) &&
           !shape_stands_for(other, lines);
}

static void lend_shape(const operand *lender, operand *taker)
{
    if (taker->source.shape_is_guess &&
        !has_lines_across(&taker->tensor.shape, &lender->tensor.shape) &&
        qx_elements_of(&taker->tensor) == qx_elements_of(&lender->tensor) &&
        !qx_same_shape(&taker->tensor.shape, &lender->tensor.shape)) {
        taker->tensor.shape = lender->tensor.shape;
        taker->took_shape = true;
    }
}

static qx_type common_type(qx_type a, qx_type b)
{
    const qx_types pair = QX_ONLY(a) | QX_ONLY(b);
    if (a == b) {
        return a;
    }
    if ((pair & QX_FLOAT_TYPES) == 0) {
        return (pair & QX_ONLY(QX_I64)) != 0 ? QX_I64 : QX_I32;
    }
    return (pair & (QX_WIDE_TYPES | QX_ONLY(QX_F64))) != 0 ? QX_F64 : QX_F32;
}

static void *widened(const operand *side, qx_type type, size_t count, arena *memory)
{
    const qx_tensor *tensor = &side->tensor;
    if (tensor->type == type) {
        return tensor->data;
    }
    if (count > tensor_max_bytes() / qx_bytes_of(type, 1)) {
        fail("%s: as %s it takes more than the limit of %zu MiB a tensor", side->source.name.path,
             qx_type_name(type), tensor_max_bytes() >> 20);
    }
    void *data = arena_take(memory, count, qx_bytes_of(type, 1));
    for (size_t i = 0; i < count; i++) {
        int64_t bits = qx_load_element(tensor->type, tensor->data, i);
        if (qx_type_in(type, QX_FLOAT_TYPES)) {
            const bool is_float = qx_type_in(tensor->type, QX_FLOAT_TYPES);
            if (!is_float && (bits > INT64_C(1) << 53 || bits < -(INT64_C(1) << 53))) {
                fail("%s: element %zu is beyond 2^53, so it can't be compared with floats exactly",
                     side->source.name.path, i);
            }
            bits = float_nearest(type, is_float ? float_value(tensor->type, bits) : (double)bits);
        }
        qx_store_element(type, data, i, bits);
    }
    return data;
}

static void line_up(comparison *both, arena *memory)
{
    const qx_tensor *got = &both->got.tensor;
    const qx_tensor *want = &both->want.tensor;
    const size_t got_count = qx_elements_of(got);
    const size_t want_count = qx_elements_of(want);
    both->same_type = got->type == want->type;
    both->same_shape =
        shape_stands_for(&got->shape, &want->shape) || shape_stands_for(&want->shape, &got->shape);
    both->type = common_type(got->type, want->type);
    both->count = got_count < want_count ? got_count : want_count;
    both->shape = got_count != want_count ? (qx_shape){1, {both->count}}
                  : both->same_shape && want->shape.rank < 2 && got->shape.rank > 1 ? got->shape
                                                                                    : want->shape;
    both->got_data = widened(&both->got, both->type, both->count, memory);
    both->want_data = widened(&both->want, both->type, both->count, memory);
}

static bool is_piped(const char *spelled, arena *memory)
{
    tensor_name name;
    problem ignored;
    return tensor_name_parse(spelled, memory, &name, &ignored) && strcmp(name.path, "-") == 0;
}

static int compare(const arguments *given)
{
    const tensor_request request = {
        .type = argument_type(given, "--input-type", QX_INTEGER_TYPES | QX_FLOAT_TYPES, QX_ABSENT),
        .shape = argument_shape(given, "--shape")};
    const size_t shown = (size_t)argument_integer(given, "--show", 0, INT32_MAX, DEFAULT_SHOWN);
    arena *memory = given->memory;
    if (is_piped(given->operands[0], memory) && is_piped(given->operands[1], memory)) {
        fail("only one of the tensors can come from standard input");
    }
    comparison both = {0};
    open_operand(given, 0, &both.got);
    open_operand(given, 1, &both.want);
    read_both((operand *const[]){&both.got, &both.want}, request, memory);
    tensor_source_close(&both.got.source);
    tensor_source_close(&both.want.source);
    if (!both.want.source.shape_is_guess || both.want.tensor.shape.rank > 1) {
        lend_shape(&both.want, &both.got);
    }
    lend_shape(&both.got, &both.want);
    line_up(&both, memory);
    study_differences(&both, memory);
    if (argument_given(given, "--json")) {
        print_comparison_as_json(&both, shown);
    } else {
        print_comparison(&both, shown);
    }
    return is_equal(&both) ? 0 : EXIT_MISMATCH;
}

static const option options[] = {
    {"--input-type", "TYPE", "of both, where neither file states one, such as i8", 0, false},
    {"--shape", "DIMS", "of both, where neither file states one, such as 1,8,8,16", 0, false},
    {"--show", "N", "list the first N differences (default 10)", 0, false},
    {.name = "--json", .help = "print the comparison as JSON"},
    {0},
};

const command compare_command = {
    .name = "compare",
    .summary = "Set two tensors side by side, with the pattern of their differences.",
    .usage = "GOT WANT [options]",
    .example = "qx compare board-output.txt expected.npy",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = compare,
};
