// Taking comments and log prefixes out of a text. Every line keeps its number.
#ifndef FORMATS_TEXT_CLEANING_H
#define FORMATS_TEXT_CLEANING_H

#include "base/whole_file.h"
#include "formats/text_words.h"

// What the prefixes told.
typedef struct log_notes {
    span misplaced; // the first and last lines whose numbers, as in "[3] 5", are out of order
    doubt unsure;
} log_notes;

// False if the text has one.
bool refuse_zero_byte(const file_bytes *text, fault *found);

// Gives Unicode's minus signs, spaces and quotes their ASCII.
void respell_unicode(char *text);

// Blanks out what terminals and loggers put before a line. A tag such as "main:" stays, as a label.
void blank_log_prefixes(char *text, log_notes *notes);

bool blank_comments(char *text, fault *found);

#endif
