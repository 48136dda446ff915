// Taking comments and log prefixes out of a text. Every line keeps its number.
#ifndef TEXT_CLEANING_H
#define TEXT_CLEANING_H

#include "vectors/whole_file.h"
#include "words.h"

// The 3 of a line that starts "[3] 5": a time or an index.
typedef struct line_number {
    const char *line;
    uint64_t value;
} line_number;

// What the prefixes told.
typedef struct log_notes {
    line_number *numbers;
    size_t number_count;
    doubt unsure;
} log_notes;

// False if the text has one.
bool refuse_zero_byte(const file_bytes *text, fault *found);

// Gives Unicode's minus signs, spaces and quotes their ASCII.
void respell_unicode(char *text);

// Blanks out what terminals and loggers put before a line. A tag such as "main:" stays, as a label.
log_notes blank_log_prefixes(char *text, arena *memory);

// Refuses or doubts the numbers of the lines with these values, if they are indices out of turn.
bool check_line_numbers(const log_notes *notes, span values, doubt *unsure, fault *found);

bool blank_comments(char *text, fault *found);

#endif
