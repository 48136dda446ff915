// The names that an exported folder's writer and its reader share (docs/export.md).
#ifndef RUNNER_CASE_FOLDER_H
#define RUNNER_CASE_FOLDER_H

#include "base/arena.h"

#define FOLDER_FORMAT 1
#define FOLDER_MAGIC "qexact-export"

#define FOLDER_INDEX "index.txt"
#define FOLDER_CASES "cases.jsonl"

// In each case's folder.
#define FOLDER_DESCRIPTION "case.txt"
#define FOLDER_STATUS "status.txt"

// An id as one word of printable ASCII: other bytes, spaces and % become %XX.
const char *id_as_word(const char *id, arena *memory);

// The path of the vector file in an exported folder; NULL if `path` is no folder.
const char *cases_of_folder(const char *path, arena *memory);

#endif
