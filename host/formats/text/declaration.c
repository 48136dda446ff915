// Types and shapes as C, NumPy and qx's own comment state them.
#include <stdlib.h>

#include "arrays.h"

// Adds a word of a type such as "unsigned char", and gives what follows it.
static const char *take_type_word(span word, qx_type *type, bool *is_unsigned)
{
    const qx_type named = type_named(word);
    if (span_is(word, "unsigned") || span_is(word, "long")) {
        *is_unsigned = true; // as far as this goes, a long is as foreign as an unsigned int
        *type = *type == QX_I8 ? QX_U8 : QX_ABSENT;
    } else if (named != QX_ABSENT && *type == QX_ABSENT) {
        *type = !*is_unsigned ? named : named == QX_I8 ? QX_U8 : QX_ABSENT;
    }
    return word.end;
}

const char *after_cast(const char *at, qx_type *type)
{
    *type = QX_ABSENT;
    if (*at == '(') {
        bool is_unsigned = false;
        const char *end = after(at + 1, BLANKS);
        while (is_letter(*end) || *end == '_') {
            end = after(take_type_word(name_at(end), type, &is_unsigned), BLANKS);
        }
        *type = *end == ')' ? *type : QX_ABSENT;
        return *type != QX_ABSENT ? after(end + 1, BLANKS) : at;
    }
    if (*at == 'n' && strncmp(at, "np.", 3) == 0 && *name_at(at + 3).end == '(') {
        *type = type_named(name_at(at + 3));
    }
    return *type != QX_ABSENT ? name_at(at + 3).end : at;
}

// A product of decimal numbers; NULL if it is anything else.
static const char *take_size(const char *at, size_t *size)
{
    *size = 1;
    do {
        at = after(at + (*at == '*'), SPACES);
        const size_t length = strspn(at, DIGITS);
        if (length == 0 || length > 18 || (length > 1 && *at == '0') ||
            __builtin_mul_overflow(*size, strtoull(at, NULL, 10), size)) {
            return NULL;
        }
        at = after(after(at + length, "uUlL"), SPACES);
    } while (*at == '*');
    return at;
}

// "[2][3]". A size that is missing, or a macro, leaves the shape to the braces.
static void take_dimensions(const char *at, description *stated)
{
    qx_shape shape = {0};
    for (; *at == '['; at = after(at + 1, SPACES)) {
        at = shape.rank < QX_MAX_RANK ? take_size(at + 1, &shape.dims[shape.rank++]) : NULL;
        if (at == NULL || *at != ']') {
            return;
        }
    }
    stated->has_shape = true;
    stated->shape = shape;
}

// Adds what a word of an integer type says that `type` can't.
static void note_integer_word(span word, description *stated)
{
    stated->holds_bits |= span_among(word, "unsigned uint16_t uint32_t uint64_t");
    if (span_among(word, "uint16_t uint16 short")) {
        stated->foreign_bits = 16;
    } else if (span_among(word, "uint64_t uint64")) {
        stated->foreign_bits = 64;
    } else if (span_among(word, "uint32_t uint32 unsigned long") && stated->foreign_bits == 0) {
        stated->foreign_bits = 32;
    }
}

span read_declaration(span text, description *stated)
{
    span name = {text.start, text.start};
    bool is_unsigned = false;
    bool is_signed = false;
    size_t depth = 0; // in __attribute__((...)) and its like
    for (const char *at = text.start; at < text.end;) {
        if (depth != 0 || !is_name_part(*at)) {
            depth += (size_t)(*at == '(') - (*at == ')' && depth != 0);
            at++;
            continue;
        }
        const span word = name_at(at);
        const char *next = after(word.end, SPACES);
        if (next[0] == '[' && next[1] != '[') {
            take_dimensions(next, stated);
            return word;
        }
        name = *next != '(' ? word : name;
        note_integer_word(word, stated);
        is_signed |= span_is(word, "signed");
        stated->holds_bytes |= !is_signed && span_among(word, "char uint8_t uint8 u8 byte");
        at = is_among(*next, "={") ? word.end : take_type_word(word, &stated->type, &is_unsigned);
    }
    return name;
}

// "(2, 3)" or "[2, 3]"; gives what follows, or NULL.
static const char *take_shape(const char *at, description *stated)
{
    qx_shape shape = {0};
    if (!is_among(*at++, "([")) {
        return NULL;
    }
    for (; !is_among(*at, ")]"); at = after(at, "," SPACES)) {
        at = shape.rank < QX_MAX_RANK ? take_size(at, &shape.dims[shape.rank++]) : NULL;
        if (at == NULL) {
            return NULL;
        }
    }
    stated->has_shape = true;
    stated->shape = shape;
    return at + 1;
}

static bool take_dtype(const char *at, description *stated, fault *found)
{
    span name = name_at(after(at, "'\""));
    while (*name.end == '.') {
        name = name_at(name.end + 1);
    }
    // Python's own int and float are 64 bits wide, but torch.float is not.
    const bool is_python = name.start == at && span_among(name, "int float");
    stated->type = !is_python ? type_named(name) : *at == 'i' ? QX_I64 : QX_F64;
    note_integer_word(name, stated);
    if (span_among(name, "qint8 quint8 qint32")) {
        return FAULT(found, at, "PyTorch prints a quantized tensor dequantized: print int_repr()");
    }
    return true;
}

bool read_arguments(span text, description *stated, fault *found)
{
    for (const char *at = text.start; at < text.end; at++) {
        const span key = name_at(at);
        const char *sign = after(key.end, BLANKS);
        if (*sign == '=' && span_is(key, "shape")) {
            (void)take_shape(after(sign + 1, BLANKS), stated);
        } else if (*sign == '=' && span_is(key, "dtype") &&
                   !take_dtype(after(sign + 1, BLANKS), stated, found)) {
            return false;
        }
        at = sign > at ? sign - 1 : at;
    }
    return true;
}

bool read_type_comment(const char *text, description *stated)
{
    const char *mark = after(text, SPACES);
    const char *at = after(after(mark, "#/"), BLANKS);
    if (at == mark || strncmp(at, "tensor: ", 8) != 0) {
        return false;
    }
    const span type = name_at(at + 8);
    description read = {.type = type_named(type)};
    at = take_shape(after(type.end, BLANKS), &read);
    if (at == NULL || read.type == QX_ABSENT) {
        return false;
    }
    read.bare_hex = strncmp(at, " in hex", 7) == 0;
    *stated = read;
    return true;
}
