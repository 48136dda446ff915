// Quantizes and dequantizes whole tensors on a built-in port.
#ifndef ANALYSIS_CONVERTER_H
#define ANALYSIS_CONVERTER_H

#include "base/arena.h"
#include "runner/ports.h"

// It must stay where its port was opened.
typedef struct converter {
    const char *port_name;
    builtin_port port;
    const char *place; // what messages name: the input, or one tensor of it
    arena *memory;     // for tensors
} converter;

// A tensor with zeroed data, within the limit of a tensor's size.
bool converter_new_tensor(const converter *work, qx_type type, const qx_shape *shape,
                          qx_tensor *made, problem *trouble);

bool converter_compute(const converter *work, qx_call call, problem *trouble);

// Codes with their encoding, or f16 or bf16, as f32.
bool converter_dequantize(const converter *work, const qx_tensor *codes, qx_tensor *values,
                          problem *trouble);

// Floats of any width as f32.
bool converter_as_f32(const converter *work, const qx_tensor *floats, qx_tensor *values,
                      problem *trouble);

// A scale and a zero point for each channel of `codes`, from the range of its finite f32 `values`.
bool converter_choose_encoding(const converter *work, const qx_tensor *values,
                               const qx_tensor *codes, bool narrow, float *scales,
                               int32_t *zero_points, problem *trouble);

// False unless each is finite and above zero.
bool check_scales(const char *place, const float *scales, size_t count, problem *trouble);

#endif
