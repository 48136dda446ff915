// What qx compare finds out about two tensors.
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "explain/evidence.h"
#include "formats/tensor_file.h"

#define MAX_PHRASES 24
#define SIZE_CLASSES 65
#define FEWEST 3 // differences that a shift, or a relation between values, must account for

typedef struct operand {
    tensor_source source;
    qx_tensor tensor;
    bool took_type; // from the other, as its file states none
    bool took_shape;
} operand;

typedef struct comparison {
    operand got;
    operand want;
    bool same_type;
    bool same_shape; // or one stands for the other

    // What is set side by side: both in a type that holds either, and as far as both go.
    qx_type type;
    qx_shape shape;
    size_t count;
    void *got_data;
    void *want_data;

    exhibit shown; // the same, as the judge takes it
    size_t differing;
    size_t first;
    uint64_t widest;              // in codes, or for floats in steps of the last bit
    size_t of_size[SIZE_CLASSES]; // [k] counts the differences in (2^(k-1), 2^k]
    uint64_t smallest[SIZE_CLASSES];
    uint64_t largest[SIZE_CLASSES];
    size_t with_nan; // these have no size
    size_t phrase_count;
    const char *phrases[MAX_PHRASES];
} comparison;

static inline bool has_floats(const comparison *both)
{
    return qx_type_in(both->type, QX_FLOAT_TYPES);
}

static inline int64_t got_at(const comparison *both, size_t element)
{
    return qx_load_element(both->type, both->got_data, element);
}

static inline int64_t want_at(const comparison *both, size_t element)
{
    return qx_load_element(both->type, both->want_data, element);
}

static inline bool differs_at(const comparison *both, size_t element)
{
    return got_at(both, element) != want_at(both, element);
}

// Two empty tensors are not: nothing was compared.
static inline bool is_equal(const comparison *both)
{
    return both->same_type && both->same_shape && both->count != 0 && both->differing == 0;
}

// Reads both files, whose names are as for tensor_source_open, and studies their differences.
bool compare_files(comparison *both, const char *got, const char *want,
                   const tensor_request *request, arena *memory, problem *trouble);

// The size of the difference at one element. False if a NaN leaves it without one.
bool size_at(const comparison *both, size_t element, uint64_t *gap);

// A phrase if got has the right values in other places: transposed or shifted. Otherwise NULL.
const char *misplacement_of(const comparison *both, arena *memory);

// Fills in the counts and the phrases.
void study_differences(comparison *both, arena *memory);

#endif
