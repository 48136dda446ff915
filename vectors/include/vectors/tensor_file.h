// Files that hold one tensor's type, shape and data. The one format so far is NumPy's .npy.
#ifndef VECTORS_TENSOR_FILE_H
#define VECTORS_TENSOR_FILE_H

#include <qexact/shape.h>

#include "arena.h"
#include "problem.h"

// Reads a file, or standard input for "-", into row-major data in the processor's byte order. False
// on bad input, or data above `max_bytes`, with the file and cause in `trouble`.
bool tensor_file_read(const char *path, size_t max_bytes, arena *memory, qx_tensor *tensor,
                      problem *trouble);

// Writes a tensor of any type but bf16; i4 is stored as i8. The caller checks the stream for
// errors.
void tensor_file_write(FILE *stream, const qx_tensor *tensor);

// What precedes data in the processor's byte order, for one who writes it piece by piece. Not i4.
void tensor_file_write_header(FILE *stream, qx_type type, const qx_shape *shape);

// Makes a tensor that was read one of `type`. False unless that is how the file stores that type.
bool tensor_restore_type(qx_tensor *tensor, qx_type type, arena *memory, problem *trouble);

typedef struct shape_text {
    char text[QX_MAX_RANK * 22 + 3];
} shape_text;

// Such as "[2, 3]".
shape_text spell_shape(const qx_shape *shape);

#endif
