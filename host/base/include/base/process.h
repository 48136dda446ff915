// What qx and qx-bench do first and last. In a program that links with this, an allocation that
// fails never returns: it ends the program with "out of memory" and status 2.
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/problem.h"

// Call it before any file is opened.
void process_start(void);

// False if anything that was written to standard output or standard error was lost.
bool process_flush(problem *trouble);

#endif
