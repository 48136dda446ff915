// Writes every layer's output to a folder, where nothing shows until all is complete.
#ifndef CONFORMANCE_DUMP_WRITER_H
#define CONFORMANCE_DUMP_WRITER_H

#include "inference.h"
#include "vectors/tensor_file.h"

typedef struct dump_writer {
    const char *path;
    const char *staged; // where the files are until the commit
    tensor_format format;
    bool existed;
    const inference *run;
    size_t samples; // with more than one, each has a subfolder
} dump_writer;

// `spelled` is [FORMAT:]PATH, and its parents may be missing. It takes the program's one output
// folder.
bool dump_open(dump_writer *dump, const char *spelled, const inference *run, size_t samples,
               problem *trouble);

// Writes the run's present activations.
bool dump_sample(const dump_writer *dump, size_t sample, problem *trouble);

// In a folder that existed, it replaces files of the same names and leaves the others.
bool dump_commit(const dump_writer *dump, problem *trouble);

#endif
