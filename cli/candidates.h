// The options that say what is under test, for every command that tests something.
#ifndef CLI_CANDIDATES_H
#define CLI_CANDIDATES_H

#include "arguments.h"
#include "ref/mistakes.h"
#include "runner/candidate.h"

#define DEFAULT_TIMEOUT_SECONDS 10

// clang-format off
#define CANDIDATE_OPTIONS \
    {"--port", "PORT", "ref, scalar, avx2, avx512, lib, wrong:MISTAKE, or a shared object's path", 0, true}, \
    {"--exec", "COMMAND", "a program that answers cases on its standard streams", 0, true}, \
    {"--firmware", "COMMAND", "a command whose standard streams reach the firmware agent", 0, true}, \
    {"--serial", "DEVICE", "a serial device that reaches the firmware agent", 0, true}, \
    {"--baud", "RATE", "of --serial (default 115200)", 0, false}, \
    {"--timeout", "SECONDS", "for each case (default 10)", 0, false}
// clang-format on

typedef struct candidate_list {
    candidate **each;
    size_t count;
} candidate_list;

// In the order given; if none is, the reference and every back end that this processor runs. They
// are closed when the program ends, however it does. A command calls this once.
candidate_list open_candidates(const arguments *given);

// The same for a command that takes one; "lib" if none is given.
candidate *open_one_candidate(const arguments *given);

// An option's value as a time above 0 and up to a day.
double argument_seconds(const arguments *given, const char *name, double otherwise);

// NULL unless `name` starts with "wrong:"; fails if no such mistake follows.
const ref_mistake *mistake_of_port(const char *name);

#endif
