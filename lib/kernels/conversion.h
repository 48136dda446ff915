// The kernels of the conversions: what each computes, and the scalar ones that define it.
//
// Arguments are valid and no count is 0. Buffers are aligned to one element and don't overlap, so
// a kernel may write an element twice; it touches no byte outside them. With i4 codes the count is
// even. A plain kernel has one scale; a "lanes" kernel has one for each element.
#ifndef QX_KERNELS_CONVERSION_H
#define QX_KERNELS_CONVERSION_H

#include <qexact/convert.h>

#include "core/profiles.h"

// A method's way to quantize, and the codes to make.
typedef struct qx_quantizer {
    qx_type type;
    qx_rounding rounding;
    bool divides; // by a factor that is the scale; else multiplies by 1 / scale, which may be inf
    bool narrow;
} qx_quantizer;

// code = clamp(round(value / factor, or value * factor) + zero_point), where NaN rounds to 0.
typedef void qx_quantize_kernel(const qx_quantizer *how, const float *values, size_t count,
                                float factor, int32_t zero_point, void *codes);
typedef void qx_quantize_lanes_kernel(const qx_quantizer *how, const float *values, size_t count,
                                      const float *factors, const int32_t *zero_points,
                                      void *codes);

// value = (float)(code - zero_point) * scale
typedef void qx_dequantize_kernel(qx_type type, const void *codes, size_t count, float scale,
                                  int32_t zero_point, float *values);
typedef void qx_dequantize_lanes_kernel(qx_type type, const void *codes, size_t count,
                                        const float *scales, const int32_t *zero_points,
                                        float *values);
typedef void qx_dequantize_f64_kernel(const int8_t *codes, size_t count, double scale,
                                      int32_t zero_point, float *values);

// Adjacent runs of `length` elements, each with its own scale.
typedef struct qx_runs {
    size_t count;
    size_t length;
    const float *scales;
    const int32_t *zero_points; // NULL stands for zeros
} qx_runs;

// A tile holds a factor and a zero point for each lane. It is on the stack, at 8 bytes a lane.
#ifndef QX_TILE_LANES
#if SIZE_MAX > UINT32_MAX || defined(__linux__)
#define QX_TILE_LANES 1024
#else
#define QX_TILE_LANES 16
#endif
#endif

// Rows of `width` elements, `stride` apart, with the same factor and zero point down each lane.
typedef struct qx_rows {
    size_t count;
    size_t width; // at most a tile's
    size_t stride;
    const float *factors;
    const int32_t *zero_points;
} qx_rows;

// These three have no scalar form, and a back end may lack them. Each does as many runs or rows as
// suit it, from the first on, and returns how many. It may leave anything in the others' outputs.
// With i4 codes, the length, width and stride are even.
typedef size_t qx_quantize_runs_kernel(const qx_quantizer *how, const float *values,
                                       const qx_runs *runs, void *codes);
typedef size_t qx_quantize_rows_kernel(const qx_quantizer *how, const float *values,
                                       const qx_rows *rows, void *codes);
typedef size_t qx_dequantize_runs_kernel(qx_type type, const void *codes, const qx_runs *runs,
                                         float *values);

// How many of the runs can go on to a multiple of `block` elements without passing the last's end.
static inline size_t qx_runs_with_room(const qx_runs *runs, size_t block)
{
    const size_t spill = (block - runs->length % block) % block;
    size_t count = runs->count;
    for (size_t room = 0; room < spill && count != 0; room += runs->length) {
        count--;
    }
    return count;
}

// f16 or bf16 to f32, in any floating-point mode.
typedef void qx_widen_kernel(const uint16_t *halves, size_t count, float *values);

// Scales are chosen for about this many values at a time, which are then quantized while they are
// still in the first-level cache.
#define QX_CACHED_VALUES 4096

// Raises maxima[r] to the largest finite magnitude in run r, of `runs` adjacent runs of `length`
// values. Maxima are finite and not negative.
typedef void qx_max_abs_kernel(const float *values, size_t runs, size_t length, float *maxima);
// The same for runs of one value.
typedef void qx_max_abs_lanes_kernel(const float *values, size_t count, float *maxima);

// Writes each of `count` 32-bit words `times` times in a row, for times >= 2. It may also write
// up to QX_SPREAD_SLACK words after the last.
#define QX_SPREAD_SLACK 16
typedef void qx_spread_kernel(const void *words, size_t count, size_t times, void *lanes);

// See requantizer.h.
typedef void qx_requantize_kernel(const qx_requantizer *requantizer, const void *input,
                                  size_t count, void *output);

typedef struct qx_conversion_kernels {
    qx_quantize_kernel *quantize;
    qx_quantize_lanes_kernel *quantize_lanes;
    qx_quantize_runs_kernel *quantize_runs; // runs and rows have no scalar kernels
    qx_quantize_rows_kernel *quantize_rows;
    qx_dequantize_kernel *dequantize;
    qx_dequantize_lanes_kernel *dequantize_lanes;
    qx_dequantize_runs_kernel *dequantize_runs;
    qx_dequantize_f64_kernel *dequantize_f64;
    qx_widen_kernel *widen_f16;
    qx_widen_kernel *widen_bf16;
    qx_max_abs_kernel *max_abs;
    qx_max_abs_lanes_kernel *max_abs_lanes;
    qx_spread_kernel *spread;
    qx_requantize_kernel *requantize;
} qx_conversion_kernels;

qx_quantize_kernel qx_scalar_quantize;
qx_quantize_lanes_kernel qx_scalar_quantize_lanes;
qx_dequantize_kernel qx_scalar_dequantize;
qx_dequantize_lanes_kernel qx_scalar_dequantize_lanes;
qx_dequantize_f64_kernel qx_scalar_dequantize_f64;
qx_widen_kernel qx_scalar_widen_f16;
qx_widen_kernel qx_scalar_widen_bf16;
qx_max_abs_kernel qx_scalar_max_abs;
qx_max_abs_lanes_kernel qx_scalar_max_abs_lanes;
qx_spread_kernel qx_scalar_spread;
qx_requantize_kernel qx_scalar_requantize;

int64_t qx_quantize_one(const qx_quantizer *how, float value, float factor, int32_t zero_point);

#endif
