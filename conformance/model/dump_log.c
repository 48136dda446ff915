// A serial log with lines such as "tensor-17: 1 -2 3" among others (docs/models.md).
//
// A tensor must get exactly as many values as it has elements. That turns lost lines, and chatter
// that was taken for values, into errors.
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "conformance/device_dump.h"
#include "conformance/trial.h"
#include "core/elements.h"
#include "vectors/text_decoding.h"

#define MAX_LOG_BYTES ((size_t)256 << 20)
#define TAG "tensor-"
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define BLANKS " \t"
#define SEPARATORS BLANKS ","

// The tensor whose values are coming.
typedef struct block {
    const qx_tensor *tensor; // NULL before the first, and for one that is passed over
    size_t index;
    size_t line;        // of its first tag
    const char *prefix; // what stood before its last tag, such as a timestamp
    bool hex;
    size_t wanted;
    size_t got;
    void *data;
    bool has_bare_lines;
    bool has_negative;
    bool has_unsigned; // a decimal above the type's top
} block;

typedef struct log_reader {
    device_dump *dump;
    arena *memory;
    problem *trouble;
    size_t line;
    size_t last_value_line;
    block now;
} log_reader;

// Drops what a board's reset sends: zero bytes, and noise at the start of a line.
static void drop_noise(file_bytes *file)
{
    char *out = file->data;
    for (size_t i = 0; i < file->size; i++) {
        const unsigned char byte = (unsigned char)file->data[i];
        const bool starts_line = out == file->data || out[-1] == '\n';
        if (byte != 0 && (!starts_line || byte < 0x80)) {
            *out++ = (char)byte;
        }
    }
    *out = '\0';
}

static bool store(log_reader *reader, int64_t value)
{
    block *now = &reader->now;
    if (now->got == now->wanted) {
        return PROBLEM(reader->trouble, "tensor %zu gets more values than its %zu elements",
                       now->index, now->wanted);
    }
    qx_store_element(now->tensor->type, now->data, now->got++, value);
    reader->last_value_line = reader->line;
    return true;
}

static bool take_decimal(log_reader *reader, const char *word, int length)
{
    block *now = &reader->now;
    const qx_type type = now->tensor->type;
    if (qx_type_in(type, QX_FLOAT_TYPES)) {
        return PROBLEM(reader->trouble, "tensor %zu is %s: print each element's bits, in hex",
                       now->index, qx_type_name(type));
    }
    const char *digits = word + (*word == '-' || *word == '+');
    if (digits[0] == '0' && isdigit((unsigned char)digits[1])) {
        return PROBLEM(reader->trouble,
                       "'%.*s' has a leading zero; for hex write \"" TAG "%zu hex:\"", length, word,
                       now->index);
    }
    errno = 0;
    const long long value = strtoll(word, NULL, 10);
    if (errno != 0 || value < qx_type_min(type) ||
        value > (type == QX_I8 ? UINT8_MAX : qx_type_max(type))) {
        return PROBLEM(reader->trouble, "'%.*s' is outside %s, the type of tensor %zu", length,
                       word, qx_type_name(type), now->index);
    }
    now->has_negative = now->has_negative || value < 0;
    now->has_unsigned = now->has_unsigned || value > qx_type_max(type);
    if (now->has_negative && now->has_unsigned) {
        return PROBLEM(reader->trouble,
                       "tensor %zu is i8, but has values both below 0 and above 127", now->index);
    }
    return store(reader, value);
}

// One element's bits. printf's %x widens a negative one to 32 bits.
static bool take_bits(log_reader *reader, const char *word, int length)
{
    const qx_type type = reader->now.tensor->type;
    const size_t width = qx_type_bits(type);
    errno = 0;
    const unsigned long long bits = strtoull(word, NULL, 16);
    const bool widened = type != QX_U8 && width >= 4 && width < 32 &&
                         bits >> (width - 1) == UINT32_MAX >> (width - 1);
    if (errno != 0 || (width < 64 && bits >> width != 0 && !widened)) {
        return PROBLEM(reader->trouble, "'%.*s' is outside %s, the type of tensor %zu", length,
                       word, qx_type_name(type), reader->now.index);
    }
    return store(reader, (int64_t)bits);
}

