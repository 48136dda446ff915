// Reads a tensor's text, and holds it against the type and shape that are expected or stated.
#include "cleaning.h"
#include "values.h"
#include "vectors/tensor_file.h"
#include "vectors/tensor_text.h"
#include "vectors/text_decoding.h"

// Whether an array that is declared as one type may be read as another.
static bool may_read_as(const description *declared, qx_type type)
{
    const qx_type stated = declared->type;
    return stated == QX_ABSENT || stated == type || (stated == QX_I8 && type == QX_I4) ||
           (declared->holds_bytes && qx_type_in(type, QX_BYTE_TYPES | QX_ONLY(QX_I4))) ||
           (qx_type_in(stated, QX_WIDE_TYPES) && qx_type_in(type, QX_INTEGER_TYPES)) ||
           (stated == QX_F64 && qx_type_in(type, QX_FLOAT_TYPES));
}

// The type that gives integers their values, unless it is `type` or they are bits of its width.
static qx_type type_of_values(const description *stated, qx_type type)
{
    const size_t bits =
        stated->type != QX_ABSENT ? qx_type_bits(stated->type) : stated->foreign_bits;
    if (!qx_type_in(type, QX_INTEGER_TYPES) || bits == 0 || bits == qx_type_bits(type)) {
        return QX_ABSENT;
    }
    if (stated->type == QX_ABSENT) {
        return QX_I64;
    }
    return stated->type;
}

// A flat list fits any shape of its count, as do lines, unless they are the shape transposed.
static bool fits_shape(const qx_shape *given, bool firm, const qx_shape *shape)
{
    const qx_shape have = shape_squeezed(given);
    const qx_shape want = shape_squeezed(shape);
    if (have.rank < 2 || want.rank < 2 || qx_same_shape(&have, &want)) {
        return true;
    }
    return !firm && !(want.rank == 2 && have.dims[0] == want.dims[1]);
}

static bool check_shape(const text_array *array, const array_values *read, const qx_shape *shape,
                        const char *whose, fault *found)
{
    size_t count = 0;
    if (qx_element_count(shape, &count) != QX_OK) {
        return FAULT(found, array->values.start, "%s shape has too many elements", whose);
    }
    if (count != read->count) {
        const doubt *unsure = &read->unsure;
        return FAULT(found, unsure->cause != NULL ? unsure->at : array->values.start,
                     "there are %zu values, but %s shape %s has %zu%s%s", read->count, whose,
                     spell_shape(shape).text, count, unsure->cause != NULL ? ": " : "",
                     unsure->cause != NULL ? unsure->cause : "");
    }
    const bool by_lines = read->lines.rank != 0;
    const qx_shape *layout = by_lines ? &read->lines : &read->shape;
    return count == 0 || fits_shape(layout, read->bracketed && !by_lines, shape) ||
           FAULT(found, array->values.start,
                 "the values are laid out as %s, but %s shape is %s (transpose them, or write one "
                 "flat list)",
                 spell_shape(layout).text, whose, spell_shape(shape).text);
}

static bool settle_shape(const text_array *array, array_values *read, const text_request *request,
                         text_tensor *result, fault *found)
{
    const description *stated = &array->stated;
    if (stated->has_shape) {
        if (!check_shape(array, read, &stated->shape, "the declared", found)) {
            return false;
        }
        *read = (array_values){.count = read->count, .shape = stated->shape, .bracketed = true};
    }
    result->tensor.shape = request->shape != NULL ? *request->shape : read->shape;
    if (request->shape != NULL) {
        return check_shape(array, read, request->shape, "the expected", found);
    }
    result->shape_is_guess = !read->bracketed;
    if (read->unsure.cause != NULL) {
        const char *advice =
            request->shape_advice != NULL ? request->shape_advice : "give the shape";
        return read->count == 0 ? FAULT(found, read->unsure.at, "%s", read->unsure.cause)
                                : FAULT(found, read->unsure.at, "%s; if all is as it should be, %s",
                                        read->unsure.cause, advice);
    }
    return read->count != 0 || read->bracketed || FAULT(found, NULL, "has no numbers");
}

