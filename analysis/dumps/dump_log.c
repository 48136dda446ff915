// A serial log with lines such as "tensor-17: 1 -2 3" among others (docs/models.md).
//
// A tensor must get exactly as many values as it has elements. That turns lost lines, and chatter
// that was taken for values, into errors.
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "analysis/device_dump.h"
#include "conformance/trial.h"
#include "formats/text_cleaning.h"
#include "formats/text_decoding.h"
#include "formats/text_number.h"

#define MAX_LOG_BYTES ((size_t)256 << 20)
#define SEPARATORS BLANKS ",;[]{}"
#define FEWEST_TO_MISS 4 // values on a line that may be a tensor under another tag

// The tensor whose values are coming.
typedef struct block {
    const qx_tensor *tensor; // NULL before the first, and for one that is passed over
    size_t index;
    const char *tag; // its first
    span prefix;     // what stood before its last tag, such as a logger's name
    bool hex;
    size_t wanted;
    size_t got;
    void *data;
    bool has_bare_lines;
    element_reader elements;
} block;

typedef struct log_reader {
    device_dump *dump;
    arena *memory;
    fault found;
    block now;
    size_t *comings; // of each tensor, so far
} log_reader;

typedef struct tag {
    const char *start;
    unsigned long long index;
    bool hex;
    const char *values;
} tag;

// A board's reset sends some.
static void drop_zero_bytes(file_bytes *file)
{
    char *out = file->data;
    for (size_t i = 0; i < file->size; i++) {
        if (file->data[i] != '\0') {
            *out++ = file->data[i];
        }
    }
    *out = '\0';
}

// Empty at the end of the line.
static span next_word(const char *at)
{
    at = after(at, SEPARATORS);
    return (span){at, at + strcspn(at, SEPARATORS "\n")};
}

// The rest of a line's words that are numbers; `others` counts those that aren't.
static size_t count_values(const char *at, bool hex, size_t *others)
{
    size_t values = 0;
    *others = 0;
    for (span word = next_word(at); word.start != word.end; word = next_word(word.end)) {
        number value;
        const bool is_value =
            number_parse(word, hex, &value) || (hex && after(word.start, HEX_DIGITS) == word.end);
        values += is_value;
        *others += !is_value;
    }
    return values;
}

// Whether a further digit would still give a value, so that one may have been lost.
static bool may_go_on(const number *value, qx_type type)
{
    if (value->form == NUMBER_BITS) {
        return value->whole_length * 4 < qx_type_bits(type);
    }
    const double most = type == QX_I8 && !value->negative ? UINT8_MAX : (double)qx_type_max(type);
    return value->digits != 0 && fabs(number_value(value)) * 10 <= most;
}

static bool take_value(log_reader *reader, span word)
{
    block *now = &reader->now;
    const qx_type type = now->tensor->type;
    fault *found = &reader->found;
    number value;
    if (!number_parse(word, now->hex, &value) ||
        (value.form > NUMBER_BITS && !qx_type_in(type, QX_FLOAT_TYPES))) {
        return FAULT(found, word.start,
                     "'%.*s' is no value of tensor %zu (write integers, 0x and hex digits, or bare "
                     "hex digits after \"tensor-%zu hex:\")",
                     SHOWN(word), now->index, now->index);
    }
    if (*word.end == '\0' && (value.form == NUMBER_BITS || !qx_type_in(type, QX_FLOAT_TYPES)) &&
        may_go_on(&value, type)) {
        return FAULT(found, word.start,
                     "the last line has no end, so its last value may be cut "
                     "short; end it with a line break if it is whole");
    }
    if (qx_type_in(type, QX_FLOAT_TYPES)) {
        if (value.form != NUMBER_BITS) {
            return FAULT(found, word.start, "tensor %zu is %s: print each element's bits, in hex",
                         now->index, qx_type_name(type));
        }
        // printf's %x drops leading zeros.
        const bool fits = value.digits >> 1 >> (element_bits(type) - 1) == 0;
        value.whole_length = fits ? qx_type_bits(type) / 4 : value.whole_length;
    }
    if (value.form == NUMBER_INTEGER && value.whole_length > 1 && *after(word.start, "+-") == '0') {
        return FAULT(found, word.start,
                     "'%.*s' has a leading zero; for hex write \"tensor-%zu hex:\"", SHOWN(word),
                     now->index);
    }
    if (now->got == now->wanted) {
        return FAULT(found, word.start, "tensor %zu gets more values than its %zu elements",
                     now->index, now->wanted);
    }
    int64_t element = 0;
    if (!read_element(&now->elements, &value, QX_ABSENT, &element, found)) {
        problem_locate(&found->cause, "tensor %zu", now->index);
        return false;
    }
    qx_store_element(type, now->data, now->got++, element);
    return true;
}