// Only bytes may run together: the order of a wider element's bytes would be a guess.
static bool take_hex(log_reader *reader, const char *word, size_t length)
{
    if (qx_type_bits(reader->now.tensor->type) != 8 || length % 2 != 0) {
        return take_bits(reader, word, length < 40 ? (int)length : 40);
    }
    for (size_t i = 0; i < length; i += 2) {
        if (!take_bits(reader, (const char[]){word[i], word[i + 1], '\0'}, 2)) {
            return false;
        }
    }
    return true;
}

typedef enum word_kind {
    WORD_OTHER,
    WORD_DECIMAL,
    WORD_0X,
    WORD_HEX
} word_kind;

static word_kind kind_of(const char *word, size_t length, bool hex)
{
    if (length > 2 && word[0] == '0' && (word[1] == 'x' || word[1] == 'X')) {
        return strspn(word + 2, HEX_DIGITS) == length - 2 ? WORD_0X : WORD_OTHER;
    }
    if (hex) {
        return strspn(word, HEX_DIGITS) == length ? WORD_HEX : WORD_OTHER;
    }
    const size_t sign = *word == '-' || *word == '+';
    return length > sign && strspn(word + sign, DIGITS) == length - sign ? WORD_DECIMAL
                                                                         : WORD_OTHER;
}

// Moves to the next word, and gives its length; 0 at the end of the line.
static size_t next_word(const char **at)
{
    *at += strspn(*at, SEPARATORS);
    return strcspn(*at, SEPARATORS);
}

static bool is_only_values(const char *at, bool hex)
{
    size_t words = 0;
    for (size_t length; (length = next_word(&at)) != 0; at += length, words++) {
        if (kind_of(at, length, hex) == WORD_OTHER) {
            return false;
        }
    }
    return words != 0;
}

static bool take_values(log_reader *reader, const char *at)
{
    for (size_t length; (length = next_word(&at)) != 0; at += length) {
        const word_kind kind = kind_of(at, length, reader->now.hex);
        const int shown = length < 40 ? (int)length : 40;
        if (kind == WORD_OTHER) {
            return PROBLEM(
                reader->trouble,
                "'%.*s' is no value of tensor %zu (write integers, 0x and hex digits, or "
                "bare hex digits after \"" TAG "%zu hex:\")",
                shown, at, reader->now.index, reader->now.index);
        }
        if (!(kind == WORD_HEX  ? take_hex(reader, at, length)
              : kind == WORD_0X ? take_bits(reader, at, shown)
                                : take_decimal(reader, at, shown))) {
            return false;
        }
    }
    return true;
}

// A tensor may come again, as from a firmware that loops, but only with the same values.
static bool finish_block(log_reader *reader)
{
    const block *now = &reader->now;
    if (now->tensor == NULL) {
        return true;
    }
    void **kept = &reader->dump->values[now->index];
    if (now->got == now->wanted &&
        (*kept == NULL || memcmp(*kept, now->data, qx_tensor_bytes(now->tensor)) == 0)) {
        *kept = now->data;
        return true;
    }
    reader->line = now->line;
    return now->got != now->wanted
               ? PROBLEM(reader->trouble, "tensor %zu has %zu elements, but the log gives %zu",
                         now->index, now->wanted, now->got)
               : PROBLEM(reader->trouble,
                         "tensor %zu comes again with other values (keep one run in the log)",
                         now->index);
}

