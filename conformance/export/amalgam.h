// The target-side sources of an exported program, as one text.
#ifndef EXPORT_AMALGAM_H
#define EXPORT_AMALGAM_H

#include <stdio.h>

// What it writes includes only the public headers and the standard ones.
void write_amalgam(FILE *stream);

#endif
