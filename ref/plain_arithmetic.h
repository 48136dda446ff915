// The binary layers on numbers as they stand: i32, i64, f32, and codes whose scales aren't read.
#ifndef REF_PLAIN_ARITHMETIC_H
#define REF_PLAIN_ARITHMETIC_H

#include "layer.h"

// Stands in for the operation's own definition wherever qx_is_plain_arithmetic.
extern const ref_definition ref_plain_arithmetic;

// The output's element from the operands' own. Those of f32 are bits.
int64_t ref_combine_plain(const evaluation *e, int64_t first, int64_t second);

ref_element ref_plain_element;

static inline int64_t ref_plain_operand(const evaluation *e, size_t input, size_t i)
{
    return ref_code(&e->in[input], ref_broadcast_source(e, input, i));
}

#endif