static bool start_block(log_reader *reader, unsigned long long index)
{
    if (!finish_block(reader)) {
        return false;
    }
    if (index >= reader->dump->count) {
        return PROBLEM(reader->trouble, "the model has no tensor %llu (it has %zu)", index,
                       reader->dump->count);
    }
    const qx_tensor *tensor = &reader->dump->tensors[index];
    reader->now = (block){
        .tensor = tensor->type != QX_ABSENT ? tensor : NULL,
        .index = (size_t)index,
        .line = reader->line,
        .wanted = qx_elements_of(tensor),
        .data = arena_take(reader->memory, qx_tensor_bytes(tensor), 1),
    };
    return true;
}

// What follows "tensor-17:" or "tensor-17 hex:" at `tag`; NULL if that isn't there.
static const char *after_tag(const char *tag, bool *hex)
{
    const char *number = tag + strlen(TAG);
    const char *at = number + strspn(number, DIGITS);
    if (at == number) {
        return NULL;
    }
    at += strspn(at, BLANKS);
    *hex = strncmp(at, "hex", 3) == 0;
    at += *hex ? 3 : 0;
    return *at == ':' ? at + 1 : NULL;
}

// What follows a start like `prefix`, but for its numbers and blanks; else the whole line.
static const char *after_prefix(const char *line, const char *prefix)
{
    const char *at = line;
    for (;;) {
        at += strspn(at, BLANKS);
        prefix += strspn(prefix, BLANKS);
        if (*prefix == '\0') {
            return at;
        }
        if (isdigit((unsigned char)*prefix) && isdigit((unsigned char)*at)) {
            at += strspn(at, DIGITS);
            prefix += strspn(prefix, DIGITS);
        } else if (*at++ != *prefix++) {
            return line;
        }
    }
}

// Numbers after a tensor that came whole on tagged lines are chatter. After one that didn't, they
// may be its end, pushed out by chatter that was taken for values.
static bool take_bare_line(log_reader *reader, const char *line)
{
    block *now = &reader->now;
    if (now->tensor == NULL || (now->got == now->wanted && !now->has_bare_lines)) {
        return true;
    }
    const char *values = after_prefix(line, now->prefix);
    if (!is_only_values(values, now->hex)) {
        return true;
    }
    now->has_bare_lines = true;
    return take_values(reader, values);
}

static bool take_line(log_reader *reader, char *line)
{
    block *now = &reader->now;
    for (char *tag = line; (tag = strstr(tag, TAG)) != NULL; tag++) {
        bool hex = false;
        const char *values = after_tag(tag, &hex);
        if (values == NULL) {
            continue;
        }
        const unsigned long long index = strtoull(tag + strlen(TAG), NULL, 10);
        const bool continues = now->tensor != NULL && now->index == index && now->got < now->wanted;
        if (!continues && !start_block(reader, index)) {
            return false;
        }
        *tag = '\0';
        now->prefix = line;
        now->hex = hex;
        return now->tensor == NULL || take_values(reader, values);
    }
    return take_bare_line(reader, line);
}

bool device_log_read(const char *path, device_dump *dump, arena *memory, problem *trouble)
{
    file_bytes file;
    if (!whole_file_read(path, MAX_LOG_BYTES, memory, &file, trouble)) {
        return false;
    }
    if (!text_decode(file.data, file.size, memory, &file, trouble)) {
        problem_locate(trouble, "%s", path);
        return false;
    }
    drop_noise(&file);
    log_reader reader = {.dump = dump, .memory = memory, .trouble = trouble};
    bool good = true;
    for (char *line = file.data, *end = NULL; good && line != NULL; line = end) {
        end = strchr(line, '\n');
        if (end != NULL) {
            *end++ = '\0';
        }
        reader.line++;
        good = take_line(&reader, line);
    }
    if (!good || !finish_block(&reader)) {
        problem_locate(trouble, "%s:%zu", path, reader.line);
        return false;
    }
    if (reader.last_value_line == reader.line) {
        dump->doubt = arena_print(memory,
                                  "%s: the last line has no end, so the last value of tensor %zu "
                                  "may be cut short",
                                  path, reader.now.index);
    }
    return true;
}
