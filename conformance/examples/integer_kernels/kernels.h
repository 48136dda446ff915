// A microcontroller vendor's int8 kernels might look like this: signatures in the manner of
// CMSIS-NN, integers throughout, and no knowledge of qexact.
#ifndef NN_KERNELS_H
#define NN_KERNELS_H

#include <stdint.h>

typedef struct nn_dims {
    int32_t n, h, w, c;
} nn_dims;

typedef struct nn_tile {
    int32_t h, w;
} nn_tile;

typedef struct nn_activation {
    int32_t min, max;
} nn_activation;

typedef struct nn_conv_params {
    int32_t input_offset;
    int32_t output_offset;
    nn_tile stride;
    nn_tile padding;
    nn_tile dilation;
    nn_activation activation;
} nn_conv_params;

typedef struct nn_per_channel_quant_params {
    const int32_t *multiplier;
    const int32_t *shift;
} nn_per_channel_quant_params;

// One operand of an elementwise kernel.
typedef struct nn_operand {
    const int8_t *data;
    int32_t offset;
    int32_t multiplier;
    int32_t shift;
} nn_operand;

// `bias` may be NULL. The filter is OHWI for the first, and [1, h, w, out] for the second.
void nn_convolve_s8(const nn_conv_params *params, const nn_per_channel_quant_params *quant,
                    const nn_dims *input_dims, const int8_t *input, const nn_dims *filter_dims,
                    const int8_t *filter, const int32_t *bias, const nn_dims *output_dims,
                    int8_t *output);
void nn_depthwise_conv_s8(const nn_conv_params *params, const nn_per_channel_quant_params *quant,
                          const nn_dims *input_dims, const int8_t *input,
                          const nn_dims *filter_dims, const int8_t *filter, const int32_t *bias,
                          const nn_dims *output_dims, int8_t *output);

// input_dims->n rows of input_dims->c values, to output_dims->c channels.
void nn_fully_connected_s8(const nn_conv_params *params, const nn_per_channel_quant_params *quant,
                           const nn_dims *input_dims, const int8_t *input, const int8_t *filter,
                           const int32_t *bias, const nn_dims *output_dims, int8_t *output);

void nn_elementwise_add_s8(const nn_operand *first, const nn_operand *second, int32_t left_shift,
                           int8_t *output, int32_t output_offset, int32_t output_multiplier,
                           int32_t output_shift, nn_activation activation, int32_t count);

// Reads the stride, the padding and the activation of `params`.
void nn_avgpool_s8(const nn_conv_params *params, const nn_dims *input_dims, const int8_t *input,
                   const nn_dims *filter_dims, const nn_dims *output_dims, int8_t *output);

#endif
