// Profile files: a user's own arithmetic as JSON. docs/profile-files.md has the format.
#ifndef VECTORS_PROFILE_FILE_H
#define VECTORS_PROFILE_FILE_H

#include "base/problem.h"
#include "ref/profile.h"

#define PROFILE_FILE_FORMAT 1
#define PROFILE_FILE_MAX_BYTES ((size_t)1 << 20)

bool profile_file_parse(const char *text, size_t size, ref_profile *profile, problem *trouble);

// The message names the file.
bool profile_file_read(const char *path, ref_profile *profile, problem *trouble);

// Operations with the same arithmetic share an entry. The name must be one that profile_set_name
// gave.
void profile_file_write(FILE *stream, const ref_profile *profile);

// The text, cut to length, with '-' for each byte that a name can't have; "chip" if it is empty.
void profile_set_name(ref_profile *profile, const char *text);

// The same settings have one digest in every release: ids and baselines hold it.
uint32_t profile_digest(const ref_arithmetic *own);

#endif
