// The release. CHANGELOG.md says what each one changed.
#ifndef QEXACT_VERSION_H
#define QEXACT_VERSION_H

#include "types.h"

// Of these headers: as text, and as numbers for #if.
#define QX_VERSION "0.2.0"
#define QX_VERSION_MAJOR 0
#define QX_VERSION_MINOR 2
#define QX_VERSION_PATCH 0

// QX_VERSION of the library that the program runs with. A shared one may be later than the headers.
QX_API const char *qx_version(void);

#endif
