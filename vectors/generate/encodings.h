// Descriptions of quantized tensors: their scales and zero points, sound or with one fault.
#ifndef GENERATE_ENCODINGS_H
#define GENERATE_ENCODINGS_H

#include "shapes.h"

// A scale as models have them.
float gen_ordinary_scale(gen_random *random);

// Each channel has an ordinary scale and a zero point of its own. Zero points are 0 for i32, i64
// and a narrow call, and otherwise keep away from the type's ends.
qx_tensor gen_quantized(gen_builder *b, qx_type type, gen_frame frame);

// The lists of a tensor that gen_quantized made, to change them.
float *gen_scales(const qx_tensor *tensor);
int32_t *gen_zero_points(const qx_tensor *tensor);

// Gives the tensor lists of its own, so that a fault in them is in no other tensor.
void gen_unshare_quantization(gen_builder *b, qx_tensor *tensor);

// Gives the channels zero points at the ends of the type, at 0 and around the ends of a byte. The
// first channel takes them in turn.
void gen_extreme_zero_points(gen_builder *b, const qx_tensor *tensor);

// In two cases of three, puts the first zero point of an i8 tensor at an end of the type.
void gen_end_zero_point(gen_builder *b, const qx_tensor *tensor);

size_t gen_channel_of(const qx_tensor *tensor, size_t element);

// Fills an input with codes from all over its type, both ends and the zero point among them.
void gen_fill_codes(gen_builder *b, const qx_tensor *codes);

// Fills an input of 256 elements with every code of its type, and sets b->why. An i16 gets every
// 256th, from a start that 256 turns go through.
void gen_count_codes(gen_builder *b, const qx_tensor *codes);

// Spoils the last channel's scale or zero point, and says how in b->why. The faults of scales come
// first; those of zero points need a type other than i32 and i64 to differ from each other.
#define GEN_SCALE_FAULTS 5
#define GEN_ENCODING_FAULTS 7
void gen_spoil_encoding(gen_builder *b, const qx_tensor *tensor, const char *subject, size_t fault);

// Makes the shape differ from what it was, in turn with and without changing the element count.
void gen_spoil_shape(gen_builder *b, qx_tensor *tensor);

#endif
