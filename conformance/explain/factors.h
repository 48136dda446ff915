// What a failure may depend on: numbers read from a call, or from one element of its output.
#ifndef EXPLAIN_FACTORS_H
#define EXPLAIN_FACTORS_H

#include "base/arena.h"
#include "core/operations.h"

#define MAX_FACTORS 384

typedef enum factor_kind {
    FACTOR_FLAG,    // 0 or 1
    FACTOR_COUNT,   // a size, or a position
    FACTOR_RESIDUE, // of a count
    FACTOR_BITS,    // the fewest of 8, 12, 16... that hold a signed value
} factor_kind;

typedef struct factor {
    factor_kind kind;
    // A flag's phrases for 1 and for 0 follow "only"; one that is NULL is never claimed. The others
    // have a noun as their name.
    const char *name;
    const char *opposite;
    unsigned modulus; // of a residue, or of the count whose divisibility a flag tells
    bool derived;     // from other factors, which are said in its place if they do as well
    bool of_data;     // no shape or attribute sets it
    bool of_tail;     // of a loop over blocks
} factor;

// Takes factors in order. One operation always has the same, and NAN stands for one that doesn't
// apply to the call.
typedef struct factor_reader {
    float *values;
    size_t count;
    factor *labels; // NULL unless they are wanted too
    arena *memory;  // for the labels
    bool derived;   // of the factors now coming
    bool of_data;
    bool of_tail;
} factor_reader;

#define LABEL(r, ...) ((r)->labels != NULL ? arena_print((r)->memory, __VA_ARGS__) : NULL)

void read_flag(factor_reader *r, const char *phrase, const char *opposite, double value);
void read_count(factor_reader *r, const char *noun, double value);
void read_bits(factor_reader *r, const char *noun, double value);

// A count that kernels go through in blocks.
void read_length(factor_reader *r, const char *noun, double value);

// Code that tells an axis by its length, or takes one length for another, hangs on these.
void read_equalities(factor_reader *r, const char *const nouns[3], const size_t sizes[3]);

// The call is checked and has its params. Its tensors need no data.
void read_call_factors(factor_reader *r, const qx_call *call);

// Of an element of the first output, which holds the right values. Those that come from the
// reference's trace are NAN unless `traced`.
void read_element_factors(factor_reader *r, const qx_call *call, size_t element, bool traced);

// Of the first channel; where params stand alone, from their offset. Input 2 is the output.
int32_t operand_zero_point(const qx_call *call, size_t operand);

#endif
