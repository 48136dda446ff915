// Writes every layer's output to a folder, where nothing shows until all is complete.
#ifndef ANALYSIS_DUMP_WRITER_H
#define ANALYSIS_DUMP_WRITER_H

#include "analysis/inference.h"
#include "formats/tensor_file.h"

// With the model, this gives the name of every file of a dump.
typedef struct dump_layout {
    tensor_format format;
    size_t samples; // with more than one, each has a subfolder; 0 for no dump
} dump_layout;

typedef struct dump_writer {
    const char *path;
    const char *staged; // where the files are until the commit
    dump_layout layout;
    bool existed;
    const inference *run;
} dump_writer;

// `spelled` is [FORMAT:]PATH, and its parents may be missing. It takes the program's one output
// folder. False if the folder has tensors that aren't one whole dump of the model.
bool dump_open(dump_writer *dump, const char *spelled, const inference *run, size_t samples,
               problem *trouble);

// Writes the run's present activations.
bool dump_sample(const dump_writer *dump, size_t sample, problem *trouble);

// In a folder that existed, it replaces the earlier dump whole, and leaves all other files.
bool dump_commit(const dump_writer *dump, problem *trouble);

#endif
