// Takes labels apart, and finds the lines that have one but gave no values.
#include "labels.h"

#include <ctype.h>
#include <stdlib.h>

#include "line_kinds.h"

#define OPENERS "\"'{<"

span last_name(span label)
{
    while (label.end > label.start && !is_name_part(label.end[-1])) {
        label.end--;
    }
    span name = {label.end, label.end};
    while (name.start > label.start &&
           (is_name_part(name.start[-1]) || is_among(name.start[-1], "-./"))) {
        name.start--;
    }
    return name;
}

span trimmed(span text)
{
    while (text.start < text.end && is_among(*text.start, SPACES OPENERS)) {
        text.start++;
    }
    while (text.end > text.start && is_among(text.end[-1], SPACES "\"'=:")) {
        text.end--;
    }
    return text;
}

size_t take_index(span *label)
{
    const char *digits = label->end;
    while (digits > label->start && digits[-1] != '[') {
        digits--;
    }
    if (digits == label->start || !is_digit(*digits) || after(digits, DIGITS) != label->end - 1 ||
        label->end[-1] != ']') {
        return SIZE_MAX;
    }
    label->end = digits - 1;
    return strtoull(digits, NULL, 10);
}

// What follows the label, any index and the sign; NULL if the line starts otherwise.
static const char *after_label(const char *line, span label)
{
    const char *at = after(line, BLANKS OPENERS);
    if (strncmp(at, label.start, span_length(label)) != 0) {
        return NULL;
    }
    at += span_length(label);
    at = after(*at == '[' ? after(at, "[]" DIGITS) : at, BLANKS "\"'");
    return is_among(*at, ":=") ? after(at + 1, BLANKS) : NULL;
}

// Whether the line is no array, but has a value after the label in another case, with other digits,
// behind noise or without its sign.
static bool nearly_has_label(const char *line, span label, bool bare_hex)
{
    const char *at = after_noise(after(line, BLANKS OPENERS));
    for (const char *want = label.start; want < label.end;) {
        if (is_digit(*want) && is_digit(*at)) {
            want = after(want, DIGITS);
            at = after(at, DIGITS);
        } else if (tolower((unsigned char)*want) == tolower((unsigned char)*at)) {
            want++;
            at++;
        } else {
            return false;
        }
    }
    const char *rest = after(at, BLANKS "\"':=");
    return rest != at && is_digit(rest[*rest == '-']) &&
           after_head((span){line, line + strcspn(line, "\n")}, bare_hex) == NULL;
}

void note_lost_rows(text_array *array, const char *text, span skipped, bool bare_hex)
{
    if (span_length(array->name) == 0) {
        return;
    }
    for (const char *at = skipped.start; at < skipped.end && array->faulty_row == NULL; at++) {
        if (at != text && at[-1] != '\n') {
            continue;
        }
        const char *rest = after_label(at, array->name);
        if (rest != NULL ? rest > skipped.end : !nearly_has_label(at, array->name, bare_hex)) {
            continue;
        }
        if (rest != NULL && strcspn(rest, "\n") != 0 && is_row(rest, bare_hex)) {
            array->faulty_row = at;
        } else { // perhaps only a logger's words under the same tag
            raise_doubt(&array->unsure, at,
                        "this line is no row of numbers, but has the label of the values");
        }
    }
}
