// What archive.c shares with the reader of each format.
#ifndef ARCHIVES_FORMATS_H
#define ARCHIVES_FORMATS_H

#include <jansson.h>
#include <zip.h>

#include "formats/safetensors.h"

#define ARCHIVE_START_BYTES 16
#define SAFETENSORS_METADATA "__metadata__"

// Where a .safetensors file has a tensor.
typedef struct placed_entry {
    safetensors_entry entry;
    uint64_t offset;     // from the start of the data
    const archive *file; // the archive itself, or one of its shards
} placed_entry;

struct archive {
    archive_format format;
    arena memory;
    FILE *stream;
    uint64_t file_bytes;
    size_t count;
    const char **names;
    json_t *numbers; // an object that maps each name to its number

    json_t *header; // these three for .safetensors
    placed_entry *entries;
    uint64_t data_start;

    archive **shards; // if it stands for several files; it closes their streams
    size_t shard_count;

    zip_t *zip; // for .npz
};

// One without tensors.
archive *archive_new(FILE *stream, archive_format format);

// Sets `numbers` from `names`. False if a name repeats.
bool archive_number_names(archive *opened, problem *trouble);

// Whether a file can begin so. Bytes beyond its end are zero.
bool safetensors_check_start(const unsigned char start[ARCHIVE_START_BYTES], problem *trouble);
bool npz_check_start(const unsigned char start[ARCHIVE_START_BYTES], problem *trouble);

// Each sets `count`, `names` and its own fields.
bool safetensors_list(archive *opened, problem *trouble);
bool npz_list(archive *opened, problem *trouble);

bool safetensors_read(archive *opened, size_t index, size_t max_bytes, arena *memory,
                      qx_tensor *tensor, problem *trouble);
bool npz_read(archive *opened, size_t index, size_t max_bytes, arena *memory, qx_tensor *tensor,
              problem *trouble);

// An element type of .safetensors.
typedef struct safetensors_dtype {
    const char *name;
    size_t bits;
    qx_type stored;        // qx's type of the same width and kind
    qx_type read;          // the type that it is read as
    bool is_unsigned_twin; // `stored` is its signed twin
} safetensors_dtype;

// NULL for a type that is unknown here.
const safetensors_dtype *safetensors_dtype_named(const char *name);

#endif
