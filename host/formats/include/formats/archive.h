// Files that hold many tensors by name: .safetensors and NumPy's .npz.
//
// Only the list of tensors is kept in memory, and a tensor is read when it is asked for. Messages
// name the tensor and the cause; the caller puts the file's name in front.
#ifndef FORMATS_ARCHIVE_H
#define FORMATS_ARCHIVE_H

#include <qexact/shape.h>

#include "base/arena.h"
#include "base/problem.h"

#define ARCHIVE_MAX_TENSORS 100000
#define ARCHIVE_MAX_HEADER_MIB 16 // of a .safetensors file

typedef enum archive_format {
    ARCHIVE_SAFETENSORS,
    ARCHIVE_NPZ,
} archive_format;

typedef struct archive archive;

// Reads and checks the list of tensors; NULL on bad input. `stream` is a regular file, such as a
// tensor_source's. It stays the caller's, and must outlive the archive.
archive *archive_open(FILE *stream, archive_format format, problem *trouble);

// Takes NULL too.
void archive_close(archive *opened);

// The tensors are numbered in the order of their data.
size_t archive_count(const archive *opened);
const char *archive_name(const archive *opened, size_t index);

// Whether a tensor has this name, and if so its number.
bool archive_has(const archive *opened, const char *name, size_t *index);

// The same, where NULL stands for the only tensor. The message gives the nearest name and some of
// the others.
bool archive_find(const archive *opened, const char *name, size_t *index, problem *trouble);

// Reads a tensor into row-major data in the processor's byte order. False on bad input, or data
// above `max_bytes`. Bool is read as u8, u16 as i32, and u32 and u64 as i64.
bool archive_read(archive *opened, size_t index, size_t max_bytes, arena *memory, qx_tensor *tensor,
                  problem *trouble);

#endif
