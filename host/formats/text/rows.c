// Signs of separators inside numbers, of lost cells, and of rows and columns that only number the
// others.
#include "rows.h"

#define ONLY(gap) ((uint32_t)1 << (gap))
#define ONLY_SPACES (ONLY(GAP_SPACE) | ONLY(GAP_NO_BREAK) | ONLY(GAP_SPACE | GAP_NO_BREAK))
#define DECIMAL_COMMA "a comma may be a decimal comma or a thousands separator (write 1234.5)"
#define INDEX_NAMES                                                                                \
    "i id idx index unnamed row step offset addr address t time time_ms time_s time_us timestamp " \
    "ms millis sample label class"
// As in "name,c0,c1": a heading that stands before the numbered ones.
#define NEXT_HEADING "\"?[,; \t]+\"?[a-z_.]+"
#define ODD_HEADING "^\"?[a-z_]+" NEXT_HEADING "(0" NEXT_HEADING "1|1" NEXT_HEADING "2)"
#define EARLIEST_EPOCH 1e9 // seconds since 1970
// By chance, one column of random values in 8! = 40,320 rises over this many rows.
#define RISING_ROWS 8
#define SHUFFLED_ROWS 5

static void series_add(series *line, const number *value)
{
    const double next = number_value(value);
    line->first = line->length == 0 ? next : line->first;
    line->step = line->length == 1 ? next - line->last : line->step;
    line->rises += line->length != 0 && next > line->last;
    line->even_steps += line->length != 0 && next - line->last == line->step;
    line->naturals += value->form <= NUMBER_BITS && !value->negative;
    line->sum += next;
    line->sum_of_squares += next * next;
    line->last = next;
    line->length++;
}

static void watch_gap(table *rows, const number *value, unsigned gap)
{
    const number *before = &rows->last;
    const char *start = value->word.start;
    const bool adjoins = start == before->word.end + 1 && is_digit(*start) &&
                         (value->form == NUMBER_INTEGER || value->form == NUMBER_DECIMAL);
    // As in "1,234" and "1 234.5"; and as in "1,5", "1.234,5" and "1,5e3".
    const bool group = adjoins && gap != GAP_TAB && gap != GAP_SEMICOLON &&
                       before->form == NUMBER_INTEGER && before->whole_length <= 3 &&
                       value->whole_length == 3;
    const bool fraction = adjoins && start[value->whole_length] != '.' &&
                          (before->form == NUMBER_INTEGER || before->fraction_length == 3);
    const bool split = gap == GAP_COMMA && (group || fraction);
    rows->gaps++;
    rows->gap_kinds |= ONLY(gap);
    rows->groups += group;
    rows->splits += split;
    rows->row_has_split |= split;
    rows->row_has_others |= gap != GAP_COMMA;
    if (rows->row_has_split && rows->row_has_others && rows->split == NULL) {
        rows->split = start;
    }
    if (group && gap != GAP_COMMA && rows->spaced_group == NULL) {
        rows->spaced_group = start;
    }
}

void table_add(table *rows, const number *value, unsigned gap)
{
    if (rows->in_row != 0) {
        watch_gap(rows, value, gap);
    } else {
        rows->row_start = value->word.start;
        rows->first = rows->rows == 0 ? rows->row_start : rows->first;
        rows->below_top = rows->rows == 1 ? number_value(value) : rows->below_top;
    }
    if (rows->rows == 0 && rows->top.naturals == rows->top.length) {
        series_add(&rows->top, value);
    }
    if (rows->in_row < 2 && (rows->rows == 0 || rows->columns > 1)) {
        series_add(&rows->left[rows->in_row], value);
    }
    rows->in_row++;
    rows->last = *value;
}

void table_end_row(table *rows, unsigned gap)
{
    if (rows->in_row == 0) {
        return;
    }
    if (rows->rows++ == 0) {
        rows->columns = rows->in_row;
        rows->ends_in_comma = (gap & GAP_COMMA) != 0;
    }
    if (rows->odd_row == NULL && rows->in_row != rows->columns) {
        rows->odd_row = rows->row_start;
    }
    rows->rows_from_odd += rows->odd_row != NULL;
    rows->widest = rows->in_row > rows->widest ? rows->in_row : rows->widest;
    rows->in_row = 0;
    rows->row_has_split = rows->row_has_others = false;
}

