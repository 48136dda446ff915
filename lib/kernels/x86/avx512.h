// The kernels of the AVX-512 back end.
#ifndef QX_X86_AVX512_H
#define QX_X86_AVX512_H

#include "kernels/conversion.h"
#include "kernels/depthwise.h"
#include "kernels/elementwise.h"
#include "kernels/matrix_tile.h"
#include "kernels/patches.h"

qx_quantize_kernel qx_avx512_quantize;
qx_quantize_lanes_kernel qx_avx512_quantize_lanes;
qx_dequantize_kernel qx_avx512_dequantize;
qx_dequantize_lanes_kernel qx_avx512_dequantize_lanes;
qx_dequantize_f64_kernel qx_avx512_dequantize_f64;
qx_widen_kernel qx_avx512_widen_f16;
qx_widen_kernel qx_avx512_widen_bf16;
qx_max_abs_kernel qx_avx512_max_abs;
qx_max_abs_lanes_kernel qx_avx512_max_abs_lanes;
qx_spread_kernel qx_avx512_spread;
qx_requantize_kernel qx_avx512_requantize;

qx_binary_kernel qx_avx512_binary;
qx_sum_patches_kernel qx_avx512_sum_patches;
qx_max_patches_kernel qx_avx512_max_patches;
qx_look_up_kernel qx_avx512_look_up;
qx_depthwise_sizer qx_avx512_depthwise_sizes;
qx_depthwise_preparer qx_avx512_depthwise_prepare;
qx_matrix_tile_chooser qx_avx512_choose_matrix_tile;

#endif
