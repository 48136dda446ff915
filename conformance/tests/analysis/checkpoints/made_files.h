// Archives made for a test, and reading them back.
#ifndef TESTS_CHECKPOINTS_MADE_FILES_H
#define TESTS_CHECKPOINTS_MADE_FILES_H

#include "command.h"
#include "core/elements.h"
#include "core/names.h"
#include "formats/archive.h"

// A pointer and a size.
#define BYTES(c_type, ...) (c_type[]){__VA_ARGS__}, sizeof((c_type[]){__VA_ARGS__})

typedef struct made_tensor {
    const char *name; // as it stands in JSON
    const char *dtype;
    const char *dims; // such as "2,3"
    const void *data; // NULL for zeros, which take no room on disk
    size_t bytes;
} made_tensor;

// `header` has ' for every ", and is followed by `data_bytes` zeros.
void make_with_header(const char *path, const char *header, size_t data_bytes);

// `tensors` end with {0}. The metadata is {"format": "pt"}.
void make_safetensors(const char *path, const made_tensor *tensors);
#define MAKE(path, ...) make_safetensors(path, (made_tensor[]){__VA_ARGS__, {0}})

// The format is .npz if the path ends so.
void expect_tensor(const char *path, const char *name, qx_type type, const char *shape,
                   const void *data, size_t bytes);

// Reading, with a limit of 1 MiB, fails with `message` in the cause.
void expect_unreadable(const char *path, const char *name, const char *message);

// Every cut of the file is refused. With bytes changed at random, it is refused with a cause, or
// its tensors can be read to their ends.
void expect_damage_is_survived(const char *path);

#endif
