// The generated suites. Expected values come from the reference, and the cases are the same, to the
// byte, on every machine.
#ifndef VECTORS_GENERATE_H
#define VECTORS_GENERATE_H

#include "case.h"

#define GEN_DEFAULT_SEED 1

typedef enum gen_suite {
    GEN_STANDARD,
    GEN_SMOKE, // a few hundred of the standard cases, each within 8 KB; the committed golden files
    GEN_FULL,  // the standard cases, and many more of each family
} gen_suite;

// Selecting never changes a case: one id and one seed always give the same case.
typedef struct gen_request {
    gen_suite suite;
    uint64_t seed;
    uint64_t ops;      // bit 1 << op of each operation wanted; 0 for all
    uint32_t profiles; // the same for profiles
} gen_request;

// Hands each case to `sink` in turn. False if the sink stopped it.
bool gen_cases(const gen_request *request, case_sink sink, void *user);

#endif
