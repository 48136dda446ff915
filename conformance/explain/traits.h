// The properties of elements and of calls that a pattern of failures is made of.
#ifndef EXPLAIN_TRAITS_H
#define EXPLAIN_TRAITS_H

#include <qexact/call.h>

typedef struct trait {
    const char *phrase; // completes "the differences are ..."
    // Of an element of the first output; a trait of the whole call ignores which.
    bool (*holds)(const qx_call *call, size_t element, size_t parameter);
    size_t parameter;
} trait;

// Neighbours that share a function go from the narrowest to the widest; only one of them is said.
extern const trait element_traits[];
extern const size_t element_trait_count;
extern const trait call_traits[];
extern const size_t call_trait_count;

// Whether its second output is a scale for each channel of the first, along the attribute `axis`.
bool chooses_scales(qx_op op);

// Whether an input has any of the qx_role bits.
bool has_input_that_is(const qx_call *call, unsigned roles);

#endif
