// Reads two tensor files, each with what the other says of type and shape, and lines them up.
#include <string.h>

#include "analysis/comparison.h"
#include "formats/floats.h"
#include "formats/tensor_text.h"

// What a file says of itself, before it is read as any type.
typedef struct preview {
    bool is_text;
    text_scan scan;
    qx_type type;  // QX_ABSENT if it states none
    bool is_bytes; // which have no sign of their own
    size_t count;  // 0 unless it states a shape
} preview;

// Reads a file that states its type and shape, and scans a text.
static bool look_at(operand *side, const tensor_request *request, preview *seen, arena *memory,
                    problem *trouble)
{
    const tensor_name *name = &side->source.name;
    *seen = (preview){.is_text = tensor_format_is_text(name->format), .type = name->type};
    if (seen->is_text) {
        if (!tensor_text_scan_source(&side->source, memory, &seen->scan, trouble)) {
            return false;
        }
        seen->type = seen->scan.type;
        seen->is_bytes = seen->scan.holds_bytes && qx_type_in(seen->type, QX_BYTE_TYPES);
        seen->count = seen->scan.has_shape ? seen->scan.count : 0;
    } else if (name->format != TENSOR_RAW) {
        if (!tensor_source_read(&side->source, request, memory, &side->tensor, trouble)) {
            return false;
        }
        seen->type = side->tensor.type;
        seen->count = qx_elements_of(&side->tensor);
    }
    return true;
}

// The other's count settles doubts, such as whether a first column of 0, 1, 2 is data.
static bool read_beside(operand *side, const preview *own, const preview *other,
                        tensor_request request, arena *memory, problem *trouble)
{
    const bool takes_sign =
        own->is_bytes && !other->is_bytes && qx_type_in(other->type, QX_BYTE_TYPES);
    side->took_type = request.type == QX_ABSENT && other->type != QX_ABSENT &&
                      other->type != own->type && (own->type == QX_ABSENT || takes_sign);
    request.type = side->took_type ? other->type : request.type;
    if (side->source.name.format == TENSOR_RAW) {
        return tensor_source_read(&side->source, &request, memory, &side->tensor, trouble);
    }
    if (!own->is_text) {
        return true;
    }
    const bool untyped = request.type == QX_ABSENT && own->type == QX_ABSENT;
    const text_request asked = {.type = untyped && other->scan.has_floats ? QX_F64 : request.type,
                                .shape = request.shape,
                                .known_count = other->count};
    text_tensor read;
    if (!tensor_text_convert(&own->scan, &asked, memory, &read, trouble)) {
        return false;
    }
    side->tensor = read.tensor;
    side->source.type_is_guess = untyped;
    side->source.shape_is_guess = read.shape_is_guess;
    return true;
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

static bool widen(const operand *side, qx_type type, size_t count, void **data, arena *memory,
                  problem *trouble)
{
    const qx_tensor *tensor = &side->tensor;
    if (tensor->type == type) {
        *data = tensor->data;
        return true;
    }
    if (count > tensor_max_bytes() / qx_bytes_of(type, 1)) {
        return PROBLEM(trouble, "%s: as %s it takes more than the limit of %zu MiB a tensor",
                       side->source.name.path, qx_type_name(type), tensor_max_bytes() >> 20);
    }
    *data = arena_take(memory, count, qx_bytes_of(type, 1));
    for (size_t i = 0; i < count; i++) {
        int64_t bits = qx_load_element(tensor->type, tensor->data, i);
        if (qx_type_in(type, QX_FLOAT_TYPES)) {
            const bool is_float = qx_type_in(tensor->type, QX_FLOAT_TYPES);
            if (!is_float && (bits > INT64_C(1) << 53 || bits < -(INT64_C(1) << 53))) {
                return PROBLEM(
                    trouble,
                    "%s: element %zu is beyond 2^53, so it can't be compared with floats exactly",
                    side->source.name.path, i);
            }
            bits = float_nearest(type, is_float ? float_value(tensor->type, bits) : (double)bits);
        }
        qx_store_element(type, *data, i, bits);
    }
    return true;
}

static bool line_up(comparison *both, arena *memory, problem *trouble)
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
    return widen(&both->got, both->type, both->count, &both->got_data, memory, trouble) &&
           widen(&both->want, both->type, both->count, &both->want_data, memory, trouble);
}

static bool is_piped(const char *spelled, arena *memory)
{
    tensor_name name;
    problem ignored;
    return tensor_name_parse(spelled, memory, &name, &ignored) && strcmp(name.path, "-") == 0;
}

static bool read_operands(comparison *both, const tensor_request *request, arena *memory,
                          problem *trouble)
{
    preview got;
    preview want;
    return look_at(&both->got, request, &got, memory, trouble) &&
           look_at(&both->want, request, &want, memory, trouble) &&
           read_beside(&both->got, &got, &want, *request, memory, trouble) &&
           read_beside(&both->want, &want, &got, *request, memory, trouble);
}

bool compare_files(comparison *both, const char *got, const char *want,
                   const tensor_request *request, arena *memory, problem *trouble)
{
    *both = (comparison){0};
    if (is_piped(got, memory) && is_piped(want, memory)) {
        return PROBLEM(trouble, "only one of the tensors can come from standard input");
    }
    const size_t max_bytes = tensor_max_bytes() / 2;
    if (!tensor_source_open(&both->got.source, got, max_bytes, memory, trouble)) {
        return false;
    }
    bool good = tensor_source_open(&both->want.source, want, max_bytes, memory, trouble);
    if (good) {
        good = read_operands(both, request, memory, trouble);
        tensor_source_close(&both->want.source);
    }
    tensor_source_close(&both->got.source);
    if (!good) {
        return false;
    }
    if (!both->want.source.shape_is_guess || both->want.tensor.shape.rank > 1) {
        lend_shape(&both->want, &both->got);
    }
    lend_shape(&both->got, &both->want);
    if (!line_up(both, memory, trouble)) {
        return false;
    }
    study_differences(both, memory);
    return true;
}
