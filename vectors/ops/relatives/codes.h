// The quantized side of quantize and dequantize, in the families that the two share.
//
// Each function describes the tensor of codes and sets b->why. Unless it says otherwise, it keeps
// to what the runtime of the call's profile really has.
#ifndef OPS_RELATIVES_CODES_H
#define OPS_RELATIVES_CODES_H

#include "generate/encodings.h"

// The next of `types` that the runtime has on this frame. Where it has none per channel, the tensor
// is per tensor. It leaves b->why alone.
qx_tensor gen_runtime_codes(gen_builder *b, qx_types types, gen_frame frame);

qx_tensor gen_zero_point_codes(gen_builder *b);
qx_tensor gen_strided_codes(gen_builder *b);
qx_tensor gen_many_channel_codes(gen_builder *b);
qx_tensor gen_large_codes(gen_builder *b);
qx_tensor gen_long_run_codes(gen_builder *b);
qx_tensor gen_long_codes(gen_builder *b);
qx_tensor gen_empty_codes(gen_builder *b);
qx_tensor gen_tail_codes(gen_builder *b);

// A type, axis or narrow range that the runtime lacks.
qx_tensor gen_extended_codes(gen_builder *b);

// Builds a whole call that has exactly one fault; GEN_CONVERSION_FAULTS cases have them all.
#define GEN_CONVERSION_FAULTS 15
void gen_refused_conversion(gen_builder *b);

#endif
