// The AVX2 back end's table.
#include "../backend.h"
#include "avx2.h"
#include "cpu.h"

const qx_backend qx_avx2_backend = {
    .name = "avx2",
    .runs_here = qx_x86_runs_avx2,
    .quantize = qx_avx2_quantize,
    .quantize_lanes = qx_avx2_quantize_lanes,
    .quantize_runs = qx_avx2_quantize_runs,
    .quantize_rows = qx_avx2_quantize_rows,
    .dequantize = qx_avx2_dequantize,
    .dequantize_lanes = qx_avx2_dequantize_lanes,
    .dequantize_runs = qx_avx2_dequantize_runs,
    .dequantize_f64 = qx_avx2_dequantize_f64,
    .widen_f16 = qx_avx2_widen_f16,
    .widen_bf16 = qx_avx2_widen_bf16,
    .max_abs = qx_avx2_max_abs,
    .max_abs_lanes = qx_avx2_max_abs_lanes,
    .spread = qx_avx2_spread,
    .requantize = qx_avx2_requantize,
    .binary = qx_avx2_binary,
    .sum_patches = qx_avx2_sum_patches,
    .max_patches = qx_avx2_max_patches,
    .look_up = qx_avx2_look_up,
    .flip = qx_avx2_flip,
    .fit_plane = qx_x86_fit_plane,
    .depthwise_sizes = qx_avx2_depthwise_sizes,
    .depthwise_prepare = qx_avx2_depthwise_prepare,
    .choose_matrix_tile = qx_avx2_choose_matrix_tile,
    .own_matrix_sizes = qx_avx2_conv3x3_sizes,
    .own_matrix_prepare = qx_avx2_conv3x3_prepare,
    .hybrid_peak = qx_avx2_hybrid_peak,
    .hybrid_finish = qx_avx2_hybrid_finish,
};
