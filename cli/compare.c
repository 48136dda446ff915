// qx compare: sets two tensors side by side.
#include "compare/report.h"

#include "arguments.h"
#include "formats/floats.h"
#include "formats/tensor_text.h"

#define DEFAULT_SHOWN 10

static void open_operand(const arguments *given, size_t position, operand *side)
{
    problem trouble;
    if (!tensor_source_open(&side->source, given->operands[position], tensor_max_bytes() / 2,
                            given->memory, &trouble)) {
        fail("%s", trouble.text);
    }
}

// What a file says of itself, before it is read as any type.
typedef struct preview {
    bool is_text;
    text_scan scan;
    qx_type type;  // QX_ABSENT if it states none
    bool is_bytes; // which have no sign of their own
    size_t count;  // 0 unless it states a shape
} preview;

static void read_binary(operand *side, const tensor_request *request, arena *memory)
{
    problem trouble;
    if (!tensor_source_read(&side->source, request, memory, &side->tensor, &trouble)) {
        fail("%s", trouble.text);
    }
}

// Reads a file that states its type and shape, and scans a text.
static preview look_at(operand *side, const tensor_request *request, arena *memory)
{
    const tensor_name *name = &side->source.name;
    preview seen = {.is_text = tensor_format_is_text(name->format), .type = name->type};
    problem trouble;
    if (seen.is_text) {
        if (!tensor_text_scan_source(&side->source, memory, &seen.scan, &trouble)) {
            fail("%s", trouble.text);
        }
        seen.type = seen.scan.type;
        seen.is_bytes = seen.scan.holds_bytes && qx_type_in(seen.type, QX_BYTE_TYPES);
        seen.count = seen.scan.has_shape ? seen.scan.count : 0;
    } else if (name->format != TENSOR_RAW) {
        read_binary(side, request, memory);
        seen.type = side->tensor.type;
        seen.count = qx_elements_of(&side->tensor);
    }
    return seen;
}

// The other's count settles doubts, such as whether a first column of 0, 1, 2 is data.
static void read_beside(operand *side, const preview *own, const preview *other,
                        tensor_request request, arena *memory)
{
    const bool takes_sign =
        own->is_bytes && !other->is_bytes && qx_type_in(other->type, QX_BYTE_TYPES);
    side->took_type = request.type == QX_ABSENT && other->type != QX_ABSENT &&
                      other->type != own->type && (own->type == QX_ABSENT || takes_sign);
    request.type = side->took_type ? other->type : request.type;
    if (side->source.name.format == TENSOR_RAW) {
        read_binary(side, &request, memory);
    }
    if (!own->is_text) {
        return;
    }
    const bool untyped = request.type == QX_ABSENT && own->type == QX_ABSENT;
    const text_request asked = {.type = untyped && other->scan.has_floats ? QX_F64 : request.type,
                                .shape = request.shape,
                                .known_count = other->count};
    text_tensor read;
    problem trouble;
    if (!tensor_text_convert(&own->scan, &asked, memory, &read, &trouble)) {
        fail("%s", trouble.text);
    }
    side->tensor = read.tensor;
    side->source.type_is_guess = untyped;
    side->source.shape_is_guess = read.shape_is_guess;
}

static void lend_shape(const operand *lender, operand *taker)
{
    if (taker->source.shape_is_guess &&
        text_layout_fits(&taker->tensor.shape, false, &lender->tensor.shape) &&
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
    const preview got = look_at(&both.got, &request, memory);
    const preview want = look_at(&both.want, &request, memory);
    read_beside(&both.got, &got, &want, request, memory);
    read_beside(&both.want, &want, &got, request, memory);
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
