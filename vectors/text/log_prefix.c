// What serial monitors and loggers put in front of a line. A tag such as "main:" stays, as a label.
#include <stdlib.h>

#include "cleaning.h"

// What follows the pattern at `at`, or NULL. In it, 9 is one digit and # is one or more.
static const char *match(const char *at, const char *pattern)
{
    for (; *pattern != '\0'; pattern++) {
        if (*pattern == '9' || *pattern == '#' ? !is_digit(*at) : *at != *pattern) {
            return NULL;
        }
        at = *pattern == '#' ? after(at, DIGITS) : at + 1;
    }
    return at;
}

static const char *optional(const char *at, const char *pattern)
{
    const char *end = match(at, pattern);
    return end != NULL ? end : at;
}

// Python and Zephyr write a second's fraction as ",123", but in CSV that is the first value.
static const char *after_comma_fraction(const char *comma, bool dated, log_style *style)
{
    const char *end = match(comma, ",#");
    if (end == NULL) {
        return comma;
    }
    const char *next = after(end, BLANKS);
    if (is_among(*next, "]):|>") || match(next, "->") != NULL) {
        return end;
    }
    if (style->comma_leads_value || style->comma_is_fraction) {
        return style->comma_leads_value ? comma : end;
    }
    const bool in_thousandths = (end - comma - 1) % 3 == 0;
    const bool before_words =
        (next != end || *next == 'Z') && is_letter(*next) && !span_among(name_at(next), "nan inf");
    if (in_thousandths && (before_words || *next == '[' || match(next, "- ") != NULL)) {
        return end;
    }
    const bool in_csv = is_among(*next, ",\n") || *next == '\0';
    if (in_csv ? in_thousandths : !(dated && in_thousandths)) {
        raise_doubt(&style->unsure, comma,
                    "the digits after the time's comma may be a value or a fraction of a second "
                    "(write 12:00:01.250)");
    }
    return in_thousandths && !in_csv ? end : comma;
}

static const char *after_time(const char *at, bool dated, log_style *style)
{
    const char *seconds = match(at, "#:99:99");
    if (seconds == NULL) {
        return NULL;
    }
    at = optional(optional(seconds, ".#"), ":999");
    if (at == seconds) {
        at = after_comma_fraction(at, dated, style);
    } else if (match(at, ",999]") != NULL) {
        at += 4;
    }
    static const char *const zones[] = {"Z", "+99:99", "-99:99", "+9999", "-9999", " AM", " PM"};
    for (size_t i = 0; i < sizeof zones / sizeof zones[0]; i++) {
        at = optional(at, zones[i]);
    }
    return at;
}

static const char *after_moment(const char *at, log_style *style)
{
    const char *date = match(at, "9999-99-99");
    if (date == NULL) {
        return after_time(at, false, style);
    }
    const char *time = is_among(*date, "T ") ? after_time(date + 1, true, style) : NULL;
    return time != NULL ? time : date;
}

// "[  1.234]" is a time before something else. Alone it is data, unless other lines have such
// times.
static const char *after_uptime(const char *inside, bool timed)
{
    const char *whole = match(after(inside, " "), "#");
    const char *end = whole != NULL ? match(optional(whole, ".#"), "]") : NULL;
    if (end == NULL) {
        return NULL;
    }
    const char next = *after(end, BLANKS);
    const bool precise = match(whole, ".999") != NULL;
    const bool alone = next == '\0' || is_among(next, "\n#/}") || (next == '[' && !precise);
    return is_among(next, ",;])=") || (alone && !timed) ? NULL : end;
}

static const char *after_level(const char *at)
{
    const bool enclosed = *at == '[' || *at == '<';
    const span level = name_at(at + enclosed);
    if (*at == '<' ? span_among(level, "inf dbg wrn err") : span_among(level, "info debug")) {
        return !enclosed ? level.end : is_among(*level.end, "]>") ? level.end + 1 : NULL;
    }
    return NULL;
}

