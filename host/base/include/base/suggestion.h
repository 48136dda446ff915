// Suggesting what a mistyped name meant.
#ifndef BASE_SUGGESTION_H
#define BASE_SUGGESTION_H

#include "base/problem.h"
#include "core/names.h"

// The insertions, deletions, replacements and swaps that turn `text` into `name`, ignoring case.
size_t edit_distance(const char *text, const char *name);

// The name that `text` is but for case and punctuation, or as NumPy or C spell a type; or NULL.
const char *respelled_name(const char *text, const qx_names *names);

// The name that `text` is most likely a slip for, or NULL.
const char *nearest_name(const char *text, const qx_names *names);

// "unknown WHAT 'TEXT'", the nearest of `names` if one is near, and the list of them.
void problem_unknown(problem *trouble, const char *what, const char *text, const qx_names *names);

#endif
