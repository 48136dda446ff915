// What a subcommand of qx is made of. Each is one file and one row of the table in main.c.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/options.h"

#define EXIT_MISMATCH 1
#define EXIT_BAD_INPUT 2 // bad usage too, and output that can't be written

typedef struct command {
    const char *name;
    const char *summary;
    const char *usage;   // what follows the name, such as "[FILE...] [options]"
    const char *example; // a whole command line
    // Ends with {0}. A FILE, PATH or DIR, and the files that a COMMAND names, are inputs that no
    // output may replace, unless overwriting.c lists the option as one that writes.
    const option *options;
    size_t min_operands;
    size_t max_operands;
    bool operands_are_words;            // and not names of files
    int (*run)(const arguments *given); // returns the exit status
} command;

#endif
