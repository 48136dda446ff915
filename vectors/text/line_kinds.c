// What a line is: a row of values, a label or declaration before some, or only words.
#include "line_kinds.h"

#include "arrays.h"
#include "number.h"

#define MAX_HEAD 1024
#define CALLS "array np.array numpy.array np.asarray tensor torch.tensor tf.Tensor tf.constant"
#define MAX_OPENERS 16
#define MISSING_VALUES                                                                             \
    "na n/a null none nil true false err error ovf #n/a #div/0! #value! #ref! #name? #num! "       \
    "#null! <na> nat missing overflow undefined"
#define COUNTED_THINGS                                                                             \
    "layer channel filter kernel batch epoch step iteration run test case frame block node op "    \
    "table sheet figure page version"

static bool is_value(span word, bool bare_hex)
{
    number parsed;
    return number_parse(word, bare_hex, &parsed) ||
           (span_length(word) != 0 &&
            (strncmp(word.start, "...", 3) == 0 ||
             (bare_hex && after(word.start, HEX_DIGITS "xXzZ_@") == word.end)));
}

static bool starts_values(const char *at, bool bare_hex)
{
    qx_type cast;
    for (size_t open = 0; open < MAX_OPENERS; open++) {
        if (after_cast(at, &cast) != at || (open != 0 && is_among(*at, "]}"))) {
            return true;
        }
        if (!is_among(*at, "[{(")) {
            return is_value(word_at(at + (*at == '"')), bare_hex);
        }
        at = after(at + 1, SPACES);
    }
    return true;
}

bool is_gdb_value(const char *at)
{
    return *at == '$' && is_digit(at[1]) && strncmp(after(at + 1, DIGITS), " = ", 3) == 0;
}

static bool is_control(char c)
{
    return ((unsigned char)c < ' ' && c != '\0' && !is_among(c, SPACES)) || c == '\x7f';
}

const char *after_noise(const char *at)
{
    while (is_control(*at) || (unsigned char)*at > 0x7f) {
        at++;
    }
    return at;
}

// A number with something stuck to its front, or what noise has left of one.
static bool is_damaged_value(span word)
{
    bool letters = false;
    bool noise = false;
    for (const char *at = word.start; at < word.end; at++) {
        letters |= is_letter(*at) && !(at > word.start && is_digit(at[-1])); // not 1e5 or 0x
        noise |= is_control(*at) || strncmp(at, "\ufffd", 3) == 0 || strncmp(at, "\u2e2e", 3) == 0;
    }
    const char *rest = after_noise(word.start);
    number parsed;
    if (rest != word.start && number_parse((span){rest, word.end}, false, &parsed)) {
        return true;
    }
    const bool signed_noise =
        is_among(*word.start, "+-") && after_noise(word.start + 1) != word.start + 1;
    return is_digit(word.end[-1]) ? noise || (!letters && !is_digit(*word.start))
                                  : !letters && (noise || signed_noise);
}

// The word before the count that ends a title; empty if the line is no such title.
static span counted_word(span line)
{
    const span none = {line.start, line.start};
    span before = none;
    for (const char *at = line.start; at < line.end;) {
        const span word = word_at(at);
        const char *next = after(word.end, " ");
        if (after(at, DIGITS) == word.end && word.end != at) {
            return after(next, BLANKS ",;") >= line.end ? before : none;
        }
        if (next == word.end || is_value(word, false) || is_damaged_value(word) ||
            span_among(word, MISSING_VALUES) ||
            (span_length(word) == 2 && after(at, HEX_DIGITS) == word.end && at == line.start)) {
            return none;
        }
        before = word;
        at = next;
    }
    return none;
}

bool is_numbered_title(span line)
{
    const span word = counted_word(line);
    return span_length(word) > 1 && is_letter(*word.start);
}

bool is_row(const char *at, bool bare_hex)
{
    at = after(at, BLANKS ",;\"");
    if (*at == '\n' || *at == '\0' || starts_values(at, bare_hex)) {
        return true;
    }
    if (is_gdb_value(at)) {
        return false;
    }
    const span word = word_at(at);
    const char *digit = after(at, "+-.$'*~=@<>");
    const bool full_width = strncmp(digit, "\uff10", 3) >= 0 && strncmp(digit, "\uff19", 3) <= 0;
    return is_digit(*digit) || full_width || (*at == '#' && span_among(word, MISSING_VALUES));
}

bool resembles_values(span line, bool bare_hex)
{
    if (span_among(counted_word(line), COUNTED_THINGS)) {
        return false;
    }
    size_t words = 0;
    size_t numbers = 0;
    size_t hex_bytes = 0;
    size_t columns = 0; // such as c0 and c1
    bool telling = false;
    bool labelled = false; // the last word
    for (const char *at = line.start; at < line.end; at++) {
        const span word = word_at(at);
        if (word.end != at) {
            const bool numeric = is_value(word, bare_hex);
            const char *next = after(word.end, " \"");
            words++;
            numbers += numeric;
            hex_bytes += span_length(word) % 2 == 0 && after(at, HEX_DIGITS) == word.end;
            columns += span_length(word) == 2 && is_digit(at[1]);
            telling |= numeric && (next >= line.end || (words > 1 && *next == '\t'));
            telling |=
                numeric && at > line.start && is_among(at[-1], ",;") && is_among(*next, ",;");
            telling |= words <= 2 && next >= line.end && span_among(word, MISSING_VALUES " - -- ?");
            telling |=
                !numeric && (words == 1 || (words == 2 && labelled)) && is_damaged_value(word);
            labelled = is_among(word.end[-1], ":=");
            at = word.end;
        }
    }
    return telling || 2 * numbers > words ||
           (words != 0 && hex_bytes == words && (words == 1 || columns != words));
}

bool opens_list(const char *at)
{
    qx_type cast;
    return is_among(*at, "[{(") && after_cast(at, &cast) == at;
}

const char *call_at(const char *at, bool bare_hex)
{
    const span name = word_at(at);
    const bool calls = *name.end == '(' && span_among(name, CALLS);
    return calls && starts_values(after(name.end + 1, SPACES), bare_hex) ? name.end : NULL;
}

// Those after the ':' or '=' at `sign`, or NULL. "took: 12 ms" has none.
static const char *values_after(const char *sign, bool bare_hex)
{
    const char *first = after(sign + 1, SPACES);
    const char *second = after(word_at(first).end, BLANKS);
    const bool has_unit = is_letter(*second) && !is_value(word_at(second), bare_hex);
    return !has_unit && starts_values(first, bare_hex) ? first : NULL;
}

const char *after_head(span line, bool bare_hex)
{
    size_t depth = 0;
    const char *word = line.start; // the start of the last one
    for (const char *at = line.start; at < line.end && at - line.start < MAX_HEAD; at++) {
        depth += (size_t)is_among(*at, "([") - (is_among(*at, ")]") && depth != 0);
        if (depth != 0) {
            continue;
        }
        const bool is_apart = at == line.start || is_among(at[-1], BLANKS "=:");
        if (*at == '{' ? starts_values(at, bare_hex) : is_apart && call_at(at, bare_hex) != NULL) {
            return at;
        }
        word = is_name_part(*at) && (is_apart || !is_name_part(at[-1])) ? at : word;
        const bool is_sign = is_among(*at, "=:") && !span_among(name_at(word), "shape");
        const char *values = is_sign ? values_after(at, bare_hex) : NULL;
        if (values != NULL) {
            return values;
        }
    }
    return NULL;
}
