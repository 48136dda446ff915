// --profile-file: a user's own arithmetic, in its parent's place for the whole command.
#ifndef CLI_OWN_PROFILE_H
#define CLI_OWN_PROFILE_H

#include "arguments.h"
#include "ref/profile.h"

#define PROFILE_FILE_OPTION                                                                        \
    {"--profile-file", "FILE", "a chip's own arithmetic, in the place of its parent profile", 0,   \
     false}

// Has the reference follow the file, if the option is given. main calls it for every command.
void use_profile_file(const arguments *given);

// Fails if a file is in use that doesn't stand for this value of --profile.
void check_profile_suits_file(qx_profile profile);

// Of the cases in vector files, so many have a profile that the file stands for, and so many
// another. Fails if it stood for none, and notes those that it left alone.
void report_uncovered_cases(size_t covered, size_t uncovered);

#endif
