// Walks over an array's values, separators and brackets.
#include "values.h"

#include "rows.h"
#include "vectors/floats.h"

typedef struct level {
    char closer;
    size_t items;
} level;

typedef struct walk {
    const text_array *array;
    const number_rules *rules;
    bool integers_only;
    void *data;
    size_t room;
    array_values *read;
    fault *found;

    level levels[QX_MAX_RANK + 1]; // the first is outside all brackets
    size_t depth;
    size_t deepest;
    size_t lengths[QX_MAX_RANK + 1]; // of each level's first list, plus 1
    bool after_item;                 // so that a comma may follow
    const char *empty_cell;          // an error if a value follows on its line
    unsigned gap;
    row_watch watch;
    bool has_negative;
    bool has_unsigned;
} walk;

size_t most_values(span values)
{
    size_t count = 0;
    bool inside = false;
    for (const char *at = values.start; at < values.end; at++) {
        const bool part = is_word_part(*at);
        count += part && !inside;
        inside = part;
    }
    return count;
}

static bool refuse_empty_cell(walk *in, const char *at)
{
    return FAULT(in->found, at,
                 "a cell is empty: fill it in, or remove the column (pandas: index=False, "
                 "header=False)");
}

static bool start_item(walk *in, const char *at)
{
    if (in->empty_cell != NULL) {
        return refuse_empty_cell(in, in->empty_cell);
    }
    in->levels[in->depth].items++;
    return in->read->count == 0 || in->depth <= in->deepest ||
           FAULT(in->found, at, "the brackets nest unevenly");
}

static bool open_bracket(walk *in, const char *at)
{
    if (in->depth == QX_MAX_RANK) {
        return FAULT(in->found, at, "brackets nest deeper than the limit of %d", QX_MAX_RANK);
    }
    if (in->depth == 0 && in->levels[0].items != 0 && in->after_item) {
        raise_doubt(&in->read->unsure, at, "this may be the next row, or another array");
    }
    if (!start_item(in, at)) {
        return false;
    }
    if (in->read->count != 0 && in->depth == in->deepest) {
        return FAULT(in->found, at, "a list stands among single values");
    }
    in->levels[++in->depth] = (level){.closer = (char)(*at == '(' ? ')' : *at + 2)};
    in->deepest = in->depth > in->deepest ? in->depth : in->deepest;
    in->after_item = false;
    return true;
}

static bool close_bracket(walk *in, const char *at)
{
    const level *list = &in->levels[in->depth];
    if (*at != list->closer) {
        return FAULT(in->found, at, "'%c' closes no bracket of its kind", *at);
    }
    size_t *length = &in->lengths[in->depth];
    if (*length != 0 && *length != list->items + 1) {
        return FAULT(in->found, at, "this list has %zu items, but the one before has %zu",
                     list->items, *length - 1);
    }
    *length = list->items + 1;
    in->depth--;
    in->after_item = true;
    watch_line_end(&in->watch, 0);
    return in->empty_cell == NULL || refuse_empty_cell(in, in->empty_cell);
}

static double value_of(qx_type type, int64_t element)
{
    return qx_type_in(type, QX_FLOAT_TYPES) ? float_value(type, element) : (double)element;
}

// A cast to another type than the tensor's must leave the value as it is.
static bool check_cast(walk *in, const number *value, qx_type cast, int64_t element)
{
    const number_rules rules = {.type = cast, .hex_is_value = true, .unsigned_bytes = true};
    int64_t cast_element = 0;
    if (!number_to_element(value, &rules, &cast_element, in->found)) {
        return false;
    }
    const double cast_value = value_of(cast, cast_element);
    return cast_value == value_of(in->rules->type, element) || value->form == NUMBER_NAMED ||
           (qx_type_bits(cast) == 8 && qx_type_bits(in->rules->type) == 8) ||
           FAULT(in->found, value->word.start, "'%.*s' is another value as %s: give that type",
                 SHOWN(value->word), qx_type_name(cast));
}

static bool check_integer(walk *in, const number *value, int64_t element)
{
    if (value->form != NUMBER_BITS && element < 0) {
        in->has_negative |= value->negative;
        in->has_unsigned |= !value->negative;
    }
    if (value->fraction_length == 3 && value->whole_length <= 3 && element != 0 &&
        qx_type_bits(in->rules->type) > 8 && value->word.end[-4] == '.') {
        return FAULT(in->found, value->word.start,
                     "the point of '%.*s' may be a thousands separator: write a plain integer",
                     SHOWN(value->word));
    }
    return !(in->has_negative && in->has_unsigned) ||
           FAULT(in->found, value->word.start,
                 "with '%.*s', the values are both below 0 and above 127, so they are no i8",
                 SHOWN(value->word));
}

static bool take_number(walk *in, span word, qx_type cast)
{
    const bool bare_hex = in->array->stated.bare_hex;
    const qx_type type = in->rules->type;
    number value;
    int64_t element = 0;
    if (!start_item(in, word.start)) {
        return false;
    }
    if (!number_parse(word, bare_hex, &value)) {
        return number_refuse(word, bare_hex, in->found);
    }
    if (in->array->stated.is_c && in->after_item) { // C would subtract, or not compile
        return FAULT(in->found, word.start, "a comma is missing before '%.*s'", SHOWN(word));
    }
    if (in->integers_only && value.form >= NUMBER_DECIMAL) {
        in->read->met_fraction = true;
        return false;
    }
    if (in->depth != in->deepest) {
        return FAULT(in->found, word.start, "'%.*s' stands among lists", SHOWN(word));
    }
    if (!number_to_element(&value, in->rules, &element, in->found) ||
        (cast != QX_ABSENT && cast != type && !check_cast(in, &value, cast, element)) ||
        (qx_type_in(type, QX_INTEGER_TYPES) && !check_integer(in, &value, element))) {
        return false;
    }
    if (in->read->count < in->room) {
        qx_store_element(type, in->data, in->read->count, element);
    }
    in->read->count++;
    if (!in->array->stated.is_c) {
        watch_value(&in->watch, &value, in->gap);
    }
    in->gap = 0;
    in->after_item = true;
    return true;
}

