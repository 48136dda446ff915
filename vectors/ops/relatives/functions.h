// What the cases of the rectifiers and the other functions with free scales share.
#ifndef OPS_RELATIVES_FUNCTIONS_H
#define OPS_RELATIVES_FUNCTIONS_H

#include "generate/layer_families.h"

// Fewer tails than the shared family has, as one driver serves all these layers, and feature maps.
extern const gen_family gen_function_families[];

// Of those that apply a pair: results beyond 16 bits, and left shifts beyond 32.
extern const gen_family gen_rescaling_function_families[];

// Of those that have bounds.
extern const gen_family gen_rectifier_families[];

void gen_ratio_last_bits(gen_builder *b);
const char *gen_overflowing_ratio(gen_builder *b);

#endif