static bool read_array(const text_array *array, const text_request *request, arena *memory,
                       text_tensor *result, fault *found)
{
    const qx_type stated = array->stated.type;
    number_rules rules = {
        .type = request->type != QX_ABSENT ? request->type : stated,
        .hex_is_value = array->stated.is_c && qx_type_in(stated, QX_FLOAT_TYPES),
        .bits_only = array->stated.holds_bits,
        .unsigned_bytes = qx_type_bits(stated) <= 8,
    };
    if (!may_read_as(&array->stated, rules.type)) {
        return FAULT(found, array->values.start, "the values are declared as %s, not %s%s",
                     qx_type_name(stated), qx_type_name(rules.type),
                     array->stated.holds_bytes ? " (if they are its bytes, give the binary file)"
                                               : "");
    }
    result->type_is_guess = rules.type == QX_ABSENT;
    rules.declared = type_of_values(&array->stated, rules.type);
    rules.may_be_real = stated == QX_ABSENT && request->takes_reals;
    if (result->type_is_guess) {
        rules.type = QX_I64;
    }
    const size_t most = most_values(array->values);
    const size_t allowed = request->max_bytes != 0 && request->max_bytes < SIZE_MAX / 8
                               ? request->max_bytes * 8 / element_bits(rules.type)
                               : most;
    const size_t room = most < allowed ? most : allowed;
    void *data = arena_take(memory, qx_bytes_of(rules.type, room), 1);
    array_values read;
    bool good = read_values(array, &rules, result->type_is_guess, data, room, &read, found);
    if (read.met_fraction) {
        rules.type = QX_F64;
        good = read_values(array, &rules, false, data, room, &read, found);
    }
    if (good && read.count > room) {
        return FAULT(found, NULL, "its %zu values are more than the limit of %zu bytes", read.count,
                     request->max_bytes);
    }
    result->tensor = (qx_tensor){.type = rules.type, .data = data};
    return good && settle_shape(array, &read, request, result, found);
}

static bool read_text(file_bytes text, const text_request *request, arena *scratch, arena *memory,
                      text_tensor *result, fault *found)
{
    if (strlen(text.data) != text.size) {
        return FAULT(found, text.data + strlen(text.data),
                     "there is a zero byte: this is binary, or UTF-16 without a byte order mark");
    }
    description comment = {0};
    const bool commented = read_type_comment(text.data, &comment);
    const bool bare_hex = commented ? comment.bare_hex : request->style == TEXT_HEX;
    text_array array;
    bool several = false;
    log_style style;
    if (!clean_text(text.data, scratch, &style, found) ||
        !find_array(text.data, request->name, bare_hex, &array, &several, found) ||
        !check_line_numbers(&style, array.values, &array.unsure, found)) {
        return false;
    }
    raise_doubt(&array.unsure, style.unsure.at, style.unsure.cause);
    // The comment knows more than a declaration only of the types that C lacks, and of the shape.
    if (commented && !several) {
        const bool as_bits = array.stated.type == QX_ABSENT;
        array.stated.is_c &= !as_bits; // or its hex would count as values
        array.stated.type = as_bits || comment.type == QX_I4 ? comment.type : array.stated.type;
        array.stated.holds_bytes = false;
        array.stated.has_shape = true;
        array.stated.shape = comment.shape;
    }
    array.stated.bare_hex = bare_hex;
    return read_array(&array, request, memory, result, found);
}

static size_t line_of(const char *text, const char *place)
{
    size_t line = 1;
    for (; text < place; text++) {
        line += *text == '\n';
    }
    return line;
}

bool tensor_text_read(const char *bytes, size_t size, const text_request *request, arena *memory,
                      text_tensor *found, problem *trouble)
{
    *found = (text_tensor){0};
    arena scratch = {0};
    file_bytes text = {0};
    fault failure = {0};
    const bool good =
        (size <= TEXT_MAX_BYTES ||
         PROBLEM(&failure.cause, "is larger than the limit of %zu MiB for text (use .npy)",
                 TEXT_MAX_BYTES >> 20)) &&
        text_decode(bytes, size, &scratch, &text, &failure.cause) &&
        read_text(text, request, &scratch, memory, found, &failure);
    if (!good) {
        *trouble = failure.cause;
        if (failure.at != NULL && text.data != NULL) {
            problem_locate(trouble, "%s:%zu", request->path, line_of(text.data, failure.at));
        } else {
            problem_locate(trouble, "%s", request->path);
        }
    }
    arena_clear(&scratch);
    return good;
}
