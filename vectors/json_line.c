// One line of text as a JSON object.
#include "json_line.h"

#include <ctype.h>
#include <string.h>

#include "vectors/arena.h"

// Whether the token is an integer that jansson would refuse, or strip of its sign.
static bool needs_fraction(const char *token, size_t length)
{
    const bool negative = token[0] == '-';
    const char *digits = token + negative;
    const size_t count = length - negative;
    const char *limit = negative ? "9223372036854775808" : "9223372036854775807";
    const size_t limit_digits = 19;
    if (count < limit_digits) {
        return negative && count == 1 && digits[0] == '0';
    }
    return strspn(digits, "0123456789") == count &&
           (count > limit_digits || strncmp(digits, limit, count) > 0);
}

// The length of the string, number or single character at `text`.
static size_t token_length(const char *text)
{
    size_t length = 1;
    if (text[0] == '"') {
        while (text[length] != '\0' && text[length] != '"') {
            length += text[length] == '\\' && text[length + 1] != '\0' ? 2 : 1;
        }
        return length + (text[length] == '"');
    }
    if (text[0] == '-' || isdigit((unsigned char)text[0])) {
        while (isalnum((unsigned char)text[length]) || text[length] == '.' || text[length] == '-' ||
               text[length] == '+') {
            length++;
        }
    }
    return length;
}

// Checks the limits, and counts the bytes of the text with ".0" after each token that needs it.
// Writes that text too, unless `out` is NULL.
static bool respell(const char *text, char *out, size_t *size, problem *trouble)
{
    long nesting = 0;
    size_t containers = 0;
    *size = 0;
    while (*text != '\0') {
        const bool opens = *text == '[' || *text == '{';
        nesting += opens - (*text == ']' || *text == '}');
        containers += opens;
        if (nesting > JSON_LINE_MAX_NESTING) {
            return PROBLEM(trouble, "lists and objects nest deeper than the limit of %d",
                           JSON_LINE_MAX_NESTING);
        }
        if (containers > JSON_LINE_MAX_CONTAINERS) {
            return PROBLEM(trouble, "the line has more lists and objects than the limit of %d",
                           JSON_LINE_MAX_CONTAINERS);
        }
        const size_t length = token_length(text);
        const size_t added = needs_fraction(text, length) ? 2 : 0;
        if (out != NULL) {
            memcpy(out + *size, text, length);
            memcpy(out + *size + length, ".0", added);
        }
        *size += length + added;
        text += length;
    }
    return true;
}

static const char *advice_for(const char *text, const json_error_t *error)
{
    if (strstr(error->text, "'NaN'") != NULL || strstr(text, "Infinity") != NULL) {
        return " (write the strings \"nan\", \"inf\" and \"-inf\")";
    }
    if (json_error_code(error) == json_error_premature_end_of_input) {
        return " (is the file cut short?)";
    }
    return "";
}

json_t *json_parse_lines(const char *text, size_t length, size_t *line, problem *trouble)
{
    size_t size = 0;
    if (!respell(text, NULL, &size, trouble)) {
        return NULL;
    }
    arena memory = {0};
    char *respelled = size != length ? arena_take(&memory, size, 1) : NULL;
    if (respelled != NULL) {
        (void)respell(text, respelled, &size, trouble);
    }
    json_error_t error;
    json_t *value = json_loadb(respelled != NULL ? respelled : text, size,
                               JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    arena_clear(&memory);
    if (value == NULL) {
        problem_write(trouble, "bad JSON near column %d: %s%s", error.column, error.text,
                      advice_for(text, &error));
        if (error.line > 1) {
            problem_locate(trouble, "in the object from line %zu", *line);
            *line += (size_t)error.line - 1;
        }
    } else if (!json_is_object(value)) {
        problem_write(trouble, "want one JSON object, {...}");
        json_decref(value);
        value = NULL;
    }
    return value;
}

json_t *json_parse_line(const char *text, size_t length, problem *trouble)
{
    size_t line = 1;
    return json_parse_lines(text, length, &line, trouble);
}

// Counts the bytes of the text with its bare words respelled, and writes them unless `out` is NULL.
static size_t quote_words(const char *text, char *out)
{
    static const struct {
        const char *bare;
        const char *quoted;
    } words[] = {{"NaN", "\"nan\""}, {"Infinity", "\"inf\""}, {"-Infinity", "\"-inf\""}};

    size_t size = 0;
    while (*text != '\0') {
        const char *token = text;
        size_t taken = token_length(text);
        size_t length = taken;
        for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
            if (*text == *words[i].bare &&
                strncmp(text, words[i].bare, strlen(words[i].bare)) == 0) {
                token = words[i].quoted;
                taken = strlen(words[i].bare);
                length = strlen(token);
            }
        }
        if (out != NULL) {
            memcpy(out + size, token, length);
        }
        size += length;
        text += taken;
    }
    return size;
}

json_t *json_parse_lenient_line(const char *text, problem *trouble)
{
    arena memory = {0};
    char *quoted = arena_take(&memory, quote_words(text, NULL) + 1, 1);
    json_t *value = json_parse_line(quoted, quote_words(text, quoted), trouble);
    arena_clear(&memory);
    return value;
}