static const char *after_stamp(const char *at, bool first, bool timed, log_style *style)
{
    const char *end = NULL;
    if (*at == '[') {
        end = after_moment(at + 1, style);
        end = end != NULL ? match(end, "]") : first ? after_uptime(at + 1, timed) : NULL;
    } else if (is_among(*at, "EWIDV") && at[1] == ' ' && at[2] == '(') { // ESP-IDF
        end = after_time(at + 3, false, style);
        end = end != NULL ? match(end, ")") : match(at + 3, "#)");
    } else if (is_digit(*at)) {
        end = after_moment(at, style);
        end = end != NULL && is_among(*end, DIGITS ".") ? NULL : end;
    }
    return end == NULL && (!first || *at == '[') ? after_level(at) : end;
}

static const char *after_arrow(const char *stamp, const log_style *style)
{
    const char *start = after(stamp, BLANKS);
    const char *at = optional(optional(start, "->"), "=>");
    if (match(at, "- ") != NULL && ((at == start && !style->dash_is_sign) || !is_digit(at[2]))) {
        return at + 1;
    }
    return at + is_among(*at, ">:|,;");
}

// `last_stamp` is where the last one ends, before its arrow; NULL if there is none.
static const char *after_prefix(const char *line, log_style *style, const char **last_stamp)
{
    const bool timed = style->has_uptimes && *line == '[';
    const char *end = line;
    *last_stamp = NULL;
    for (const char *stamp;
         (stamp = after_stamp(after(end, BLANKS), end == line, timed, style)) != NULL;) {
        end = after_arrow(stamp, style);
        *last_stamp = stamp;
    }
    return end;
}

// The digits of a line that starts as "[3]" does; else NULL.
static const char *number_of(const char *line)
{
    const char *open = after(line, BLANKS);
    const char *digits = *open == '[' ? after(open + 1, " ") : NULL;
    return digits != NULL && match(digits, "#]") != NULL ? digits : NULL;
}

// A fraction has as many digits on every line, and only a fraction has leading zeros.
static void survey_comma(const char *line, size_t *last_length, log_style *style)
{
    const char *time = optional(optional(after(line, BLANKS), "9999-99-99 "), "9999-99-99T");
    const char *digits = match(time, "#:99:99,");
    if (digits != NULL) {
        const size_t length = strspn(digits, DIGITS);
        style->comma_leads_value |=
            length == 0 || digits[length] == '.' || (*last_length != 0 && length != *last_length);
        style->comma_is_fraction |= length > 1 && *digits == '0';
        *last_length = length;
    }
}

log_style survey_log(const char *text, arena *memory)
{
    log_style style = {0};
    size_t numbered = 0;
    size_t fraction_length = 0;
    for (const char *line = text; *line != '\0'; line = after(line + strcspn(line, "\n"), "\n")) {
        style.has_uptimes |= *line == '[' && after_uptime(line + 1, false) != NULL;
        survey_comma(line, &fraction_length, &style);
        const char *stamp;
        const char *rest = after(after_prefix(line, &style, &stamp), BLANKS);
        style.dash_is_sign |= stamp != NULL && match(after(stamp, BLANKS), "- ") == NULL &&
                              is_digit(rest[*rest == '-']);
        // Not only at its start, since the end of a comment may yet be blanked out before it.
        numbered += line[strcspn(line, "]\n")] == ']';
    }
    style.unsure = (doubt){0}; // raised before all lines were seen
    style.numbers = arena_take(memory, numbered, sizeof *style.numbers);
    return style;
}

size_t log_prefix_length(const char *line, log_style *style)
{
    const char *stamp;
    const char *end = after_prefix(line, style, &stamp);
    const char *digits = stamp != NULL ? number_of(line) : NULL;
    if (digits != NULL) {
        style->numbers[style->number_count++] = (line_number){line, strtoull(digits, NULL, 10)};
    }
    return (size_t)(end - line);
}
