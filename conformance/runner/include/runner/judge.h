// Sets an answer against what its case expects, bit for bit.
#ifndef RUNNER_JUDGE_H
#define RUNNER_JUDGE_H

#include "runner/candidate.h"

typedef struct judgement {
    verdict outcome;
    // These count where both sides have outputs.
    size_t compared;
    size_t differing;
    size_t output; // where the first difference is
    size_t element;
    uint64_t widest; // the largest difference: in codes, or for floats in steps of the last bit
} judgement;

judgement judge(const vector_case *vector, const answer *given);

bool element_matches(const vector_case *vector, const answer *given, size_t output, size_t element);

// How far an element is from the wanted one, in the unit of `widest`; 0 if it matches.
typedef struct element_gap {
    uint64_t size;
    bool too_low;
} element_gap;

element_gap gap_at(const vector_case *vector, const answer *given, size_t output, size_t element);

#endif
