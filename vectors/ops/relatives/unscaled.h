// What quantize_symmetric and choose_scale share.
#ifndef OPS_RELATIVES_UNSCALED_H
#define OPS_RELATIVES_UNSCALED_H

#include "generate/layer_data.h"

// Floats whose scale the operation chooses. On ties, every channel is likely to hold the largest.
void gen_fill_unscaled(gen_builder *b, gen_style style);

#endif
