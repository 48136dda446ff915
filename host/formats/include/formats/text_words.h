// The characters and words of a tensor's text, and faults at a place in it.
#ifndef FORMATS_TEXT_WORDS_H
#define FORMATS_TEXT_WORDS_H

#include <assert.h>
#include <regex.h>

#include "base/problem.h"
#include "core/elements.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define NO_BREAK '\v' // what cleaning leaves of a no-break space
#define BLANKS " \t\v"
#define SPACES BLANKS "\n"

typedef struct span {
    const char *start;
    const char *end;
} span;

// The arguments of "%.*s" for a span, or for the start of a long one.
#define SHOWN(text) (int)(span_length(text) < 40 ? span_length(text) : 40), (text).start

typedef struct fault {
    const char *at; // NULL if it has no one place
    problem cause;
} fault;

#define FAULT(found, place, ...) ((found)->at = (place), PROBLEM(&(found)->cause, __VA_ARGS__))

// What may be a misreading, unless the count of values proves otherwise. The first one is kept.
typedef struct doubt {
    const char *at;
    const char *cause; // NULL if there is none
} doubt;

static inline void raise_doubt(doubt *first, const char *at, const char *cause)
{
    if (first->cause == NULL) {
        *first = (doubt){at, cause};
    }
}

static inline size_t element_bits(qx_type type)
{
    const size_t bits = qx_type_bits(type);
    assert(bits >= 4 && bits <= 64);
    return bits;
}

static inline size_t span_length(span text)
{
    return (size_t)(text.end - text.start);
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_name_part(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static inline bool is_among(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

// Whether the character belongs to a word, being no space, separator, bracket or quote.
static inline bool is_word_part(char c)
{
    static const bool ends[256] = {
        [0] = 1,   [' '] = 1, ['\t'] = 1, ['\n'] = 1, ['\v'] = 1, [','] = 1, [';'] = 1,
        ['"'] = 1, ['('] = 1, [')'] = 1,  ['['] = 1,  [']'] = 1,  ['{'] = 1, ['}'] = 1,
    };
    return !ends[(unsigned char)c];
}

// Cuts a word that is far too long for a number.
static inline span word_at(const char *at)
{
    span word = {at, at};
    while (is_word_part(*word.end) && word.end - at < 2048) {
        word.end++;
    }
    return word;
}

static inline const char *after(const char *at, const char *set)
{
    return at + strspn(at, set);
}

static inline span line_at(const char *at)
{
    return (span){at, at + strcspn(at, "\n")};
}

// The letters, digits and underscores from `at` on.
span name_at(const char *at);

bool span_is(span text, const char *word);

// Whether `list`, of words with one space between them, has the text in any case.
bool span_among(span text, const char *list);

// The type that C, NumPy, PyTorch or qx means by a name; QX_ABSENT if it isn't one of ours.
qx_type type_named(span name);

size_t count_words(span text);

// From 1.
size_t line_of(const char *text, const char *place);

// Compiles one of our own POSIX extended regular expressions. The caller calls regfree.
void pattern_compile(regex_t *compiled, const char *pattern, int flags);

// The first match in the text's first 4,096 characters; all NULL if there is none.
span pattern_find(const regex_t *compiled, span text);

// Where such a match starts, in any case and with ^ and $ at each line; or NULL.
const char *find_once(const char *pattern, const char *text);

// Overwrites all but the ends of lines with spaces.
void blank_out(char *start, const char *end);

#endif
