// Plain int8 kernels with TensorFlow Lite Micro's double rounding.
#include "kernels.h"

#include <stdbool.h>
#include <stddef.h>

static int64_t clamp(int64_t value, int64_t min, int64_t max)
{
    return value < min ? min : value > max ? max : value;
}

static int32_t requantize(int32_t value, int32_t multiplier, int32_t shift)
{
    const int32_t left = (int32_t)clamp(shift, 0, 31);
    const int32_t right = shift < 0 ? -shift : 0;
    const int64_t shifted = clamp(value * ((int64_t)1 << left), INT32_MIN, INT32_MAX);
    const int64_t high = (shifted * multiplier + (1 << 30)) >> 31;
    const int64_t half = ((int64_t)1 << right) >> 1;
    return (int32_t)(high < 0 ? -((half - high) >> right) : (half + high) >> right);
}

static int8_t to_code(int64_t value, nn_activation activation)
{
    return (int8_t)clamp(value, activation.min, activation.max);
}

// A position in the output, or in the input.
typedef struct nn_pixel {
    int32_t n, y, x;
} nn_pixel;

static nn_pixel pixel_at(const nn_dims *dims, int32_t index)
{
    return (nn_pixel){index / dims->w / dims->h, index / dims->w % dims->h, index % dims->w};
}

// The input's channels under one tap; NULL in the padding.
static const int8_t *under_tap(const nn_conv_params *params, const nn_dims *dims,
                               const int8_t *input, nn_pixel at, int32_t i, int32_t j)
{
    const int32_t y = at.y * params->stride.h + i * params->dilation.h - params->padding.h;
    const int32_t x = at.x * params->stride.w + j * params->dilation.w - params->padding.w;
    const bool inside = y >= 0 && y < dims->h && x >= 0 && x < dims->w;
    return inside ? input + (ptrdiff_t)((at.n * dims->h + y) * dims->w + x) * dims->c : NULL;
}

static void convolve(bool depthwise, const nn_conv_params *params,
                     const nn_per_channel_quant_params *quant, const nn_dims *input_dims,
                     const int8_t *input, const nn_dims *filter_dims, const int8_t *filter,
                     const int32_t *bias, const nn_dims *output_dims, int8_t *output)
{
    const int32_t taps = filter_dims->h * filter_dims->w;
    const int32_t depth = depthwise ? 1 : input_dims->c;
    for (int32_t pixel = 0; pixel < output_dims->n * output_dims->h * output_dims->w; pixel++) {
        const nn_pixel at = pixel_at(output_dims, pixel);
        for (int32_t c = 0; c < output_dims->c; c++) {
            const int32_t first = depthwise ? c / (output_dims->c / input_dims->c) : 0;
            uint32_t sum = bias != NULL ? (uint32_t)bias[c] : 0; // unsigned, so that it may wrap
            for (int32_t tap = 0; tap < taps; tap++) {
                const int8_t *values = under_tap(params, input_dims, input, at,
                                                 tap / filter_dims->w, tap % filter_dims->w);
                const int8_t *weights =
                    filter + (depthwise ? tap * output_dims->c + c : (c * taps + tap) * depth);
                for (int32_t k = 0; values != NULL && k < depth; k++) {
                    sum += (uint32_t)((values[first + k] + params->input_offset) * weights[k]);
                }
            }
            const int64_t scaled = requantize((int32_t)sum, quant->multiplier[c], quant->shift[c]);
            *output++ = to_code(scaled + params->output_offset, params->activation);
        }
    }
}

void nn_convolve_s8(const nn_conv_params *params, const nn_per_channel_quant_params *quant,
                    const nn_dims *input_dims, const int8_t *input, const nn_dims *filter_dims,
                    const int8_t *filter, const int32_t *bias, const nn_dims *output_dims,
                    int8_t *output)
{
    convolve(false, params, quant, input_dims, input, filter_dims, filter, bias, output_dims,
             output);
}

void nn_depthwise_conv_s8(const nn_conv_params *params, const nn_per_channel_quant_params *quant,
                          const nn_dims *input_dims, const int8_t *input,
                          const nn_dims *filter_dims, const int8_t *filter, const int32_t *bias,
                          const nn_dims *output_dims, int8_t *output)
{
    convolve(true, params, quant, input_dims, input, filter_dims, filter, bias, output_dims,
             output);
}

void nn_fully_connected_s8(const nn_conv_params *params, const nn_per_channel_quant_params *quant,
                           const nn_dims *input_dims, const int8_t *input, const int8_t *filter,
                           const int32_t *bias, const nn_dims *output_dims, int8_t *output)
{
    const nn_dims one_tap = {output_dims->c, 1, 1, input_dims->c};
    convolve(false, params, quant, input_dims, input, &one_tap, filter, bias, output_dims, output);
}

static int32_t scale_operand(const nn_operand *operand, int32_t index, int32_t left_shift)
{
    return requantize((operand->data[index] + operand->offset) * ((int32_t)1 << left_shift),
                      operand->multiplier, operand->shift);
}

void nn_elementwise_add_s8(const nn_operand *first, const nn_operand *second, int32_t left_shift,
                           int8_t *output, int32_t output_offset, int32_t output_multiplier,
                           int32_t output_shift, nn_activation activation, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        const int32_t sum =
            scale_operand(first, i, left_shift) + scale_operand(second, i, left_shift);
        output[i] = to_code(
            (int64_t)requantize(sum, output_multiplier, output_shift) + output_offset, activation);
    }
}

void nn_avgpool_s8(const nn_conv_params *params, const nn_dims *input_dims, const int8_t *input,
                   const nn_dims *filter_dims, const nn_dims *output_dims, int8_t *output)
{
    for (int32_t pixel = 0; pixel < output_dims->n * output_dims->h * output_dims->w; pixel++) {
        const nn_pixel at = pixel_at(output_dims, pixel);
        for (int32_t c = 0; c < output_dims->c; c++) {
            int32_t sum = 0;
            int32_t count = 0;
            for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                const int8_t *values = under_tap(params, input_dims, input, at,
                                                 tap / filter_dims->w, tap % filter_dims->w);
                sum += values != NULL ? values[c] : 0;
                count += values != NULL;
            }
            const int32_t half = sum < 0 ? -(count / 2) : count / 2;
            *output++ = to_code(count != 0 ? (sum + half) / count : 0, params->activation);
        }
    }
}
