// What conv_multiplier and conv_params share.
#ifndef OPS_RELATIVES_CONV_SCALES_H
#define OPS_RELATIVES_CONV_SCALES_H

#include "generate/layer_data.h"

// The inputs of the call.
enum {
    INPUT,
    FILTER,
    BIAS,
    OUTPUT
};

static inline float *scales(const gen_builder *b, size_t tensor)
{
    return gen_scales(&b->inputs[tensor]);
}

// A layer with no bias. A filter with an axis is a convolution's (0) or a depthwise one's (3).
void gen_describe_conv(gen_builder *b, qx_type type, size_t channels, int32_t axis);

// Families.
void gen_conv_per_tensor(gen_builder *b);
void gen_conv_bias_scale(gen_builder *b);
void gen_conv_refusals(gen_builder *b);

#endif
