// qx quantize and qx dequantize on a whole .safetensors file (docs/checkpoints.md).
#ifndef CLI_CHECKPOINT_COMMANDS_H
#define CLI_CHECKPOINT_COMMANDS_H

#include "conversion.h"

#define KEEP_OPTION                                                                                \
    {.name = "--keep",                                                                             \
     .value = "PATTERN",                                                                           \
     .help = "copy a checkpoint's tensors with such names, as in '*embed*'; repeats",              \
     .repeats = true}

// Whether the input is a .safetensors file or sharded checkpoint with no tensor named, and the
// output's name asks for no other format. If not, fails on an option that only a checkpoint takes.
bool is_for_checkpoint(const conversion *work);

// Each closes the input.
void quantize_checkpoint(conversion *work);
void dequantize_checkpoint(conversion *work);

#endif
