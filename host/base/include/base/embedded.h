// Files that a program carries. scripts/embed_files.py makes the tables, in a step such as
//
//   custom_target(input: files(...), output: 'x.c', command: [embed_files, '--table', 'x',
//                 '--root', meson.current_source_dir(), '--output', '@OUTPUT@', '@INPUT@'])
//
// and their user declares `extern const embedded_file x[];`.
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <stddef.h>

typedef struct embedded_file {
    const char *name;  // NULL ends a table
    const char *bytes; // followed by a NUL
    size_t size;
} embedded_file;

#endif
