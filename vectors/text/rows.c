// Signs of decimal commas, thousands separators, index columns and lost cells.
#include "rows.h"

#define ONLY(gap) ((uint32_t)1 << (gap))
#define DECIMAL_COMMA "a comma may be a decimal comma or a thousands separator (write 1234.5)"
#define INDEX_COLUMN "the first column counts up, so it may be an index (remove it)"
#define HEADER_ROW "the first row counts up from 0, so it may be a header (remove it)"

static bool is_decimal(const number *value)
{
    return value->form == NUMBER_INTEGER || value->form == NUMBER_DECIMAL;
}

// As the 234 of "1,234" and "1 234.5".
static bool may_be_group(const number *before, const number *value)
{
    return before->form == NUMBER_INTEGER && before->whole_length <= 3 && is_decimal(value) &&
           value->whole_length == 3 && is_digit(*value->word.start) &&
           value->word.start == before->word.end + 1;
}

// As the 5 of "1,5", "1.234,5" and "1,5e3".
static bool may_be_fraction(const number *before, const number *value)
{
    return (before->form == NUMBER_INTEGER ||
            (before->form == NUMBER_DECIMAL && before->fraction_length == 3)) &&
           is_decimal(value) && is_digit(*value->word.start) &&
           value->word.start[value->whole_length] != '.';
}

static bool is_count(const number *value, uint64_t count)
{
    uint64_t size = value->digits;
    for (int i = 0; i < value->exponent && i < 19; i++) {
        size *= 10;
    }
    return value->form == NUMBER_INTEGER && !value->negative && size == count;
}

static void watch_gap(row_watch *watch, const number *value, unsigned gap)
{
    const bool group = may_be_group(&watch->last, value);
    const bool split = gap == GAP_COMMA && (group || may_be_fraction(&watch->last, value));
    watch->gaps++;
    watch->group_gaps += group && (gap == GAP_COMMA || gap == GAP_SPACE);
    watch->split_gaps += split;
    watch->row_gaps |= ONLY(gap);
    watch->row_has_split |= split;
    watch->row_has_list |= watch->after_split && gap == GAP_COMMA;
    watch->after_split = split && !group;
    watch->row_has_group |= group && gap == GAP_SPACE && !watch->only_bytes;
    if (group && gap == GAP_NO_BREAK) {
        raise_doubt(&watch->unsure, value->word.start,
                    "a no-break space may be a thousands separator (write 1234)");
    }
    if (split && watch->last.negative && watch->last.digits == 0) {
        raise_doubt(&watch->unsure, value->word.start, DECIMAL_COMMA);
    }
}

void watch_value(row_watch *watch, const number *value, unsigned gap)
{
    if (watch->in_row != 0) {
        watch_gap(watch, value, gap);
    } else {
        watch->row_start = value->word.start;
        if (watch->rows == 0) {
            watch->first = value->word.start;
            watch->first_index = is_count(value, 1);
        }
        watch->breaks_index |= !is_count(value, watch->first_index + watch->rows);
        // A second row that counts on is more of the same, and no header's.
        watch->breaks_header |= watch->rows == 1 && is_count(value, watch->columns);
    }
    watch->breaks_header |= watch->rows == 0 && !is_count(value, watch->in_row);
    watch->in_row++;
    watch->last = *value;
}

void watch_line_end(row_watch *watch, unsigned gap)
{
    if (watch->in_row == 0) {
        return;
    }
    const uint32_t spaces = ONLY(GAP_SPACE) | ONLY(GAP_NO_BREAK) | ONLY(GAP_SPACE | GAP_NO_BREAK);
    const uint32_t matlab = ONLY(GAP_COMMA) | ONLY(GAP_SEMICOLON) | ONLY(GAP_SEMICOLON | GAP_SPACE);
    const uint32_t harmless = watch->row_has_list ? matlab : ONLY(GAP_COMMA);
    if (watch->row_has_split && (watch->row_gaps & ~harmless) != 0) {
        raise_doubt(&watch->unsure, watch->row_start, DECIMAL_COMMA);
    }
    if (watch->row_has_group && (watch->row_gaps & ~spaces) != 0) {
        raise_doubt(&watch->unsure, watch->row_start,
                    "a space may be a thousands separator (write 1234)");
    }
    if (watch->rows++ == 0) {
        watch->columns = watch->in_row;
    }
    watch->ragged |= watch->in_row != watch->columns;
    watch->short_rows += watch->ragged;
    watch->short_row = watch->short_rows == 1 ? watch->row_start : watch->short_row;
    watch->widest = watch->in_row > watch->widest ? watch->in_row : watch->widest;
    watch->row_lacks_comma |= (gap & GAP_COMMA) == 0 && watch->rows == 1;
    watch->all_gaps |= watch->row_gaps;
    watch->in_row = 0;
    watch->row_gaps = 0;
    watch->row_has_split = watch->row_has_group = false;
    watch->row_has_list = watch->after_split = false;
}