static size_t column_of(const char *text, const char *at)
{
    size_t column = 0;
    for (; at != text && at[-1] != '\n'; at--) {
        column++;
    }
    return column;
}

// The cells of a line of headings; 0 if it is rather a title. Headings are parted as the values
// are, start after an empty one, or end where the first row does, as those of a printed table.
static size_t count_headings(const char *header, const char *text, const table *rows)
{
    const span line = line_at(header);
    if ((rows->gap_kinds & ~ONLY_SPACES) == 0 && strcspn(header, ",;\t\n") == span_length(line)) {
        const bool aligned = column_of(text, line.end) == column_of(text, line_at(rows->first).end);
        const bool lacks_first = column_of(text, header) == 1 && column_of(text, rows->first) == 0;
        return (aligned && column_of(text, header) != 0) || lacks_first ? count_words(line) : 0;
    }
    size_t separators = 0;
    size_t cells = 0;
    bool quoted = false;
    bool tight = false;
    bool phrases = false;
    for (const char *at = header; at < line.end; at++) {
        quoted ^= *at == '"';
        if (!quoted && is_among(*at, ",;\t") &&
            !(*at == '\t' && at != header && is_among(at[-1], ",;\t"))) {
            separators++;
            tight |= is_word_part(at[1]) || at[1] == '"';
        } else if (!is_among(*at, BLANKS)) {
            cells = separators + 1;
            phrases |= !quoted && at[1] == ' ' && is_word_part(at[2]);
        }
    }
    return cells > 1 && (tight || (!phrases && (rows->gap_kinds & ~ONLY_SPACES) != 0)) ? cells : 0;
}

// Why the first column may only number the rows; else NULL. In a ramp, the second rises too.
static const char *index_cause(const table *rows, const layout *laid, bool has_header, span label)
{
    const series *column = &rows->left[0];
    const size_t steps = rows->rows - 1;
    const double n = (double)rows->rows;
    const bool naturals = column->naturals == rows->rows;
    const bool even = naturals && column->even_steps == steps && column->step > 0;
    const bool alone = rows->left[1].rises + 1 < rows->left[1].length;
    if (even && steps > !has_header && column->step == 1 && (column->first <= 1 || alone)) {
        return "the first column counts up, so it may be an index: remove it" PANDAS_ADVICE;
    }
    const bool offsets = even && column->first == 0 && column->step == (double)(rows->columns - 1);
    const bool is_time =
        (span_length(label) != 0 && span_among(label, INDEX_NAMES) && *label.end == '=') ||
        (column->first > EARLIEST_EPOCH && column->last < column->first * 1.001);
    if ((offsets && rows->columns > 4) || (is_time && column->rises == steps) ||
        (alone && (even ? steps > 1 : column->rises == steps && rows->rows >= RISING_ROWS))) {
        return "the first column only rises, so it may be an index, an offset or a time: remove it";
    }
    const bool shuffled = rows->rows >= SHUFFLED_ROWS && column->sum == n * (n - 1) / 2 &&
                          column->sum_of_squares == n * (n - 1) * (2 * n - 1) / 6;
    if (naturals && (shuffled || (column->sum != 0 && laid->floats == laid->count - rows->rows))) {
        return "the first column is unlike the others, so it may be an index or a label: remove "
               "it" PANDAS_ADVICE;
    }
    return NULL;
}

// pandas numbers columns from 0. A single 0 is a heading only above values that are all floats.
static bool has_numbered_columns(const table *rows, const layout *laid)
{
    const series *top = &rows->top;
    if (rows->rows < 2 || top->naturals != rows->columns || top->first != 0) {
        return false;
    }
    return rows->columns == 1 ? laid->floats == laid->count - 1
                              : top->step == 1 && top->even_steps == rows->columns - 1 &&
                                    rows->below_top != (double)rows->columns;
}

