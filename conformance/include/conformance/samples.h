// The samples for one input of a model, read one at a time from a raw or .npy file.
#ifndef CONFORMANCE_SAMPLES_H
#define CONFORMANCE_SAMPLES_H

#include <qexact/types.h>

#include "vectors/tensor_file.h"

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

#endif
