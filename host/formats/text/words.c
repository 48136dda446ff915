// Comparing words, and the names of types.
#include "formats/text_words.h"

#include <stdlib.h>
#include <strings.h>

#define PATTERN_REACH 4096

span name_at(const char *at)
{
    span name = {at, at};
    while (is_name_part(*name.end)) {
        name.end++;
    }
    return name;
}

bool span_is(span text, const char *word)
{
    return strlen(word) == span_length(text) &&
           (*word == '\0' || memcmp(text.start, word, span_length(text)) == 0);
}

bool span_among(span text, const char *list)
{
    while (*list != '\0') {
        const size_t length = strcspn(list, " ");
        if (length == span_length(text) && strncasecmp(text.start, list, length) == 0) {
            return true;
        }
        list = after(list + length, " ");
    }
    return false;
}

qx_type type_named(span name)
{
    static const char *const names[] = {
        [QX_F64] = "f64 float64 double float64_t",
        [QX_F32] = "f32 float32 float float32_t",
        [QX_F16] = "f16 float16 half float16_t _Float16 __fp16",
        [QX_BF16] = "bf16 bfloat16 __bf16",
        [QX_I64] = "i64 int64 int64_t q63_t",
        [QX_I32] = "i32 int32 int32_t q31_t int",
        [QX_I16] = "i16 int16 int16_t q15_t short",
        [QX_I8] = "i8 int8 int8_t q7_t char",
        [QX_U8] = "u8 uint8 uint8_t byte",
        [QX_I4] = "i4 int4",
    };
    for (qx_type type = QX_F64; type <= QX_I4; type++) {
        if (span_among(name, names[type])) {
            return type;
        }
    }
    return QX_ABSENT;
}

void blank_out(char *start, const char *end)
{
    for (; start < end; start++) {
        *start = *start == '\n' ? '\n' : ' ';
    }
}

size_t count_words(span text)
{
    size_t count = 0;
    bool inside = false;
    for (const char *at = text.start; at < text.end; at++) {
        const bool part = is_word_part(*at);
        count += part && !inside;
        inside = part;
    }
    return count;
}

size_t line_of(const char *text, const char *place)
{
    size_t line = 1;
    for (; text < place; text++) {
        line += *text == '\n';
    }
    return line;
}

void pattern_compile(regex_t *compiled, const char *pattern, int flags)
{
    if (regcomp(compiled, pattern, REG_EXTENDED | flags) != 0) {
        fputs("qx: out of memory\n", stderr); // as arena_take ends; the patterns are well formed
        exit(2);
    }
}

span pattern_find(const regex_t *compiled, span text)
{
    char copy[PATTERN_REACH + 1];
    const size_t length = span_length(text) < PATTERN_REACH ? span_length(text) : PATTERN_REACH;
    memcpy(copy, text.start, length);
    copy[length] = '\0';
    regmatch_t match;
    if (regexec(compiled, copy, 1, &match, length == PATTERN_REACH ? REG_NOTEOL : 0) != 0) {
        return (span){0};
    }
    return (span){text.start + match.rm_so, text.start + match.rm_eo};
}

const char *find_once(const char *pattern, const char *text)
{
    regex_t compiled;
    pattern_compile(&compiled, pattern, REG_ICASE | REG_NEWLINE);
    const span match = pattern_find(&compiled, (span){text, text + strnlen(text, PATTERN_REACH)});
    regfree(&compiled);
    return match.start;
}