// Lines that merely wrap: all but the last are full, or they end in commas as in source code.
static bool only_wraps(const table *rows)
{
    const bool has_cells =
        (rows->gap_kinds & (ONLY(GAP_COMMA) | ONLY(GAP_SEMICOLON) | ONLY(GAP_TAB))) != 0;
    const bool full = rows->rows_from_odd == 1 && rows->widest == rows->columns;
    return rows->ends_in_comma ? full || !has_cells : full && !has_cells;
}

static void judge_separators(const table *rows, bool heads_two_columns, layout *laid)
{
    if (rows->split != NULL) {
        raise_doubt(&laid->unsure, rows->split, DECIMAL_COMMA);
    }
    if (rows->spaced_group != NULL && (rows->gap_kinds & ~ONLY(GAP_SPACE)) != 0) {
        raise_doubt(&laid->if_wide, rows->spaced_group,
                    "a space may be a thousands separator (write 1234)");
    }
    if ((laid->bracketed && rows->semicolon == NULL) || rows->gaps == 0) {
        return;
    }
    if (rows->widest == 2 && rows->splits == rows->gaps && !heads_two_columns) {
        raise_doubt(&laid->if_real, rows->first, DECIMAL_COMMA);
    }
    if (rows->rows > 1 && rows->widest <= 3 && rows->groups == rows->gaps) {
        raise_doubt(&laid->if_wide, rows->first,
                    "the separators may be thousands separators (write 1234)");
    }
}

bool table_judge(const table *rows, const char *text, const text_array *array, layout *laid,
                 fault *found)
{
    const char *header = laid->bracketed || rows->rows == 0 ? NULL : array->header;
    const size_t headings = header != NULL ? count_headings(header, text, rows) : 0;
    // "a,b" heads two columns, but "Heat, C" may head one.
    const char *comma = headings == 2 ? memchr(header, ',', strcspn(header, "\n")) : NULL;
    judge_separators(rows, comma != NULL && comma[1] != ' ', laid);
    if (laid->bracketed || rows->rows == 0) {
        return true;
    }
    const bool unheaded =
        header != NULL && (is_among(*header, ",;") || strncmp(header, "\"\"", 2) == 0);
    if (unheaded && headings == rows->columns) {
        return FAULT(found, header,
                     "the first column has no heading, so it is an index: remove "
                     "it" PANDAS_ADVICE);
    }
    if (headings != 0 && headings != rows->columns && !unheaded) {
        raise_doubt(&laid->unsure, rows->first,
                    "this row has another number of values than the header has columns, so a cell "
                    "may be missing or split by a decimal comma, or the first is an index");
    }
    if (header != NULL && rows->columns > 1 &&
        (span_among(name_at(after(header, "\"")), INDEX_NAMES) ||
         find_once(ODD_HEADING, header) == header)) {
        raise_doubt(&laid->unsure, header,
                    "the first column may be an index or a time, or a label: remove it");
    }
    if (has_numbered_columns(rows, laid)) {
        raise_doubt(&laid->unsure, rows->first,
                    "the first row counts up from 0, so it may be a "
                    "header: remove it" PANDAS_ADVICE);
    }
    if (rows->columns > 1 && rows->rows > 1) {
        raise_doubt(&laid->unsure, rows->first,
                    index_cause(rows, laid, header != NULL, array->name));
    }
    if (rows->odd_row != NULL && !array->stated.bare_hex && !only_wraps(rows)) {
        raise_doubt(
            &laid->unsure, rows->odd_row,
            "this row's length differs from the first's, so a cell may be missing or split");
    }
    if (array->stated.bare_hex && rows->rows > 1 &&
        strcspn(rows->first, DIGITS) >= strcspn(rows->first, "\n") &&
        span_length(word_at(rows->first)) != span_length(rows->last.word)) {
        raise_doubt(&laid->unsure, rows->first, "this line may be a header, and not hex");
    }
    // Unless the lines are spaced so from the start.
    const char *blank = array->is_csv && rows->widest == 1 ? strstr(rows->first, "\n\n") : NULL;
    if (blank != NULL && blank < rows->row_start &&
        rows->first[strcspn(rows->first, "\n") + 1] != '\n') {
        raise_doubt(&laid->unsure, blank + 1,
                    "in a single column, a blank line may be an empty cell");
    }
    return true;
}
