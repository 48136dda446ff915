// What rewriting a .safetensors file needs beyond formats/archive.h. Each `opened` is of that
// format.
#ifndef FORMATS_SAFETENSORS_H
#define FORMATS_SAFETENSORS_H

#include "formats/archive.h"

// A tensor as the header lists it.
typedef struct safetensors_entry {
    const char *name;
    const char *dtype; // the format's word, such as "BF16" or "F8_E4M3"
    qx_type type;      // QX_ABSENT where qx has no such type
    qx_shape shape;
    uint64_t bytes;
} safetensors_entry;

const safetensors_entry *safetensors_entry_at(const archive *opened, size_t index);

// The entry of a new tensor, of any type but i4, whose size is known not to overflow.
safetensors_entry safetensors_entry_for(const char *name, qx_type type, const qx_shape *shape);

// Writes the header for data that follows in the order of `entries`, with the metadata of `opened`.
// False, with nothing written, if archive_open would refuse a list so long. Here and below, the
// caller checks the stream for errors.
bool safetensors_write_header(FILE *stream, const archive *opened, const safetensors_entry *entries,
                              size_t count, problem *trouble);

// Copies a tensor's bytes, whatever its type, a piece at a time.
bool safetensors_copy_data(FILE *stream, archive *opened, size_t index, problem *trouble);

#endif
