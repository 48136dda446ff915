// The inputs of the counted cases; data.py writes their values.
#ifndef INSTRUCTIONS_DATA_H
#define INSTRUCTIONS_DATA_H

#include <stdint.h>

extern const float sample_values[4096];
extern const int8_t sample_codes[4096];
extern const int8_t sample_weights[4096];
extern const int32_t sample_biases[64];
extern const float sample_weight_scales[64];
extern const float sample_bias_scales[64]; // for an input's scale of 0.05

#endif