// Only bytes may run together: the order of a wider element's bytes would be a guess.
static bool take_values(log_reader *reader, const char *at)
{
    const bool has_bytes = reader->now.hex && qx_type_bits(reader->now.tensor->type) == 8;
    for (span word = next_word(at); word.start != word.end; word = next_word(word.end)) {
        const bool run =
            has_bytes && span_length(word) % 2 == 0 && after(word.start, HEX_DIGITS) == word.end;
        const size_t step = run ? 2 : span_length(word);
        for (at = word.start; at < word.end; at += step) {
            if (!take_value(reader, (span){at, at + step})) {
                return false;
            }
        }
    }
    return true;
}

// In a sequence a tensor comes once for each sample. Otherwise it may come again, as from a
// firmware that loops, but only with the same values.
static bool finish_block(log_reader *reader)
{
    const block *now = &reader->now;
    if (now->tensor == NULL) {
        return true;
    }
    if (now->got != now->wanted) {
        return FAULT(&reader->found, now->tag, "tensor %zu has %zu elements, but the log gives %zu",
                     now->index, now->wanted, now->got);
    }
    const device_dump *dump = reader->dump;
    const size_t sample = dump->samples != 0 ? reader->comings[now->index]++ : 0;
    if (sample != 0 && sample == dump->samples) {
        return FAULT(&reader->found, now->tag,
                     "tensor %zu comes more often than the %zu samples of --input", now->index,
                     dump->samples);
    }
    void **kept = &dump->values[sample * dump->count + now->index];
    const bool agrees =
        *kept == NULL || memcmp(*kept, now->data, qx_tensor_bytes(now->tensor)) == 0;
    *kept = now->data;
    return agrees ||
           FAULT(&reader->found, now->tag,
                 "tensor %zu comes again with other values (keep one run in the log)", now->index);
}

static bool start_block(log_reader *reader, const tag *first)
{
    if (!finish_block(reader)) {
        return false;
    }
    if (first->index >= reader->dump->count) {
        return FAULT(&reader->found, first->start, "the model has no tensor %llu (it has %zu)",
                     first->index, reader->dump->count);
    }
    const qx_tensor *tensor = &reader->dump->tensors[first->index];
    reader->now = (block){
        .tensor = tensor->type != QX_ABSENT ? tensor : NULL,
        .index = (size_t)first->index,
        .tag = first->start,
        .wanted = qx_elements_of(tensor),
        .data = arena_take(reader->memory, qx_tensor_bytes(tensor), 1),
        .elements.rules = {.type = tensor->type, .unsigned_bytes = true},
    };
    return true;
}

// From the tag's number on. "tensor-17:" always is one. "Tensor 17 =", "tensor[17]" and their like
// may be chatter, so they are tags only before what is mostly values, or a sign that ends the line.
static bool read_tag(const char *start, const char *digits, tag *found)
{
    const char *number_end = after(digits, DIGITS);
    const char *at = after(number_end, BLANKS "])");
    *found = (tag){start, strtoull(digits, NULL, 10), strncasecmp(at, "hex", 3) == 0, NULL};
    at = found->hex ? after(at + 3, BLANKS) : at;
    const bool has_sign = is_among(*at, ":=");
    found->values = at + has_sign;
    if (number_end == digits || (!has_sign && at == number_end)) {
        return false;
    }
    size_t others = 0;
    const size_t values = count_values(found->values, found->hex, &others);
    return (strncmp(start, "tensor-", 7) == 0 && *at == ':') || values > others + !has_sign ||
           (has_sign && others == 0);
}

