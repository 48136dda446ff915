// A folder that appears whole or not at all. A program has one at a time.
//
// It is filled under a temporary name beside its target, which is removed if the program exits or
// a signal ends it before the commit.
#ifndef BASE_OUTPUT_FOLDER_H
#define BASE_OUTPUT_FOLDER_H

#include "base/problem.h"

// Returns the path to fill. NULL unless `path` is new or an empty folder.
const char *output_folder_open(const char *path, problem *trouble);

// Ends the program if a signal has asked for that; a handler itself couldn't remove a tree.
void output_folder_heed_signals(void);

bool output_folder_commit(problem *trouble);

#endif
