// The tensors that a device computed, from a folder of files or a serial log (docs/models.md).
#ifndef ANALYSIS_DEVICE_DUMP_H
#define ANALYSIS_DEVICE_DUMP_H

#include <qexact/types.h>

#include "base/arena.h"
#include "base/problem.h"

typedef struct device_dump {
    size_t count;
    const qx_tensor *tensors; // in: the model's, by index; those of type QX_ABSENT are passed over
    size_t
        samples;   // in: how often a log has each tensor; 0 for once, or again with the same values
    void **values; // out: for each sample and tensor, its data, or NULL if it wasn't dumped
    const char *unread; // out: NULL, or the names in a folder or archive that weren't read
    bool partial;       // in: the user means it to lack outputs of the model
} device_dump;

// `path` is a folder or a log. False, with the file, line and cause in `trouble`, unless every
// tensor that is there is whole and fits the model.
bool device_dump_read(const char *path, device_dump *dump, arena *memory, problem *trouble);

// Whether the path is a folder with a folder for each sample.
bool device_dump_has_samples(const char *path);

// One sample of a sequence of whole->samples, into `memory`: from `path`/sample-<number>, or from a
// log. That is read into `whole` and `lasting` with sample 0.
bool device_dump_read_sample(const char *path, device_dump *whole, arena *lasting, size_t sample,
                             device_dump *dump, arena *memory, problem *trouble);

// The part of that for a log; dump->values must be there, and hold only NULL.
bool device_log_read(const char *path, device_dump *dump, arena *memory, problem *trouble);

#endif
