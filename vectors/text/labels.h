// The labels before values, such as "out[3] =".
#ifndef TEXT_LABELS_H
#define TEXT_LABELS_H

#include "arrays.h"

// A label without its quotes and its sign.
span trimmed(span text);

// The last word of a label, without its quotes.
span last_name(span label);

// Takes the "[3]" off a label such as "out[3]"; SIZE_MAX if it has none.
size_t take_index(span *label);

// Notes lines with the array's label in `skipped`, a part of `text` that gave it no values.
void note_lost_rows(text_array *array, const char *text, span skipped, bool bare_hex);

#endif
