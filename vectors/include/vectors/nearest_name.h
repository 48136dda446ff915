// Suggesting what a mistyped name meant.
#ifndef VECTORS_NEAREST_NAME_H
#define VECTORS_NEAREST_NAME_H

#include "core/names.h"

// The name that `text` is most likely a slip for, or NULL.
const char *nearest_name(const char *text, const qx_names *names);

#endif
