// Taking comments and log prefixes out of a text, and what those prefixes told.
#ifndef TEXT_CLEANING_H
#define TEXT_CLEANING_H

#include "vectors/arena.h"
#include "words.h"

// The 3 of a line that starts "[3] 5": a time or an index.
typedef struct line_number {
    const char *line;
    uint64_t value;
} line_number;

// What the lines of a text show together, and one alone can't.
typedef struct log_style {
    bool has_uptimes;       // such as "[  1.234]"
    bool comma_leads_value; // in "12:00:01,250", since elsewhere it has other than 3 digits
    bool comma_is_fraction; // since elsewhere a zero follows it
    bool dash_is_sign;      // in "12:00:01 - 5", since other lines have a value and no dash
    line_number *numbers;
    size_t number_count;
    doubt unsure;
} log_style;

log_style survey_log(const char *text, arena *memory);

// Of the timestamps and log levels that start a line. Adds the line's number and doubt to `style`.
size_t log_prefix_length(const char *line, log_style *style);

// Refuses or doubts the numbers of the lines with these values, if they are indices out of turn.
bool check_line_numbers(const log_style *style, span values, doubt *unsure, fault *found);

// Blanks out comments and log prefixes, and respells Unicode's minus signs, spaces and quotes.
// Every line keeps its number.
bool clean_text(char *text, arena *memory, log_style *style, fault *found);

#endif
