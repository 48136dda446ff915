// Walks over an array's values, separators and brackets.
#include "values.h"

#include "element.h"
#include "rows.h"

typedef struct level {
    char closer;
    size_t items;
    matrix_watch matrix;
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
    const char *matrix; // where the first list with rows between semicolons ends
    element_reader elements;
} walk;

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
    level *list = &in->levels[in->depth];
    list->items++;
    list->matrix.in_row++;
    list->matrix.has_semicolon |=
        (in->gap & GAP_SEMICOLON) != 0 && in->depth == 0 && in->watch.in_row != 0;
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

static bool end_rows(walk *in, const char *at)
{
    matrix_watch *rows = &in->levels[in->depth].matrix;
    watch_matrix_row_end(rows, at);
    watch_line_end(&in->watch, in->depth == 0 ? in->gap : 0);
    if (!is_matrix(rows)) {
        return true;
    }
    in->matrix = in->matrix != NULL ? in->matrix : at;
    const doubt *unsure = &in->watch.unsure;
    if (rows->uneven != NULL && unsure->cause != NULL) {
        return FAULT(in->found, unsure->at, "%s", unsure->cause);
    }
    return rows->uneven == NULL ||
           FAULT(in->found, rows->uneven,
                 "the rows between semicolons differ in length: the first has %zu items",
                 rows->columns);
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
    if (!end_rows(in, at)) {
        return false;
    }
    in->depth--;
    in->after_item = true;
    return in->empty_cell == NULL || refuse_empty_cell(in, in->empty_cell);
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
    if (!read_element(&in->elements, &value, cast, &element)) {
        const char *numbering = in->depth == 0 ? numbering_cause(&in->watch) : NULL;
        const problem cause = in->found->cause;
        return numbering != NULL && FAULT(in->found, word.start, "%s; %s", cause.text, numbering);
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
    if (*at == ';' || *at == '\n') {
        matrix_watch *rows = &in->levels[in->depth].matrix;
        rows->has_semicolon |= *at == ';' && in->depth != 0;
        watch_matrix_row_end(rows, at);
    }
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
    if (!end_rows(in, in->array->values.end)) {
        return false;
    }
    if (in->matrix != NULL && in->deepest != 0 && (in->deepest > 1 || has_rows)) {
        return FAULT(in->found, in->matrix,
                     "both semicolons and brackets make rows: use only one of them");
    }
    const row_watch *lines = &in->watch;
    const bool table = !lines->ragged && lines->rows > 1 && lines->columns > 1;
    read->bracketed = in->deepest != 0;
    if (read->bracketed) {
        in->lengths[0] = in->levels[0].items + 1;
        for (size_t i = !has_rows; i <= in->deepest; i++) {
            read->shape.dims[read->shape.rank++] = in->lengths[i] - 1;
        }
    } else {
        read->shape =
            table ? (qx_shape){2, {lines->rows, lines->columns}} : (qx_shape){1, {read->count}};
        if (in->array->stated.bare_hex) {
            watch_hex_table(&in->watch);
        } else {
            watch_table(&in->watch, in->rules, in->array->header);
        }
    }
    if (in->matrix != NULL) {
        const matrix_watch *rows = &in->levels[in->deepest].matrix;
        read->shape = (qx_shape){2, {rows->rows, rows->columns}};
    } else if (in->deepest == 1 && !has_rows && table && lines->row_lacks_comma) {
        read->lines = (qx_shape){2, {lines->rows, lines->columns}};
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
               .found = found,
               .watch.only_bytes = qx_type_bits(rules->type) <= 8 && !rules->may_be_real,
               .elements = {.rules = rules, .is_c = array->stated.is_c, .found = found}};
    for (const char *at = array->values.start; at < array->values.end;) {
        at = take_separator(&in, at) ? at + 1 : take_item(&in, at);
        if (at == NULL) {
            return false;
        }
    }
    return finish(&in);
}
