// The table of the AVX-512 back end.
#include "../backend.h"
#include "avx2.h"
#include "avx512.h"
#include "cpu.h"

const qx_backend qx_avx512_backend = {
    .name = "avx512",
    .runs_here = qx_x86_runs_avx512,
    .quantize = qx_avx512_quantize,
    .quantize_lanes = qx_avx512_quantize_lanes,
    .quantize_runs = qx_avx2_quantize_runs,
    .quantize_rows = qx_avx2_quantize_rows,
    .dequantize = qx_avx512_dequantize,
    .dequantize_lanes = qx_avx512_dequantize_lanes,
    .dequantize_runs = qx_avx2_dequantize_runs,
    .dequantize_f64 = qx_avx512_dequantize_f64,
    .widen_f16 = qx_avx512_widen_f16,
    .widen_bf16 = qx_avx512_widen_bf16,
    .max_abs = qx_avx512_max_abs,
    .max_abs_lanes = qx_avx512_max_abs_lanes,
    .spread = qx_avx512_spread,
    .requantize = qx_avx512_requantize,
    .binary = qx_avx512_binary,
    .sum_patches = qx_avx512_sum_patches,
    .max_patches = qx_avx512_max_patches,
    .look_up = qx_avx512_look_up,
    .flip = qx_avx2_flip,
    .fit_plane = qx_x86_fit_plane,
    .depthwise_sizes = qx_avx512_depthwise_sizes,
    .depthwise_prepare = qx_avx512_depthwise_prepare,
    .choose_matrix_tile = qx_avx512_choose_matrix_tile,
    .hybrid_peak = qx_avx2_hybrid_peak,
    .hybrid_finish = qx_avx2_hybrid_finish,
};
