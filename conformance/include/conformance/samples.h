// The samples for one input of a model, read one at a time from a raw or .npy file.
#ifndef CONFORMANCE_SAMPLES_H
#define CONFORMANCE_SAMPLES_H

#include <qexact/types.h>

#include "vectors/arena.h"
#include "vectors/problem.h"

typedef struct sample_request {
    const char *path;   // "-" is standard input
    qx_tensor input;    // what the model takes
    qx_type raw_type;   // of a raw file's elements; QX_ABSENT if the user hasn't said
    qx_profile profile; // quantizes floats for an integer input
    bool only_one;      // a data set is an error
} sample_request;

typedef struct sample_file {
    sample_request asked;
    size_t count;
    FILE *stream;       // NULL once the file is in memory
    const char *loaded; // the next sample there
    bool raw;
    qx_tensor stored; // one sample as the file has it
    float *reals;     // and as f32, if it has to be converted
} sample_file;

// Checks the file's type and size. False, with the file and cause in `trouble`.
bool samples_open(sample_file *file, const sample_request *asked, arena *memory, problem *trouble);

// Fills `data` with the next sample, in the input's own type.
bool samples_next(sample_file *file, void *data, problem *trouble);

void samples_close(sample_file *file);

// Turns little-endian elements into the processor's, or back.
void swap_if_big_endian(const qx_tensor *tensor);

// The caller checks the stream for errors.
void write_little_endian(FILE *stream, const qx_tensor *tensor);

// Whether the shapes differ only in dimensions of size 1, or `stored` is `wanted` laid out flat.
bool shape_stands_for(const qx_shape *stored, const qx_shape *wanted);

#endif
