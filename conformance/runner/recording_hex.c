// Reads a Verilog memory file: hex words, comments and @addresses.
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "core/elements.h"
#include "recording.h"
#include "vectors/text_decoding.h"

#define MAX_WORD 40

typedef struct scanner {
    FILE *stream;
    size_t line;
    problem *trouble;
} scanner;

static int next(scanner *in)
{
    const int byte = getc_unlocked(in->stream);
    in->line += byte == '\n';
    return byte;
}

// After a slash.
static bool skip_comment(scanner *in)
{
    const int kind = getc_unlocked(in->stream);
    if (kind != '/' && kind != '*') {
        return PROBLEM(in->trouble, "a '/' starts no comment");
    }
    for (int before = 0, byte; (byte = next(in)) != EOF; before = byte) {
        if (kind == '/' ? byte == '\n' : before == '*' && byte == '/') {
            return true;
        }
    }
    return kind == '/' || PROBLEM(in->trouble, "a comment never ends");
}

// Without its underscores; "" at the end of the file.
static bool next_word(scanner *in, char word[MAX_WORD + 1])
{
    int byte = next(in);
    for (; isspace(byte) || byte == '/'; byte = next(in)) {
        if (byte == '/' && !skip_comment(in)) {
            return false;
        }
    }
    size_t length = 0;
    for (; byte != EOF && !isspace(byte) && byte != '/'; byte = getc_unlocked(in->stream)) {
        if (!isprint(byte)) {
            return PROBLEM(in->trouble, "byte 0x%02x is not ASCII text", (unsigned)byte);
        }
        if (length == MAX_WORD) {
            return PROBLEM(in->trouble, "a word is too long: give one element a word");
        }
        if (byte != '_' || length == 0) {
            word[length++] = (char)byte;
        }
    }
    word[length] = '\0';
    if (ferror(in->stream) || (byte != EOF && ungetc(byte, in->stream) == EOF)) {
        return PROBLEM(in->trouble, "can't read: %s", strerror(errno));
    }
    return true;
}

static bool parse_digits(const char *word, uint64_t *value, problem *trouble)
{
    const size_t length = strlen(word);
    const bool is_c = length > 2 && strncmp(word, "0x", 2) == 0 && isxdigit((unsigned char)word[2]);
    if (length == 0 || strspn(word, "0123456789abcdefABCDEFxXzZ") != length) {
        return PROBLEM(trouble, "'%s' is not hex (write two's complement, with %%h)", word);
    }
    if (strpbrk(word, "xXzZ") != NULL) {
        return PROBLEM(trouble, "'%s' has %s bits%s", word,
                       strpbrk(word, "xX") != NULL ? "unknown (x)" : "undriven (z)",
                       is_c ? ", or a 0x in front, which must go" : "");
    }
    if (length > 16) {
        return PROBLEM(trouble, "'%s' has more than 16 digits", word);
    }
    *value = strtoull(word, NULL, 16);
    return true;
}

// A word wider than its type must hold a value of the type, so that dropping its high bits can't
// hide a missing clamp.
static bool parse_element(const char *word, qx_type type, int64_t *element, problem *trouble)
{
    uint64_t value = 0;
    if (!parse_digits(word, &value, trouble)) {
        return false;
    }
    const size_t width = strlen(word) * 4;
    const size_t bits = qx_type_bits(type);
    if (bits != 0 && width > bits) {
        const bool is_signed = qx_type_in(type, QX_INTEGER_TYPES) && type != QX_U8;
        const uint64_t high = value >> (bits - is_signed);
        const uint64_t ones = UINT64_MAX >> (64 - width) >> (bits - is_signed);
        if (high != 0 && !(is_signed && high == ones)) {
            return PROBLEM(trouble, "'%s' is outside %s", word, qx_type_name(type));
        }
    }
    *element = (int64_t)value;
    return true;
}

static bool read_words(scanner *in, qx_type type, void *data, bool *given, size_t count)
{
    for (uint64_t address = 0;;) {
        char word[MAX_WORD + 1];
        if (!next_word(in, word)) {
            return false;
        }
        if (word[0] == '\0') {
            return true;
        }
        if (word[0] == '@') {
            if (!parse_digits(word + 1, &address, in->trouble)) {
                return false;
            }
            continue;
        }
        if (address >= count) {
            return PROBLEM(in->trouble, "'%s' lies beyond the output's %zu elements", word, count);
        }
        int64_t element = 0;
        if (given[address] ? PROBLEM(in->trouble, "it is given twice")
                           : parse_element(word, type, &element, in->trouble)) {
            qx_store_element(type, data, (size_t)address, element);
            given[address++] = true;
        } else {
            problem_locate(in->trouble, "element %zu", (size_t)address);
            return false;
        }
    }
}

bool read_hex_memory(FILE *stream, const qx_tensor *tensor, void *data, size_t *line, arena *memory,
                     problem *trouble)
{
    const size_t count = qx_elements_of(tensor);
    bool *given = arena_take(memory, count, sizeof *given);
    scanner in = {text_decode_stream(stream, memory, trouble), 1, trouble};
    if (in.stream == NULL) {
        *line = 0;
        return false;
    }
    const bool good = read_words(&in, tensor->type, data, given, count);
    fclose(in.stream);
    if (!good) {
        *line = in.line;
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!given[i]) {
            *line = 0;
            return PROBLEM(trouble, "element %zu of %zu is missing", i, count);
        }
    }
    return true;
}
