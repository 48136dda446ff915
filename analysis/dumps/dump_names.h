// The names in a dump, for its reader and its writer alike.
#ifndef DUMPS_DUMP_NAMES_H
#define DUMPS_DUMP_NAMES_H

#include "base/arena.h"
#include "base/problem.h"

typedef enum dump_name_kind {
    DUMP_NAME_OTHER,
    DUMP_NAME_TENSOR, // tensor-3 or Tensor_03, with one ending or none
    DUMP_NAME_NEAR,   // such as tesnor-3.bin, my_tensor3 or tensor-3.bin.gz
    DUMP_NAME_SAMPLE, // sample-3 or Sample_03
} dump_name_kind;

typedef struct dump_name {
    const char *text;
    dump_name_kind kind;
    size_t number; // SIZE_MAX if it is larger
} dump_name;

dump_name dump_name_of(const char *text);

typedef struct dump_names {
    dump_name *each;
    size_t count;
} dump_names;

// A folder's entries in order, without the hidden ones.
bool dump_names_in(const char *folder, arena *memory, dump_names *names, problem *trouble);

#endif
