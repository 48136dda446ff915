// Fills the inputs of a layer whose tensors and attributes are already described. It changes
// nothing but their data, so the description may be a family's or a user's.
#ifndef GENERATE_LAYER_DATA_H
#define GENERATE_LAYER_DATA_H

#include "encodings.h"
#include "operation.h"
#include "ref/steps.h"

// The call is one that has an answer.
void gen_fill_layer(gen_builder *b, gen_style style);

// Gives the inputs from `first` on the data that they have in b->given, if any.
void gen_keep_given_data(gen_builder *b, size_t first);

// After gen_fill_layer and a change of weights: fills a weighted layer's input again, to suit them.
void gen_fill_for_weights(gen_builder *b);

// What operations have as their `fill`. The first leaves out indices.
void gen_fill_whole_ranges(gen_builder *b, gen_style style);
void gen_fill_weighted(gen_builder *b, gen_style style);
void gen_fill_pool(gen_builder *b, gen_style style);
void gen_fill_mean(gen_builder *b, gen_style style);

// The result that an element goes into, where the dimensions in `reduced` are reduced.
size_t gen_result_of(const qx_shape *shape, uint32_t reduced, size_t element);

// The codes of the tensor's type within `reach` of `middle`.
ref_range gen_codes_near(const qx_tensor *tensor, int64_t middle, double reach);

// Fills a tensor evenly from `codes`; in the last two styles, from the ends of its type.
void gen_fill_in_style(gen_builder *b, const qx_tensor *tensor, ref_range codes, gen_style style);

static inline int64_t gen_code(const qx_tensor *tensor, size_t element)
{
    return qx_load_element(tensor->type, tensor->data, element);
}

static inline int64_t gen_limited(int64_t value, int64_t min, int64_t max)
{
    return value < min ? min : value > max ? max : value;
}

// Stores the nearest code that the type has, and returns it.
static inline int64_t gen_put(const qx_tensor *tensor, size_t element, int64_t code)
{
    const int64_t kept = gen_limited(code, qx_type_min(tensor->type), qx_type_max(tensor->type));
    qx_store_element(tensor->type, tensor->data, element, kept);
    return kept;
}

static inline void gen_put_f32(const qx_tensor *tensor, size_t element, double value)
{
    ((float *)tensor->data)[element] = (float)value;
}

// A channel's scale, whether the tensor has one or many.
static inline double gen_scale(const qx_tensor *tensor, size_t channel)
{
    return tensor->quantization.scales[tensor->quantization.count > 1 ? channel : 0];
}

#endif
