// Floating-point elements of any width: their values, rounding to them, and their spelling.
#ifndef FORMATS_FLOATS_H
#define FORMATS_FLOATS_H

#include "core/elements.h"

// `bits` are as qx_load_element gives them, and `type` is f64, f32, f16 or bf16.
double float_value(qx_type type, int64_t bits);

// The bits of the nearest element, ties to even; too large a value gives an infinity.
int64_t float_nearest(qx_type type, double value);

typedef struct float_text {
    char text[32];
} float_text;

// The shortest decimal that reads back exactly, such as "0.1", "-0.0" or "1e-45"; or "nan", "inf"
// or "-inf". An f32 is read back as a double and then rounded.
float_text spell_f32(float value);
float_text spell_f64(double value);

#endif
