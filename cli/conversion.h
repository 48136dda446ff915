// What qx quantize and qx dequantize share: tensors and encodings from files, a port, and outputs.
// Each function ends the program on bad input.
#ifndef CLI_CONVERSION_H
#define CLI_CONVERSION_H

#include "arguments.h"

#define PORT_OPTION                                                                                \
    THREADS_OPTION, {.name = "--port",                                                             \
                     .value = "NAME",                                                              \
                     .help = "lib (default), ref, or a back end such as scalar or avx2"}

qx_tensor load_tensor(const arguments *given, const char *path);

// The same for floats, as f32; another width is converted, with a notice.
qx_tensor load_f32(const arguments *given, const char *path);

// A tensor with zeroed data.
qx_tensor new_tensor(const arguments *given, qx_type type, const qx_shape *shape);

// The channels that --axis makes of the input's shape, with no scales yet.
qx_quantization argument_channels(const arguments *given, const qx_shape *shape);

// The encoding of `codes` from --axis, --scale or --scales, and --zero-point or --zero-points.
qx_quantization argument_encoding(const arguments *given, const qx_tensor *codes);

// Computes a call on the port that --port names.
void compute(const arguments *given, qx_call call);

// Fails if `output`, which may be NULL, names a file that the command reads.
void protect_inputs(const arguments *given, bool reads_scales, const char *output);

// Writes each tensor whose path isn't NULL: all of them, or none.
void save_tensors(size_t count, const char *const *paths, const qx_tensor *tensors);

#endif
