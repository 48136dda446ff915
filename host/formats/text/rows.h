// Watches how values are set in rows, for signs that they aren't what they seem.
#ifndef TEXT_ROWS_H
#define TEXT_ROWS_H

#include "layout.h"

#define PANDAS_ADVICE " (pandas: to_csv with index=False, header=False)"

// What stands between two values of a row.
enum {
    GAP_SPACE = 1,
    GAP_TAB = 2,
    GAP_NO_BREAK = 4,
    GAP_COMMA = 8,
    GAP_SEMICOLON = 16,
};

// The values down a column, or along a row.
typedef struct series {
    size_t length;
    size_t naturals; // integers without a sign
    size_t rises;
    size_t even_steps; // as large as the first
    double first;
    double step;
    double last;
    double sum;
    double sum_of_squares;
} series;

// All zero is empty.
typedef struct table {
    size_t rows;
    size_t columns; // of the first row
    size_t widest;
    size_t in_row;
    bool ends_in_comma; // the first row
    const char *first;
    const char *row_start;
    const char *odd_row; // the first of another length
    size_t rows_from_odd;
    number last;

    uint32_t gap_kinds; // a set of sets of GAP_ flags
    size_t gaps;
    size_t splits; // gaps that may be a decimal comma
    size_t groups; // or a thousands separator
    bool row_has_split;
    bool row_has_others;   // gaps than a bare comma
    const char *split;     // where a row first has both
    const char *semicolon; // the first that ended a row
    const char *spaced_group;
    series top;
    series left[2];
    double below_top; // the second row's first value
} table;

// `gap` is what stood before the value in its row.
void table_add(table *rows, const number *value, unsigned gap);

// `gap` is what stood after the row's last value.
void table_end_row(table *rows, unsigned gap);

// Raises the doubts of `laid`, once all rows have ended. False if a column is certainly no data.
bool table_judge(const table *rows, const char *text, const text_array *array, layout *laid,
                 fault *found);

#endif
