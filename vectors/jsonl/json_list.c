// Lists whose numbers stay in the text.
#include "vectors/json_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/names.h"

#define LONGEST_PARSED_RUN 32 // above any shape or attribute

static const char *after_blanks(const char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r') {
        at++;
    }
    return at;
}

// NULL if there is no digit.
static const char *after_digits(const char *at)
{
    const char *start = at;
    while (*at >= '0' && *at <= '9') {
        at++;
    }
    return at != start ? at : NULL;
}

// By JSON's grammar; NULL if no number is at `at`.
static const char *after_number(const char *at, bool *is_integer)
{
    at += *at == '-';
    at = *at == '0' ? at + 1 : after_digits(at);
    const char *whole = at;
    if (at != NULL && *at == '.') {
        at = after_digits(at + 1);
    }
    if (at != NULL && (*at == 'e' || *at == 'E')) {
        at = after_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    }
    *is_integer = at == whole;
    return at;
}

// A string that could spell a float; NULL if none is at `at`.
static const char *after_word(const char *at)
{
    const char *end = *at == '"' ? at + 1 + strspn(at + 1, "0123456789abcdefABCDEFinx-") : at;
    return *end == '"' ? end + 1 : NULL;
}

size_t json_bare_word_at(const char *text, const char **quoted)
{
    static const char *const words[][2] = {
        {"NaN", "\"nan\""}, {"Infinity", "\"inf\""}, {"-Infinity", "\"-inf\""}};
    for (size_t i = 0; i < QX_COUNT_OF(words); i++) {
        if (*text == *words[i][0] && strncmp(text, words[i][0], strlen(words[i][0])) == 0) {
            *quoted = words[i][1];
            return strlen(words[i][0]);
        }
    }
    return 0;
}

static const char *after_entry(const char *at, bool lenient)
{
    bool is_integer = false;
    const char *end = *at == '"' ? after_word(at) : after_number(at, &is_integer);
    const char *quoted = NULL;
    const size_t bare = end == NULL && lenient ? json_bare_word_at(at, &quoted) : 0;
    return bare != 0 ? at + bare : end;
}

size_t json_run_at(const char *text, bool lenient, char stand_in[JSON_STAND_IN_BYTES])
{
    size_t count = 0;
    const char *end = text;
    for (const char *at = text; (at = after_entry(after_blanks(at), lenient)) != NULL; at++) {
        count++;
        end = at;
        at = after_blanks(at);
        if (*at != ',') {
            break;
        }
    }
    if (count <= LONGEST_PARSED_RUN) {
        return 0;
    }
    snprintf(stand_in, JSON_STAND_IN_BYTES, "\"\\u0000%zu %p\"", count, (const void *)text);
    return (size_t)(end - text);
}

// The length of the list's run, or 0, and where it is.
static size_t find_run(const json_t *list, const char **run)
{
    const json_t *first = json_array_get(list, 0);
    if (json_string_length(first) == 0 || json_string_value(first)[0] != '\0') {
        return 0;
    }
    char *rest = NULL;
    const size_t count = (size_t)strtoull(json_string_value(first) + 1, &rest, 10);
    void *place = NULL;
    const bool found = sscanf(rest, "%p", &place) == 1;
    *run = place;
    return found ? count : 0;
}

size_t json_list_size(const json_t *list)
{
    const char *run = NULL;
    const size_t count = find_run(list, &run);
    return json_array_size(list) + count - (count != 0);
}

json_entries json_entries_open(const json_t *list)
{
    json_entries entries = {.list = list};
    entries.left = find_run(list, &entries.run);
    if (entries.left != 0) {
        entries.index = 1;
        entries.integer = json_integer(0);
        entries.real = json_real(0);
        entries.word = json_string("");
    }
    return entries;
}

static const json_t *as_word(json_entries *entries, const char *start, const char *end)
{
    return json_string_setn_nocheck(entries->word, start, (size_t)(end - start)) == 0
               ? entries->word
               : NULL;
}

// As json_parse_lines reads a number: -0 and integers beyond 64 bits are reals.
static const json_t *as_number(json_entries *entries, const char *start, const char *end,
                               bool is_integer)
{
    errno = 0;
    const long long whole = is_integer ? strtoll(start, NULL, 10) : 0;
    if (is_integer && errno == 0 && (whole != 0 || *start != '-')) {
        json_integer_set(entries->integer, whole);
        return entries->integer;
    }
    // One beyond any double goes on as a word, which no reader takes.
    return json_real_set(entries->real, strtod(start, NULL)) == 0 ? entries->real
                                                                  : as_word(entries, start, end);
}

const json_t *json_entries_next(json_entries *entries)
{
    if (entries->left == 0) {
        return json_array_get(entries->list, entries->index++);
    }
    const char *start = after_blanks(entries->run);
    bool is_integer = false;
    const char *number_end = after_number(start, &is_integer);
    const char *end = number_end != NULL ? number_end : after_entry(start, true);
    entries->run = --entries->left != 0 ? after_blanks(end) + 1 : NULL;
    if (number_end != NULL) {
        return as_number(entries, start, end, is_integer);
    }
    if (json_bare_word_at(start, &start) != 0) {
        end = start + strlen(start);
    }
    return as_word(entries, start + 1, end - 1);
}

void json_entries_close(json_entries *entries)
{
    json_decref(entries->integer);
    json_decref(entries->real);
    json_decref(entries->word);
}
