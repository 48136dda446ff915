// What qx quantize and qx dequantize share: tensors and encodings from files, a port, and outputs.
// Each function ends the program on bad input.
#ifndef CLI_CONVERSION_H
#define CLI_CONVERSION_H

#include "analysis/converter.h"
#include "arguments.h"
#include "formats/tensor_file.h"

#define PORT_OPTION                                                                                \
    THREADS_OPTION, {.name = "--port",                                                             \
                     .value = "NAME",                                                              \
                     .help = "lib (default), ref, or a back end such as scalar or avx2"}

#define SHAPE_OPTION                                                                               \
    {.name = "--shape", .value = "DIMS", .help = "such as 2,3, for an input that states none"}

// One run of either command. It must stay where it was started.
typedef struct conversion {
    const arguments *given;
    tensor_source input;
    converter tensors;
} conversion;

// Opens the port that --port names, and the operand.
void start_conversion(conversion *work, const arguments *given);

// The operand's tensor, by --shape and the request's types. Closes the operand.
qx_tensor read_input(conversion *work, qx_type type, qx_type text_type);

// A tensor with zeroed data.
qx_tensor new_tensor(const conversion *work, qx_type type, const qx_shape *shape);

// What `path` held, as f32. It may be no floats; a change of width gives a notice.
qx_tensor file_as_f32(const conversion *work, const char *path, const qx_tensor *stored);

// The channels that --axis makes of the input's shape, with no scales yet.
qx_quantization argument_channels(const conversion *work, const qx_shape *shape);

// The encoding of `codes` from --axis, --scale or --scales, and --zero-point or --zero-points.
qx_quantization argument_encoding(const conversion *work, const qx_tensor *codes);

// The first option given that is not in `allowed`, which ends with NULL; NULL if there is none.
// --output, --port and --threads are always allowed.
const char *option_outside(const arguments *given, const char *const *allowed);

// Where to print a report: standard error if one of these outputs takes standard output.
FILE *report_stream(const arguments *given, size_t count, const char *const *paths);

// Writes each tensor whose path isn't NULL, as .npy unless it names a format: all of them, or none.
void save_tensors(const arguments *given, size_t count, const char *const *paths,
                  const qx_tensor *tensors);

#endif
