// Tells values from the titles, labels and declarations around them.
#include "arrays.h"

#include <stdlib.h>

#include "number.h"

#define MAX_LISTED 6
#define MAX_OPENERS 16
#define MISSING_VALUES                                                                             \
    "na n/a null none nil true false x err error ovf #n/a #div/0! #value! #ref! #name? #num! "     \
    "#null!"

typedef struct finder {
    char *text;
    const char *wanted;
    bool bare_hex;
    fault *found;
    const char *prose;  // where the words since the last values or statement start, or NULL
    const char *header; // their last line
    doubt prose_doubt;  // about those words
    text_array now;     // the array that may still get rows
    bool bracketed;     // that array
    bool labelled_rows; // its label has values on the same line
    size_t next_index;  // of a label such as "out[3]" that would continue it; 0 if none would
    text_array chosen;
    size_t arrays;
    size_t matches;
    const char *second; // match
    char listed[MAX_LISTED * 48];
} finder;

static bool is_value(span word, bool bare_hex)
{
    number parsed;
    return number_parse(word, bare_hex, &parsed) ||
           (span_length(word) != 0 &&
            (strncmp(word.start, "...", 3) == 0 ||
             (bare_hex && after(word.start, HEX_DIGITS "xXzZ_@") == word.end)));
}

bool starts_values(const char *at, bool bare_hex)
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

// A line that is meant as values though its first is faulty must not pass for a title.
static bool is_row(const char *at, bool bare_hex)
{
    at = after(at, BLANKS ",;\"");
    if (*at == '\n' || *at == '\0' || starts_values(at, bare_hex)) {
        return true;
    }
    const span word = word_at(at);
    const char *digit = after(at, "+-.$'*~=@");
    return is_digit(*digit) || (*at == '#' && span_among(word, MISSING_VALUES));
}

// Whether words that aren't values may still have been meant as some.
static bool resembles_values(span line, bool bare_hex)
{
    size_t words = 0;
    size_t numbers = 0;
    size_t hex_bytes = 0;
    size_t columns = 0; // such as c0 and c1
    bool telling = false;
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
            telling |= words == 1 && next >= line.end &&
                       (span_among(word, MISSING_VALUES " - -- ?") && !span_is(word, "x"));
            at = word.end;
        }
    }
    return telling || 2 * numbers > words ||
           (words != 0 && hex_bytes == words && (words == 1 || columns != words));
}

// The last word of a label, without its quotes.
static span last_name(span label)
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

static void close_array(finder *in)
{
    if (in->now.values.start == NULL) {
        return;
    }
    const span name = in->now.name;
    if (in->arrays++ < MAX_LISTED) {
        const size_t used = strlen(in->listed);
        const span shown = span_length(name) != 0 ? name : word_at("unnamed");
        snprintf(in->listed + used, sizeof in->listed - used, "%s%.*s", used != 0 ? ", " : "",
                 SHOWN(shown));
    }
    if (in->wanted == NULL || span_is(name, in->wanted) || span_is(last_name(name), in->wanted)) {
        in->chosen = in->matches == 0 ? in->now : in->chosen;
        in->second = in->matches++ == 1 ? in->now.values.start : in->second;
    }
    in->now = (text_array){0};
}

static span trimmed(span text)
{
    while (text.start < text.end && is_among(*text.start, SPACES "\"'{<")) {
        text.start++;
    }
    while (text.end > text.start && is_among(text.end[-1], SPACES "\"'=:")) {
        text.end--;
    }
    return text;
}

// Takes the "[3]" off a label such as "out[3]"; SIZE_MAX if it has none.
static size_t take_index(span *label)
{
    const char *open = label->end;
    while (open > label->start && *--open != '[') {
    }
    if (open == label->end || *open != '[' || !is_digit(open[1]) ||
        after(open + 1, DIGITS) != label->end - 1 || label->end[-1] != ']') {
        return SIZE_MAX;
    }
    label->end = open;
    return strtoull(open + 1, NULL, 10);
}

