// Weighted and pooling layers stated as a model states them: by their input, not their output.
#ifndef GENERATE_STATED_LAYER_H
#define GENERATE_STATED_LAYER_H

#include "layer_families.h"

// Indices for gen_types_at. An operation that lacks one takes the nearest that it has.
typedef enum gen_precision {
    GEN_I8 = 0,
    GEN_U8 = 1,
    GEN_I4 = 4,
    GEN_I16 = 5,
    GEN_I16_I32 = 7, // with an i32 bias
} gen_precision;

typedef struct gen_window {
    uint16_t taps[2];
    uint16_t stride[2];
} gen_window;

enum {
    GEN_SAME = 1 << 0, // padding
    GEN_NO_BIAS = 1 << 1,
    GEN_ONE_SCALE = 1 << 2,
    GEN_DILATED_DOWN = 1 << 3, // by 2, if there are several taps
    GEN_FULL_SUMS = 1 << 4,    // the data that gives the largest sums
    GEN_UNCLAMPED = 1 << 5,    // no activation, which could hide one of a few outputs
    GEN_SYMMETRIC = 1 << 6,    // the input's zero point is 0
    GEN_DILATED_ACROSS = 1 << 7,
    GEN_DILATED = GEN_DILATED_DOWN | GEN_DILATED_ACROSS,
};

typedef struct gen_layer {
    size_t input[4]; // batch, height, width, channels; a fully connected layer has a row a pixel
    gen_window window;
    size_t fan; // as GEN_FAN
    gen_precision precision;
    uint32_t flags;
} gen_layer;

// An input too short for a window without padding grows to hold one.
void gen_build_layer(gen_builder *b, gen_layer layer, const char *aim);

// A small count in a class: 0 or 8 mod 16, 4 mod 8, 2 mod 4, odd, 3, and 1.
#define GEN_CHANNEL_CLASSES ((size_t)7)
size_t gen_channels_in_class(gen_builder *b, size_t index);

#endif
