// What the bytes of a raw file, which states no type, say about it. Both read from its start.
#ifndef RUN_RAW_SAMPLES_H
#define RUN_RAW_SAMPLES_H

#include <stdbool.h>
#include <stdio.h>

// False only if the bytes show that they are elements of `element_bytes`, and not wider ones of
// `word_bytes`, which is a multiple of that up to 8.
bool may_hold_wider_words(FILE *stream, size_t element_bytes, size_t word_bytes);

// Whether the file starts with f32 of everyday sizes, and not only zeros.
bool holds_everyday_f32(FILE *stream);

#endif
