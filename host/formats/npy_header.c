// The header of a .npy file: a magic string, a version, a length and a Python dictionary.
#include <ctype.h>
#include <stdlib.h>

#include "core/elements.h"
#include "core/names.h"
#include "formats/npy.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES 6
#define MAX_HEADER_BYTES 65535
#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<')

static const char *const type_codes[] = {
#define QX_ELEMENT(ID, name, bits, largest, tflite, numpy, ...) [QX_##ID] = (numpy),
#include "core/element_table.h"
};

// The types that are read as another.
static const struct {
    const char *code;
    qx_type type;
    qx_type unsigned_twin;
} other_codes[] = {{"b1", QX_U8, QX_ABSENT},
                   {"u2", QX_I32, QX_I16},
                   {"u4", QX_I64, QX_I32},
                   {"u8", QX_I64, QX_I64}};

typedef struct quoted {
    char text[32];
} quoted;

// Steps over white space, and over `word` if that comes next.
static bool take(const char **at, const char *word)
{
    *at += strspn(*at, " \t\r\n");
    const bool found = strncmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static bool take_quoted(const char **at, quoted *word)
{
    if (!take(at, "'") && !take(at, "\"")) {
        return false;
    }
    const char *end = strchr(*at, (*at)[-1]);
    if (end == NULL) {
        return false;
    }
    snprintf(word->text, sizeof word->text, "%.*s", (int)(end - *at), *at);
    *at = end + 1;
    return true;
}

static bool broken(const char *at, const char *wanted, problem *trouble)
{
    return PROBLEM(trouble, "the header is broken: expected %s at \"%.20s\"", wanted, at);
}

static bool take_type(const char **at, npy_header *header, problem *trouble)
{
    quoted descr;
    if (take(at, "[")) {
        return PROBLEM(trouble, "holds a structured array (save one field of it)");
    }
    if (!take_quoted(at, &descr)) {
        return broken(*at, "a type", trouble);
    }
    const char order = descr.text[0];
    const char *code = descr.text + (order != '\0' && strchr("<>|=", order) != NULL);
    header->swapped = (order == '<' || order == '>') && order != NATIVE_ORDER;
    for (size_t i = 0; i < QX_COUNT_OF(other_codes); i++) {
        if (strcmp(code, other_codes[i].code) == 0) {
            header->type = other_codes[i].type;
            header->unsigned_twin = other_codes[i].unsigned_twin;
            return true;
        }
    }
    for (size_t type = 0; type < QX_COUNT_OF(type_codes); type++) {
        if (type_codes[type] != NULL && strcmp(code, type_codes[type]) == 0) {
            header->type = (qx_type)type;
            return true;
        }
    }
    if (code[0] == 'O') {
        return PROBLEM(trouble, "holds pickled Python objects (save an array of numbers)");
    }
    return PROBLEM(
        trouble,
        "holds elements of type '%s' (use float16, float32, float64, bool or an integer type)",
        descr.text);
}

static bool take_order(const char **at, npy_header *header, problem *trouble)
{
    header->fortran_order = take(at, "True");
    return header->fortran_order || take(at, "False") || broken(*at, "True or False", trouble);
}

static bool take_shape(const char **at, npy_header *header, problem *trouble)
{
    if (!take(at, "(")) {
        return broken(*at, "a shape", trouble);
    }
    qx_shape *shape = &header->shape;
    for (bool separated = true; !take(at, ")"); separated = take(at, ",")) {
        if (!separated || !isdigit((unsigned char)**at)) {
            return broken(*at, "a dimension", trouble);
        }
        if (shape->rank == QX_MAX_RANK) {
            return PROBLEM(trouble, "the rank is above the limit of %d", QX_MAX_RANK);
        }
        char *end = NULL;
        const unsigned long long size = strtoull(*at, &end, 10);
        if (size > PTRDIFF_MAX) {
            return PROBLEM(trouble, "dimension %zu of the shape overflows", shape->rank);
        }
        shape->dims[shape->rank++] = (size_t)size;
        *at = end + (*end == 'L'); // as Python 2 wrote a long
    }
    return true;
}

static bool parse_dictionary(const char *at, npy_header *header, problem *trouble)
{
    struct {
        const char *name;
        bool (*take)(const char **at, npy_header *header, problem *trouble);
        bool seen;
    } keys[] = {{"descr", take_type, false},
                {"fortran_order", take_order, false},
                {"shape", take_shape, false}};

    if (!take(&at, "{")) {
        return broken(at, "{", trouble);
    }
    for (size_t entry = 0; entry < QX_COUNT_OF(keys); entry++) {
        const char *start = at;
        quoted name = {""};
        const bool named =
            (entry == 0 || take(&at, ",")) && take_quoted(&at, &name) && take(&at, ":");
        size_t key = 0;
        while (key < QX_COUNT_OF(keys) && strcmp(keys[key].name, name.text) != 0) {
            key++;
        }
        if (!named || key == QX_COUNT_OF(keys) || keys[key].seen) {
            return broken(start, "descr, fortran_order and shape, once each,", trouble);
        }
        keys[key].seen = true;
        if (!keys[key].take(&at, header, trouble)) {
            return false;
        }
    }
    (void)take(&at, ",");
    return (take(&at, "}") && at[strspn(at, " \t\r\n")] == '\0') || broken(at, "its end", trouble);
}

static bool read_header_length(FILE *stream, size_t *length, problem *trouble)
{
    unsigned char start[MAGIC_BYTES + 2] = {0};
    const size_t got = fread(start, 1, sizeof start, stream);
    if (got == 0) {
        return PROBLEM(trouble, "is empty");
    }
    if (memcmp(start, "PK", 2) == 0) {
        return PROBLEM(trouble, "is a zip archive, such as .npz (save one array with numpy.save)");
    }
    if (memcmp(start, MAGIC, MAGIC_BYTES) != 0) {
        return PROBLEM(trouble, "is not a .npy file (write one with numpy.save)");
    }
    const unsigned major = start[MAGIC_BYTES];
    const unsigned minor = start[MAGIC_BYTES + 1];
    unsigned char bytes[4] = {0};
    if (fread(bytes, major == 1 ? 2 : 4, 1, stream) != 1) {
        return PROBLEM(trouble, "is cut short in its header");
    }
    if (major < 1 || major > 3 || minor != 0) {
        return PROBLEM(trouble, "is .npy version %u.%u; qx reads 1.0, 2.0 and 3.0", major, minor);
    }
    *length = bytes[0] | (size_t)bytes[1] << 8;
    return (bytes[2] | bytes[3]) == 0 ||
           PROBLEM(trouble, "the header is longer than the limit of %d bytes", MAX_HEADER_BYTES);
}

bool npy_read_header(FILE *stream, npy_header *header, problem *trouble)
{
    size_t length = 0;
    if (!read_header_length(stream, &length, trouble)) {
        return false;
    }
    char text[MAX_HEADER_BYTES + 1];
    if (fread(text, 1, length, stream) != length) {
        return PROBLEM(trouble, "is cut short in its header");
    }
    text[length] = '\0';
    *header = (npy_header){0};
    return parse_dictionary(text, header, trouble);
}

void npy_write_header(FILE *stream, qx_type type, const qx_shape *shape)
{
    const shape_text dims = spell_shape(shape);
    char text[sizeof dims.text + 64];
    const int length = snprintf(
        text, sizeof text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }",
        qx_type_bits(type) == 8 ? '|' : NATIVE_ORDER, type_codes[type], (int)strlen(dims.text) - 2,
        dims.text + 1, shape->rank == 1 ? "," : "");
    // NumPy leaves room for the first dimension to grow to 21 digits, then pads with at least one
    // space and a newline so that the data starts at a multiple of 64.
    const int spare = shape->rank == 0 ? 0 : 21 - (int)strcspn(dims.text + 1, ",]");
    const int prefix = MAGIC_BYTES + 4;
    const int padded = (prefix + length + spare + 1) / 64 * 64 + 64 - prefix;
    fprintf(stream, MAGIC "%c%c%c%c%-*s\n", 1, 0, padded & 0xff, padded >> 8, padded - 1, text);
}
