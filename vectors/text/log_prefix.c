// What serial monitors and loggers put in front of a line. A tag such as "main:" stays, as a label.
#include "words.h"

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

static const char *after_time(const char *at)
{
    at = match(at, "#:99:99");
    if (at == NULL) {
        return NULL;
    }
    at = optional(optional(at, ".#"), ":999");
    // Python and Zephyr write ",123", but in CSV that is the first value.
    const char *fraction = match(at, ",999");
    if (fraction != NULL &&
        (*fraction == ']' || match(fraction, " - ") != NULL ||
         (*fraction == ' ' && (is_letter(fraction[1]) || fraction[1] == '[')))) {
        at = fraction;
    }
    static const char *const zones[] = {"Z", "+99:99", "-99:99", "+9999", "-9999", " AM", " PM"};
    for (size_t i = 0; i < sizeof zones / sizeof zones[0]; i++) {
        at = optional(at, zones[i]);
    }
    return at;
}

static const char *after_moment(const char *at)
{
    const char *date = match(at, "9999-99-99");
    if (date == NULL) {
        return after_time(at);
    }
    const char *time = is_among(*date, "T ") ? after_time(date + 1) : NULL;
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

static const char *after_stamp(const char *at, bool first, bool timed)
{
    const char *end = NULL;
    if (*at == '[') {
        end = after_moment(at + 1);
        end = end != NULL ? match(end, "]") : first ? after_uptime(at + 1, timed) : NULL;
    } else if (is_among(*at, "EWIDV") && at[1] == ' ' && at[2] == '(') { // ESP-IDF
        end = after_time(at + 3);
        end = end != NULL ? match(end, ")") : match(at + 3, "#)");
    } else if (is_digit(*at)) {
        end = after_moment(at);
        end = end != NULL && is_among(*end, DIGITS ".") ? NULL : end;
    }
    return end == NULL && (!first || *at == '[') ? after_level(at) : end;
}

// Not a minus with a space after it, which may be a value's.
static const char *after_arrow(const char *at)
{
    at = optional(after(at, BLANKS), "->");
    if (match(at, "- ") != NULL && !is_digit(at[2])) {
        return at + 1;
    }
    return at + is_among(*at, ">:|,;");
}

bool has_uptimes(const char *text)
{
    for (const char *at = text; (at = strchr(at, '[')) != NULL; at++) {
        if ((at == text || at[-1] == '\n') && after_uptime(at + 1, false) != NULL) {
            return true;
        }
    }
    return false;
}

size_t log_prefix_length(const char *line, bool timed)
{
    const char *end = line;
    for (const char *stamp;
         (stamp = after_stamp(after(end, BLANKS), end == line, timed && *line == '[')) != NULL;) {
        end = after_arrow(stamp);
    }
    return (size_t)(end - line);
}