// Lines that merely wrap: all but the last are full, or they end in commas as in source code.
static bool only_wraps(const row_watch *watch)
{
    const uint32_t cells = ONLY(GAP_COMMA) | ONLY(GAP_SEMICOLON) | ONLY(GAP_TAB);
    if (!watch->row_lacks_comma && (watch->all_gaps & cells) == 0) {
        return true;
    }
    return watch->short_rows == 1 && watch->widest == watch->columns &&
           ((watch->all_gaps & cells) == 0 || !watch->row_lacks_comma);
}

static bool names_index(const char *header)
{
    return span_among(name_at(after(header, BLANKS "\"")),
                      "i id idx index row step t time time_ms time_s time_us timestamp ms millis");
}

// The cells of a line of headings; 0 if it is rather a title. "a, b" needs values with commas.
static size_t count_headings(const char *header, uint32_t gaps)
{
    size_t separators = 0;
    size_t cells = 0;
    bool quoted = false;
    bool tight = false;
    bool phrases = false;
    for (const char *at = header; *at != '\0' && *at != '\n'; at++) {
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
    const bool with_cells = (gaps & ~(ONLY(GAP_SPACE) | ONLY(GAP_NO_BREAK))) != 0;
    return cells > 1 && (tight || (!phrases && with_cells)) ? cells : 0;
}

void watch_table(row_watch *watch, const number_rules *rules, const char *header)
{
    const qx_type type = rules->type;
    const size_t headings = header != NULL ? count_headings(header, watch->all_gaps) : 0;
    const bool may_be_split = watch->widest == 2 && watch->split_gaps == watch->gaps &&
                              (qx_type_in(type, QX_FLOAT_TYPES) || rules->may_be_real);
    // "a,b" heads two columns, but "Heat, C" may head one.
    const char *comma = headings == 2 ? memchr(header, ',', strcspn(header, "\n")) : NULL;
    if (may_be_split && (comma == NULL || comma[1] == ' ')) {
        raise_doubt(&watch->unsure, watch->first, DECIMAL_COMMA);
    }
    if (headings != 0 && watch->rows != 0 && headings != watch->columns) {
        raise_doubt(
            &watch->unsure, watch->first,
            "this row has another number of values than the header has columns, so a cell may be "
            "missing, or split by a decimal comma");
    }
    if (watch->rows > 1 && watch->gaps != 0 && watch->group_gaps == watch->gaps &&
        watch->widest <= 3 && qx_type_bits(type) > 8) {
        raise_doubt(&watch->unsure, watch->first,
                    "the separators may be thousands separators (write 1234)");
    }
    if (watch->columns > 1 && header != NULL && names_index(header)) {
        raise_doubt(&watch->unsure, header,
                    "the first column may be an index or a time (remove it)");
    }
    if (watch->ragged && !only_wraps(watch)) {
        raise_doubt(
            &watch->unsure, watch->short_row,
            "this row's length differs from the first's, so a cell may be missing or split");
    }
    if (watch->columns > 1 && watch->rows > (header != NULL ? 1 : 2) && !watch->breaks_index) {
        raise_doubt(&watch->unsure, watch->first, INDEX_COLUMN);
    }
    if (watch->columns > 1 && watch->rows > 1 && !watch->breaks_header) {
        raise_doubt(&watch->unsure, watch->first, HEADER_ROW);
    }
}

const char *numbering_cause(const row_watch *watch)
{
    if (!watch->breaks_header && (watch->rows != 0 ? watch->columns : watch->in_row) > 2) {
        return HEADER_ROW;
    }
    return !watch->breaks_index && watch->columns > 1 && watch->rows > 2 ? INDEX_COLUMN : NULL;
}

void watch_matrix_row_end(matrix_watch *watch, const char *at)
{
    if (watch->in_row == 0) {
        return;
    }
    if (watch->rows++ == 0) {
        watch->columns = watch->in_row;
    } else if (watch->in_row != watch->columns && watch->uneven == NULL) {
        watch->uneven = at;
    }
    watch->in_row = 0;
}

bool is_matrix(const matrix_watch *watch)
{
    return watch->has_semicolon && (watch->columns > 1 || watch->uneven != NULL);
}

void watch_hex_table(row_watch *watch)
{
    if (watch->rows < 2) {
        return;
    }
    const size_t width = span_length(word_at(watch->first));
    if (strcspn(watch->first, DIGITS) >= strcspn(watch->first, "\n") &&
        width != span_length(watch->last.word)) {
        raise_doubt(&watch->unsure, watch->first, "this line may be a header, and not hex");
    }
}