static bool take_address(walk *in, span word)
{
    number address;
    if (!number_parse((span){word.start + 1, word.end}, true, &address) || address.too_long) {
        return FAULT(in->found, word.start, "'%.*s' is no address", SHOWN(word));
    }
    return address.digits == in->read->count ||
           FAULT(in->found, word.start,
                 "'%.*s' is not the next address, @%zx: give every element once, in order, from 0",
                 SHOWN(word), in->read->count);
}

// A value in quotes, or in parentheses. Gives what follows; NULL on a fault.
static const char *take_enclosed(walk *in, const char *open, qx_type cast)
{
    const span word = word_at(after(open + 1, BLANKS));
    const char *close = after(word.end, BLANKS);
    if (*close != (*open == '"' ? '"' : ')') || close >= in->array->values.end) {
        (void)FAULT(in->found, open, "%s",
                    *open == '"' && *close == ','
                        ? "a quoted cell has a comma, which may be a decimal comma or a thousands "
                          "separator (write 1234.5)"
                        : "want one number in the quotes or parentheses");
        return NULL;
    }
    if (word.start == word.end) {
        in->empty_cell = open;
        const bool alone = in->watch.in_row == 0 && !is_among(close[1], ",;\t");
        return !alone || refuse_empty_cell(in, open) ? close + 1 : NULL;
    }
    return take_number(in, word, cast) ? close + 1 : NULL;
}

static const char *take_item(walk *in, const char *at)
{
    qx_type cast = QX_ABSENT;
    if (*at == '(' || *at == 'n') {
        at = after_cast(at, &cast);
    }
    if (*at == '"' || (*at == '(' && (cast != QX_ABSENT || in->array->stated.is_c))) {
        return take_enclosed(in, at, cast);
    }
    const span word = word_at(at);
    if (word.end == at) {
        const bool good = cast != QX_ABSENT      ? FAULT(in->found, at, "a cast has no value")
                          : is_among(*at, "[{(") ? open_bracket(in, at)
                                                 : close_bracket(in, at);
        return good ? at + 1 : NULL;
    }
    const bool good = *at == '@' && in->array->stated.bare_hex ? take_address(in, word)
                                                               : take_number(in, word, cast);
    return good ? word.end : NULL;
}

// False if the character is no separator.
static bool take_separator(walk *in, const char *at)
{
    if (*at == ' ') {
        in->gap |= GAP_SPACE;
    } else if (*at == ',' || *at == ';') {
        in->empty_cell = in->after_item || in->empty_cell != NULL ? in->empty_cell : at;
        in->after_item = false;
        in->gap |= *at == ',' ? GAP_COMMA : GAP_SEMICOLON;
    } else if (*at == '\n') {
        watch_line_end(&in->watch, in->gap);
        in->gap = 0;
        if (in->deepest == 0) {
            in->empty_cell = NULL;
            in->after_item = false;
        }
    } else if (*at == '\t') {
        if (in->gap == GAP_TAB && in->watch.in_row != 0 && in->deepest == 0 &&
            is_word_part(at[1])) {
            raise_doubt(&in->read->unsure, at, "two tabs may stand for an empty cell");
        }
        in->gap |= GAP_TAB;
    } else if (*at == NO_BREAK) {
        in->gap |= GAP_NO_BREAK;
    } else {
        return false;
    }
    return true;
}

static bool finish(walk *in)
{
    array_values *read = in->read;
    const char *start = in->array->values.start;
    const bool has_rows = in->levels[0].items > 1;
    if (in->depth != 0) {
        return FAULT(in->found, start, "a bracket never closes (is the text cut short?)");
    }
    if (in->deepest + has_rows > QX_MAX_RANK) {
        return FAULT(in->found, start, "brackets nest deeper than the limit of %d", QX_MAX_RANK);
    }
    watch_line_end(&in->watch, in->gap);
    read->bracketed = in->deepest != 0;
    if (read->bracketed) {
        in->lengths[0] = in->levels[0].items + 1;
        for (size_t i = !has_rows; i <= in->deepest; i++) {
            read->shape.dims[read->shape.rank++] = in->lengths[i] - 1;
        }
    } else {
        const row_watch *lines = &in->watch;
        const bool table = !lines->ragged && lines->rows > 1 && lines->columns > 1;
        read->shape =
            table ? (qx_shape){2, {lines->rows, lines->columns}} : (qx_shape){1, {read->count}};
        if (in->array->stated.bare_hex) {
            watch_hex_table(&in->watch);
        } else {
            watch_table(&in->watch, in->rules->type, in->array->header);
        }
    }
    if (in->watch.unsure.cause != NULL) {
        read->unsure = in->watch.unsure;
    }
    return true;
}

bool read_values(const text_array *array, const number_rules *rules, bool integers_only, void *data,
                 size_t room, array_values *read, fault *found)
{
    *read = (array_values){.unsure = array->unsure};
    walk in = {.array = array,
               .rules = rules,
               .integers_only = integers_only,
               .data = data,
               .room = room,
               .read = read,
               .found = found};
    for (const char *at = array->values.start; at < array->values.end;) {
        at = take_separator(&in, at) ? at + 1 : take_item(&in, at);
        if (at == NULL) {
            return false;
        }
    }
    return finish(&in);
}
