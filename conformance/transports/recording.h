// Answers that were recorded elsewhere, and the readers of their two forms (docs/export.md).
#ifndef TRANSPORTS_RECORDING_H
#define TRANSPORTS_RECORDING_H

#include "runner/candidate.h"

// Where one case's answer is, should it have one.
typedef struct record {
    const char *id; // as id_as_word spells it
    bool has_hash;
    uint64_t hash;
    const char *place; // a case's folder, or a file and line
    const char *line;  // of a file
    size_t order;
} record;

typedef struct recording {
    candidate base;
    record *records;
    size_t count;
    size_t capacity;
    bool raw; // a folder's files are bytes, not hex
    // False if nothing is recorded there. With no `vector`, it says only that.
    bool (*read)(const struct recording *self, const record *kept, const vector_case *vector,
                 arena *memory, answer *given);
    arena memory;
} recording;

// The record's texts must live in into->memory.
void add_record(recording *into, record kept);

// Exactly 16 hex digits.
bool parse_hash(const char *text, record *kept, problem *trouble);

// Each adds the records and sets `read`.
bool load_recorded_lines(recording *into, const char *path, problem *trouble);
bool load_recorded_folder(recording *into, const char *path, problem *trouble);

// Fills `data` with all of the tensor's elements, from the text that $writememh or $fdisplay gives.
// On failure *line is where, or 0 for the file as a whole.
bool read_hex_memory(FILE *stream, const qx_tensor *tensor, void *data, size_t *line, arena *memory,
                     problem *trouble);

#endif
