// Writes a tensor as plain text, CSV, a C array or a Verilog memory.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "formats/floats.h"
#include "formats/tensor_file.h"
#include "formats/tensor_text.h"
#include "formats/text_words.h"

#define C_KEYWORDS                                                                                 \
    "auto bool break case char class const continue default delete do double else enum extern "    \
    "false float for goto if inline int long new register restrict return short signed sizeof "    \
    "static struct switch template this true typedef union unsigned void volatile while nan inf "  \
    "infinity"

static float_text spell_float(qx_type type, int64_t bits)
{
    const double value = float_value(type, bits);
    if (isnan(value)) {
        const bool negative = ((uint64_t)bits >> (element_bits(type) - 1) & 1) != 0;
        return negative ? (float_text){"-nan"} : (float_text){"nan"};
    }
    if (type == QX_F64) {
        return spell_f64(value);
    }
    // That spelling is for a reader that rounds twice. Very rarely, rounding once differs.
    float_text spelled = spell_f32((float)value);
    if (strtof(spelled.text, NULL) != (float)value) {
        snprintf(spelled.text, sizeof spelled.text, "%.8e", value);
    }
    return spelled;
}

static void write_decimal(FILE *stream, qx_type type, int64_t element)
{
    if (qx_type_in(type, QX_FLOAT_TYPES)) {
        fputs(spell_float(type, element).text, stream);
    } else {
        fprintf(stream, "%" PRId64, element);
    }
}

static void write_bits(FILE *stream, qx_type type, int64_t element)
{
    const size_t bits = element_bits(type);
    fprintf(stream, "%0*" PRIx64, (int)bits / 4, (uint64_t)element & (UINT64_MAX >> (64 - bits)));
}

static void write_c_constant(FILE *stream, qx_type type, int64_t element)
{
    if (type == QX_F16 || type == QX_BF16) {
        fputs("0x", stream);
        write_bits(stream, type, element);
    } else if (type == QX_I64 && element == INT64_MIN) {
        fputs("INT64_MIN", stream);
    } else if (qx_type_in(type, QX_FLOAT_TYPES) && !isfinite(float_value(type, element))) {
        fputs(*spell_float(type, element).text == '-' ? "-" : "", stream);
        fputs(isnan(float_value(type, element)) ? "NAN" : "INFINITY", stream);
    } else {
        write_decimal(stream, type, element);
        fputs(type == QX_F32 ? "f" : "", stream);
    }
}

typedef struct line_style {
    void (*write)(FILE *stream, qx_type type, int64_t element);
    size_t columns;
    const char *start;
    const char *between;
    const char *end;
} line_style;

static void write_lines(FILE *stream, const qx_tensor *tensor, line_style style)
{
    const size_t count = qx_elements_of(tensor);
    for (size_t i = 0; i < count; i++) {
        fputs(i % style.columns == 0 ? style.start : style.between, stream);
        style.write(stream, tensor->type, qx_load_element(tensor->type, tensor->data, i));
        if ((i + 1) % style.columns == 0 || i + 1 == count) {
            fputs(style.end, stream);
        }
    }
}

static void write_identifier(FILE *stream, const char *name)
{
    name = name != NULL && *name != '\0' ? name : "tensor";
    if (!is_letter(*name) || span_among((span){name, name + strlen(name)}, C_KEYWORDS)) {
        fputs("tensor_", stream);
    }
    for (; *name != '\0'; name++) {
        fputc(is_name_part(*name) ? *name : '_', stream);
    }
}

const char *c_type_of(qx_type type)
{
    static const char *const c_types[] = {
#define QX_ELEMENT(ID, name, bits, largest, tflite, numpy, dtype, c_type) [QX_##ID] = (c_type),
#include "core/element_table.h"
    };
    if (c_types[type] != NULL) {
        return c_types[type];
    }
    return qx_type_bits(type) == 16 ? "uint16_t" : "int8_t";
}

static void write_c_array(FILE *stream, const qx_tensor *tensor, const char *name)
{
    const bool is_real = tensor->type == QX_F32 || tensor->type == QX_F64;
    const char *header = tensor->type == QX_BOOL ? "stdbool" : "stdint";
    fprintf(stream, "#include <%s.h>\n", is_real ? "math" : header);
    if (qx_elements_of(tensor) == 0) {
        fputs("// C has no empty arrays.\n", stream);
        return;
    }
    fprintf(stream, "\nstatic const %s ", c_type_of(tensor->type));
    write_identifier(stream, name);
    fprintf(stream, "[%zu] = {\n", qx_elements_of(tensor));
    const size_t bits = qx_type_bits(tensor->type);
    write_lines(stream, tensor,
                (line_style){write_c_constant,
                             bits <= 8    ? 16
                             : bits == 16 ? 8
                                          : 4,
                             "    ", ", ", ",\n"});
    fputs("};\n", stream);
}

void tensor_text_write(FILE *stream, const qx_tensor *tensor, text_style style, const char *name)
{
    const qx_shape *shape = &tensor->shape;
    if (style != TEXT_CSV) {
        fprintf(stream, "%s tensor: %s %s%s\n", style == TEXT_PLAIN ? "#" : "//",
                qx_type_name(tensor->type), spell_shape(shape).text,
                style == TEXT_HEX ? " in hex" : "");
    }
    if (style == TEXT_C) {
        write_c_array(stream, tensor, name);
    } else if (style == TEXT_HEX) {
        write_lines(stream, tensor, (line_style){write_bits, 1, "", "", "\n"});
    } else {
        const size_t columns = shape->rank > 1 ? shape->dims[shape->rank - 1] : 1;
        write_lines(stream, tensor,
                    (line_style){write_decimal, columns, "", style == TEXT_CSV ? "," : " ", "\n"});
    }
}