// What follows a start like `prefix`, but for its numbers and blanks; else the whole line.
static const char *after_prefix(const char *line, span prefix)
{
    const char *at = after(line, BLANKS);
    for (const char *want = after(prefix.start, BLANKS); want < prefix.end;) {
        const bool numbers = is_digit(*want) && is_digit(*at);
        if (!numbers && *at != *want) {
            return line;
        }
        at = after(numbers ? after(at, DIGITS) : at + 1, BLANKS);
        want = after(numbers ? after(want, DIGITS) : want + 1, BLANKS);
    }
    return at;
}

// "layer-3: 1 2 3 4" is no chatter if tensor 3 has just so many elements.
static bool refuse_other_tag(log_reader *reader, span line)
{
    const char *sign = line.end;
    while (sign > line.start && !is_among(*sign, ":=")) {
        sign--;
    }
    const char *digits = sign;
    while (digits > line.start && is_among(digits[-1], DIGITS "]")) {
        digits--;
    }
    const unsigned long long index = strtoull(digits, NULL, 10);
    size_t others = 0;
    const size_t values = count_values(sign + (sign < line.end), false, &others);
    const device_dump *dump = reader->dump;
    const span label = {after(line.start, BLANKS), sign};
    return !is_digit(*digits) || index >= dump->count || values < FEWEST_TO_MISS ||
           dump->tensors[index].type == QX_ABSENT ||
           values != qx_elements_of(&dump->tensors[index]) ||
           FAULT(&reader->found, line.start,
                 "'%.*s' is no tag, but has as many values as tensor %llu: write \"tensor-%llu:\", "
                 "or remove the line",
                 SHOWN(label), index, index);
}

static bool take_line(log_reader *reader, span line)
{
    block *now = &reader->now;
    for (const char *at = line.start; at < line.end; at++) {
        tag next;
        if ((*at | 0x20) != 't' || strncasecmp(at, "tensor", 6) != 0 ||
            (at != line.start && is_name_part(at[-1]) && at[6] != '-') ||
            !read_tag(at, after(at + 6, " -_[(#"), &next)) {
            continue;
        }
        const bool goes_on =
            now->tensor != NULL && now->index == next.index && now->got < now->wanted;
        if (!goes_on && !start_block(reader, &next)) {
            return false;
        }
        now->prefix = (span){line.start, at};
        now->hex = next.hex;
        return now->tensor == NULL || take_values(reader, next.values);
    }
    // Numbers after a tensor that came whole on tagged lines are chatter. After one that didn't,
    // they may be its end, pushed out by chatter that was taken for values.
    if (now->tensor != NULL && (now->got < now->wanted || now->has_bare_lines)) {
        const char *values = after_prefix(line.start, now->prefix);
        size_t others = 0;
        if (count_values(values, now->hex, &others) != 0 && others == 0) {
            now->has_bare_lines = true;
            return take_values(reader, values);
        }
    }
    return refuse_other_tag(reader, line);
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
    drop_zero_bytes(&file);
    respell_unicode(file.data);
    blank_log_prefixes(file.data, &(log_notes){0});
    log_reader reader = {
        .dump = dump, .memory = memory, .comings = arena_take(memory, dump->count, sizeof(size_t))};
    bool good = true;
    for (const char *at = file.data; good && *at != '\0';) {
        const span line = {at, at + strcspn(at, "\n")};
        good = take_line(&reader, line);
        at = after(line.end, "\n");
    }
    if (!good || !finish_block(&reader)) {
        *trouble = reader.found.cause;
        problem_locate(trouble, "%s:%zu", path, line_of(file.data, reader.found.at));
        return false;
    }
    // A lost line would put a tensor's later values into the wrong samples.
    for (size_t i = 0; i < dump->count; i++) {
        if (reader.comings[i] != 0 && reader.comings[i] != dump->samples) {
            return PROBLEM(trouble, "%s: has tensor %zu for only %zu of the %zu samples of --input",
                           path, i, reader.comings[i], dump->samples);
        }
    }
    return true;
}
