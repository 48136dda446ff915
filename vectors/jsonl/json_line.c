// One line of text as a JSON object.
#include "vectors/json_line.h"

#include <ctype.h>
#include <string.h>

#include "base/arena.h"
#include "vectors/json_list.h"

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

static bool holds_nul(const char *token, size_t length)
{
    for (size_t i = 0; i + strlen("\\u0000") <= length; i += token[i] == '\\' ? 2 : 1) {
        if (token[i] == '\\' && strncmp(token + i + 1, "u0000", strlen("u0000")) == 0) {
            return true;
        }
    }
    return false;
}

// A pass over the text that gives what Jansson parses: with stand-ins for long runs of numbers,
// ".0" after each token that needs it and, if `lenient`, strings for bare words.
typedef struct respelling {
    const char *at;
    bool lenient;
    char *out; // NULL to count only
    size_t size;
} respelling;

static void emit(respelling *pass, const char *text, size_t length)
{
    if (pass->out != NULL) {
        memcpy(pass->out + pass->size, text, length);
    }
    pass->size += length;
}

static void respell_token(respelling *pass)
{
    const char *token = pass->at;
    const char *quoted = NULL;
    const size_t bare = pass->lenient ? json_bare_word_at(token, &quoted) : 0;
    const size_t length = bare != 0 ? bare : token_length(token);
    pass->at += length;
    emit(pass, bare != 0 ? quoted : token, bare != 0 ? strlen(quoted) : length);
    emit(pass, ".0", needs_fraction(token, length) ? 2 : 0);
    char stand_in[JSON_STAND_IN_BYTES];
    const size_t run = *token == '[' ? json_run_at(pass->at, pass->lenient, stand_in) : 0;
    if (run != 0) {
        pass->at += run;
        emit(pass, stand_in, strlen(stand_in));
    }
}

// Checks the limits, and counts the bytes.
static bool measure(respelling *pass, problem *trouble)
{
    long nesting = 0;
    size_t containers = 0;
    while (*pass->at != '\0') {
        const char *token = pass->at;
        const bool opens = *token == '[' || *token == '{';
        nesting += opens - (*token == ']' || *token == '}');
        containers += opens;
        if (nesting > JSON_LINE_MAX_NESTING) {
            return PROBLEM(trouble, "lists and objects nest deeper than the limit of %d",
                           JSON_LINE_MAX_NESTING);
        }
        if (containers > JSON_LINE_MAX_CONTAINERS) {
            return PROBLEM(trouble, "the line has more lists and objects than the limit of %d",
                           JSON_LINE_MAX_CONTAINERS);
        }
        respell_token(pass);
        if (*token == '"' && holds_nul(token, (size_t)(pass->at - token))) {
            return PROBLEM(trouble, "a string holds \\u0000");
        }
        if (pass->size > JSON_LINE_MAX_STRUCTURE) {
            return PROBLEM(trouble,
                           "apart from flat lists of numbers, the line is longer than the limit "
                           "of %zu MiB",
                           JSON_LINE_MAX_STRUCTURE >> 20);
        }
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

// Jansson's place is in the respelled text; the user needs that in their own.
static void describe_error(const char *text, bool lenient, const json_error_t *error, size_t *line,
                           problem *trouble)
{
    respelling pass = {.at = text, .lenient = lenient};
    while (*pass.at != '\0' && pass.size < (size_t)error->position) {
        respell_token(&pass);
    }
    size_t later_lines = 0;
    size_t column = 0;
    for (const char *at = text; at < pass.at; at++) {
        later_lines += *at == '\n';
        column = *at == '\n' ? 0 : column + ((*at & 0xc0) != 0x80);
    }
    problem_write(trouble, "bad JSON near column %zu: %s%s", column, error->text,
                  advice_for(text, error));
    if (later_lines != 0) {
        problem_locate(trouble, "in the object from line %zu", *line);
        *line += later_lines;
    }
}

static json_t *parse(const char *text, bool lenient, size_t *line, problem *trouble)
{
    respelling counted = {.at = text, .lenient = lenient};
    if (!measure(&counted, trouble)) {
        return NULL;
    }
    arena memory = {0};
    respelling pass = {.at = text, .lenient = lenient, .out = arena_take(&memory, counted.size, 1)};
    while (*pass.at != '\0') {
        respell_token(&pass);
    }
    json_error_t error;
    json_t *value = json_loadb(pass.out, pass.size,
                               JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    arena_clear(&memory);
    if (value == NULL) {
        describe_error(text, lenient, &error, line, trouble);
    } else if (!json_is_object(value)) {
        problem_write(trouble, "want one JSON object, {...}");
        json_decref(value);
        value = NULL;
    }
    return value;
}

json_t *json_parse_lines(const char *text, size_t *line, problem *trouble)
{
    return parse(text, false, line, trouble);
}

json_t *json_parse_lenient_line(const char *text, problem *trouble)
{
    size_t line = 1;
    return parse(text, true, &line, trouble);
}