// Adds values to the open array if they continue it, and otherwise opens another.
static void add_values(finder *in, span label, span values, const description *stated)
{
    const bool bracketed = is_among(*values.start, "[{(");
    const bool labelled = span_length(label) != 0;
    const bool same_line =
        labelled && memchr(label.end, '\n', (size_t)(values.start - label.end)) == NULL;
    const size_t index = same_line && !bracketed ? take_index(&label) : SIZE_MAX;
    const bool same_label =
        span_length(label) == span_length(in->now.name) && labelled &&
        memcmp(label.start, in->now.name.start, span_length(label)) == 0 &&
        (index == SIZE_MAX ? in->next_index == 0 : index == in->next_index && index != 0);
    if (in->now.values.start != NULL && bracketed == in->bracketed && stated == NULL &&
        (labelled ? same_label && same_line && in->labelled_rows : in->prose == NULL)) {
        if (labelled) {
            blank_out(in->text + (in->now.values.end - in->text), values.start);
        } else if (in->labelled_rows && !bracketed) {
            raise_doubt(&in->now.unsure, values.start,
                        "these values may or may not belong to the label above");
        }
        in->now.values.end = values.end;
    } else {
        close_array(in);
        in->now =
            (text_array){.name = label, .values = values, .header = labelled ? NULL : in->header};
        in->now.stated = stated != NULL ? *stated : in->now.stated;
        in->bracketed = bracketed;
        in->labelled_rows = same_line;
        if (in->prose_doubt.cause != NULL && !in->now.stated.is_c &&
            (bracketed ? *in->prose_doubt.at == '['
                       : !labelled ||
                             strncmp(in->prose_doubt.at, label.start, span_length(label)) == 0)) {
            in->now.unsure = in->prose_doubt;
        }
        if (index != 0 && index != SIZE_MAX) {
            raise_doubt(&in->now.unsure, label.start, "the label's index may be past the start");
        }
    }
    in->next_index = index + 1;
    in->prose = in->header = NULL;
    in->prose_doubt = (doubt){0};
}

static void add_prose(finder *in, span line)
{
    const char *const cause = "this line is no row of numbers, but may be meant as one (remove it, "
                              "or end a label with a colon)";
    const bool resembles = resembles_values(line, in->bare_hex);
    if (resembles) {
        raise_doubt(&in->prose_doubt, line.start, cause);
    }
    if (in->now.values.start != NULL &&
        (in->bracketed ? resembles && *line.start == '['
                       : resembles || span_length(in->now.name) == 0)) {
        raise_doubt(&in->now.unsure, line.start, cause);
    }
    in->prose = in->prose != NULL ? in->prose : line.start;
    in->header = line.start;
}

// What follows the bracket that closes the one at `open`; NULL if none does.
static const char *after_brackets(const char *open)
{
    size_t depth = 0;
    for (const char *at = open; *(at += strcspn(at, "[]{}()")) != '\0'; at++) {
        if (is_among(*at, "[{(")) {
            depth++;
        } else if (--depth == 0) {
            return at + 1;
        }
    }
    return NULL;
}

// The bracket of a call such as "np.array(" at `at`, if values follow; else NULL.
static const char *call_at(const char *at, bool bare_hex)
{
    const span name = word_at(at);
    return *name.end == '(' &&
                   (span_among(name, "array np.array numpy.array np.asarray tensor "
                                     "torch.tensor tf.Tensor tf.constant")) &&
                   starts_values(after(name.end + 1, SPACES), bare_hex)
               ? name.end
               : NULL;
}

// Where the values or the call start that a label or declaration on this line leads to; else NULL.
static const char *after_head(span line, bool bare_hex)
{
    size_t depth = 0;
    const char *word = line.start; // the start of the last one
    for (const char *at = line.start; at < line.end; at++) {
        depth += (size_t)is_among(*at, "([") - (is_among(*at, ")]") && depth != 0);
        const bool starts_word = at == line.start || !is_name_part(at[-1]);
        word = starts_word && is_name_part(*at) ? at : word;
        if (depth == 0 && ((*at == '{' && starts_values(at, bare_hex)) ||
                           (starts_word && is_letter(*at) &&
                            (at == line.start || is_among(at[-1], BLANKS "=:")) &&
                            call_at(at, bare_hex) != NULL))) {
            return at;
        }
        if (depth == 0 && (*at == '=' || *at == ':') && !span_among(name_at(word), "shape")) {
            const char *next = after(at + 1, SPACES);
            const char *second = after(word_at(next).end, BLANKS);
            const bool has_unit = is_letter(*second) && !is_value(word_at(second), bare_hex);
            if (!has_unit && starts_values(next, bare_hex)) {
                return next;
            }
        }
    }
    return NULL;
}

static bool is_c_brace(const char *at)
{
    return *at == '{';
}

