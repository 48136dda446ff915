// What the first bytes of a tensor file say of its format.
#ifndef FORMATS_CONTENT_H
#define FORMATS_CONTENT_H

#include "formats/tensor_file.h"
#include "formats/tensor_text.h"

#define CONTENT_BYTES 8192 // enough to judge by

// The format that announces itself at `start`, or TENSOR_FORMAT_UNKNOWN.
tensor_format format_by_magic(const unsigned char *start, size_t size);

// Settles name->format by the file's first `size` bytes. False if name and content disagree.
bool settle_format(tensor_name *name, const unsigned char *start, size_t size, problem *trouble);

text_style text_style_of(tensor_format format);

// Whether these bytes, at most CONTENT_BYTES, start the index of a sharded checkpoint.
bool starts_as_index(const unsigned char *start, size_t size);

#endif
