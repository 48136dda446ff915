// What softmax, logistic and tanh share. The last two are the sigmoids.
#ifndef OPS_RELATIVES_CURVES_H
#define OPS_RELATIVES_CURVES_H

#include "generate/layer_families.h"

extern const gen_family gen_curve_families[];
extern const gen_family gen_sigmoid_families[];

// An i8 call whose input has that scale.
void gen_describe_curve(gen_builder *b, qx_shape shape, float scale);

// The same with a usual scale, filled and explained.
void gen_build_curve(gen_builder *b, qx_shape shape, gen_style style, const char *aim);

void gen_sound_curve(gen_builder *b);
void gen_fill_sigmoid(gen_builder *b, gen_style style);

// The family "tails".
void gen_curve_tails(gen_builder *b);

// The same in any types, and as an operation's `describe`.
void gen_describe_curve_from(gen_builder *b, qx_type from, qx_type to, qx_shape shape, float scale);
void gen_describe_any_curve(gen_builder *b, qx_type type, qx_shape shape);

// The `fill` of softmax and log_softmax.
void gen_fill_rows(gen_builder *b, gen_style style);

#endif