static const char *take_brackets(finder *in, const char *head, const char *start)
{
    const char *call = call_at(start, in->bare_hex);
    const char *end = after_brackets(call != NULL ? call : start);
    if (end == NULL) {
        (void)FAULT(in->found, start, "a bracket never closes (is the text cut short?)");
        return NULL;
    }
    description stated = {0};
    span label = trimmed((span){head, start});
    span values = {start, end};
    if (call != NULL) {
        values.start = after(call + 1, SPACES);
        values.end = is_among(*values.start, "[{(") ? after_brackets(values.start)
                                                    : word_at(values.start).end;
        stated.has_shape = !is_among(*values.start, "[{("); // a scalar
        if (!read_arguments((span){values.end, end}, &stated, in->found)) {
            return NULL;
        }
    } else if (is_c_brace(start) && head != start &&
               memchr(head, ':', (size_t)(start - head)) != label.end) {
        const bool named_here = memchr(head, '[', (size_t)(start - head)) != NULL;
        const bool typed_here =
            name_at(head).end < label.end && is_among(*name_at(head).end, BLANKS);
        stated.is_c = true;
        label = read_declaration(
            (span){in->prose != NULL && !(named_here && typed_here) ? in->prose : head, start},
            &stated);
    }
    add_values(in, label, values, call != NULL || stated.is_c ? &stated : NULL);
    const char *next = after(end, BLANKS "}>");
    if (*next != '\0' && !is_among(*next, "\n,;[{(") && !is_letter(*next)) {
        (void)FAULT(in->found, next, "'%c' follows the closing bracket: keep only the values",
                    *next);
        return NULL;
    }
    return next;
}

// The scalar that xxd -i writes after an array gives that array's length.
static void take_scalar(finder *in, span label, span value)
{
    const span name = last_name(label);
    const size_t length = span_length(in->now.name);
    description *stated = &in->now.stated;
    if (stated->is_c && stated->type == QX_U8 && !stated->has_shape &&
        span_length(name) == length + 4 && memcmp(name.start, in->now.name.start, length) == 0 &&
        memcmp(name.start + length, "_len", 4) == 0 && after(value.start, DIGITS) == value.end) {
        stated->has_shape = true;
        stated->shape = (qx_shape){1, {strtoull(value.start, NULL, 10)}};
    }
}

// Takes a line, or the part of it up to a closing bracket. Gives what follows; NULL on a fault.
static const char *take_statement(finder *in, span line)
{
    const bool bare = is_row(line.start, in->bare_hex);
    const char *start = bare ? line.start : after_head(line, in->bare_hex);
    qx_type cast;
    if (start == NULL) {
        add_prose(in, line);
        return line.end;
    }
    if ((is_among(*start, "[{(") && after_cast(start, &cast) == start) ||
        (is_letter(*start) && call_at(start, in->bare_hex) != NULL)) {
        return take_brackets(in, line.start, start);
    }
    const span label = trimmed((span){line.start, start});
    const span first = word_at(start);
    if (!bare && *first.end == ';' && strcspn(after(first.end + 1, BLANKS), "\n") == 0 &&
        *after(label.end, BLANKS) == '=' && memchr(label.start, '[', span_length(label)) == NULL) {
        take_scalar(in, label, first);
        return first.end;
    }
    const span values = {start, start < line.end ? line.end : start + strcspn(start, "\n")};
    add_values(in, label, values, NULL);
    return values.end;
}

static bool choose(finder *in)
{
    const char *more = in->arrays > MAX_LISTED ? ", ..." : "";
    if (in->matches == 0 && in->wanted != NULL) {
        return FAULT(in->found, NULL, "has no array or label '%s' (it has: %s%s)", in->wanted,
                     in->arrays != 0 ? in->listed : "none", more);
    }
    if (in->matches > 1 && in->wanted != NULL) {
        return FAULT(in->found, in->second, "'%s' comes a second time: keep only one", in->wanted);
    }
    return in->matches <= 1 ||
           FAULT(
               in->found, in->second,
               "a second array starts here, of %zu (%s%s): keep only one, or name it as FILE:NAME",
               in->arrays, in->listed, more);
}

bool find_array(char *text, const char *name, bool bare_hex, text_array *array, bool *several,
                fault *found)
{
    finder in = {.text = text, .wanted = name, .bare_hex = bare_hex, .found = found};
    const char *line_end = text;
    for (const char *at = after(text, SPACES); *at != '\0'; at = after(at, SPACES)) {
        line_end = at >= line_end ? at + strcspn(at, "\n") : line_end;
        const char *content = after(at, BLANKS ",;");
        if (content == line_end) {
            at = line_end;
            continue;
        }
        const bool follows_bracket = in.now.values.start != NULL && in.bracketed;
        at = take_statement(&in, (span){follows_bracket ? content : at, line_end});
        if (at == NULL) {
            return false;
        }
    }
    close_array(&in);
    *array = in.arrays != 0 ? in.chosen : (text_array){.unsure = in.prose_doubt};
    *several = in.arrays > 1;
    return choose(&in);
}
