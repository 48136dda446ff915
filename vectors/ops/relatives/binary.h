// What add, sub and mul share.
#ifndef OPS_RELATIVES_BINARY_H
#define OPS_RELATIVES_BINARY_H

#include "generate/layer_families.h"

extern const gen_family gen_binary_families[];
extern const gen_family gen_sum_families[]; // of add and sub

void gen_sound_binary(gen_builder *b);
void gen_fill_binary(gen_builder *b, gen_style style);

// The family "quotients".
void gen_binary_quotients(gen_builder *b);

// The fault of add and sub.
const char *gen_tiny_output_scale(gen_builder *b);

#endif
