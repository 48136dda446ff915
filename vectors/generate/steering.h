// Steers a weighted layer's accumulators through its bias. The call has its params, its input and
// its weights, and its output isn't empty.
#ifndef GENERATE_STEERING_H
#define GENERATE_STEERING_H

#include "layer_data.h"

// Puts one accumulator of each channel beside a step of the output, inside its range. With
// `parting`, it looks for a step that some other arithmetic takes elsewhere.
void gen_steer_bias(gen_builder *b, bool parting);

// Makes one accumulator of each channel pass an end of i32, unless its products add up to 0.
void gen_wrap_bias(gen_builder *b);

// Where the filter has weight k of output channel c.
static inline size_t gen_weight_at(const gen_builder *b, size_t channels, size_t depth, size_t c,
                                   size_t k)
{
    return gen_is_depthwise(b) ? k * channels + c : c * depth + k;
}

// Output steps for one unit of a channel's accumulator.
static inline double gen_real_multiplier(const gen_builder *b, size_t c)
{
    return gen_scale(&b->inputs[0], 0) * gen_scale(&b->inputs[1], c) / gen_scale(b->outputs, 0);
}

#endif
