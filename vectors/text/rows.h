// Watches how values are set in lines, for signs that they aren't what they seem.
#ifndef TEXT_ROWS_H
#define TEXT_ROWS_H

#include "number.h"

// What stands between two values of a line.
enum {
    GAP_SPACE = 1,
    GAP_TAB = 2,
    GAP_NO_BREAK = 4,
    GAP_COMMA = 8,
    GAP_SEMICOLON = 16,
};

// The rows of one list, where semicolons or the ends of lines part them as in MATLAB.
typedef struct matrix_watch {
    size_t in_row;
    size_t rows;
    size_t columns; // of the first row
    bool has_semicolon;
    const char *uneven; // the end of the first row of another length
} matrix_watch;

void watch_matrix_row_end(matrix_watch *watch, const char *at);

// Whether semicolons part rows, and not single items.
bool is_matrix(const matrix_watch *watch);

// All zero is the start.
typedef struct row_watch {
    bool only_bytes; // set by the caller: no value has thousands
    doubt unsure;
    size_t rows;
    size_t columns; // of the first row
    bool ragged;

    number last;
    size_t in_row;
    const char *row_start;
    uint32_t row_gaps;  // a set of sets of GAP_ flags
    bool row_has_split; // a comma that may be inside a number
    bool after_split;   // the last gap is such a comma, and no thousands separator
    bool row_has_list;  // as in 5,7,9, which no number has
    bool row_has_group; // a space that may be

    uint32_t all_gaps;
    const char *first;
    const char *short_row; // or long: the first whose length differs
    size_t short_rows;
    size_t widest;
    bool row_lacks_comma; // at its end
    size_t gaps;
    size_t split_gaps;
    size_t group_gaps;
    uint64_t first_index;
    bool breaks_index;  // the first column doesn't count up
    bool breaks_header; // nor does the first row
} row_watch;

// `gap` is what stood before the value on its line.
void watch_value(row_watch *watch, const number *value, unsigned gap);

// `gap` is what stood after the line's last value.
void watch_line_end(row_watch *watch, unsigned gap);

// The doubts about values without brackets, once all their lines have ended.
void watch_table(row_watch *watch, const number_rules *rules, const char *header);

// That the first row or column, as far as it was seen, may only number the others; else NULL.
const char *numbering_cause(const row_watch *watch);

// The same for bare hex.
void watch_hex_table(row_watch *watch);

#endif
