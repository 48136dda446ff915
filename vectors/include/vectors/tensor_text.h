// Tensors as text: read as people paste them, and written in four styles (docs/text-files.md).
#ifndef VECTORS_TENSOR_TEXT_H
#define VECTORS_TENSOR_TEXT_H

#include <qexact/shape.h>

#include "arena.h"
#include "problem.h"

#define TEXT_MAX_BYTES ((size_t)1 << 30)

typedef enum text_style {
    TEXT_PLAIN,
    TEXT_CSV,
    TEXT_C,
    TEXT_HEX, // for Verilog's $readmemh
} text_style;

// What the caller knows of the tensor. All zero but `path`: nothing.
typedef struct text_request {
    const char *path;      // for messages only
    text_style style;      // as the file's name suggests; only TEXT_HEX takes bare digits for hex
    qx_type type;          // QX_ABSENT if unknown
    const qx_shape *shape; // NULL if unknown
    const char *name;      // of the array or label to read where there are several, or NULL
    size_t max_bytes;      // of the tensor's data; 0 for no limit but that of the text
    bool takes_reals;      // these two as in tensor_request
    const char *shape_advice;
} text_request;

typedef struct text_tensor {
    qx_tensor tensor; // has the request's type and shape where it gives them
    // Neither the request nor the text names a type, so it is i64, or f64 if any value is no
    // integer. Read the bytes again once the type is known: don't convert.
    bool type_is_guess;
    // Nor a shape, so it is [count], or [lines, values a line]: it may be only how lines wrap.
    bool shape_is_guess;
} text_tensor;

// Reads UTF-8 or UTF-16 `bytes`, and leaves them as they are. False on bad or ambiguous input, with
// "path:line: cause" in `trouble`; then `found` has at most the type that was tried.
bool tensor_text_read(const char *bytes, size_t size, const text_request *request, arena *memory,
                      text_tensor *found, problem *trouble);

// Writes any type so that it reads back with the same bits; in decimal, a NaN keeps only its sign.
// All styles but CSV state the type and shape. `name` is for a C array, and is made an identifier.
// The caller checks the stream for errors.
void tensor_text_write(FILE *stream, const qx_tensor *tensor, text_style style, const char *name);

#endif
