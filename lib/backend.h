// The table of kernels that a back end fills, and how a function reaches one of them.
#ifndef QX_BACKEND_H
#define QX_BACKEND_H

#include <qexact/context.h>

#include "convert/kernels.h"
#include "cortex_m/kernels.h"
#include "layers/depthwise.h"
#include "layers/hybrid.h"
#include "layers/matrix_tile.h"
#include "layers/neighbours.h"

// Any entry but the name may be NULL: the scalar kernel then serves.
typedef struct qx_backend {
    const char *name;
    bool (*runs_here)(void); // NULL: on every processor that the build is for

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
    qx_depthwise_sizer *depthwise_sizes; // with the next
    qx_depthwise_preparer *depthwise_prepare;
    qx_matrix_tile_chooser *choose_matrix_tile;
    qx_matrix_sizer *own_matrix_sizes; // with the next
    qx_matrix_preparer *own_matrix_prepare;
    qx_hybrid_peak_kernel *hybrid_peak;
    qx_hybrid_finish_kernel *hybrid_finish;

    qx_binary_kernel *binary;
    qx_fit_plane_kernel *fit_plane; // has no scalar kernel
    qx_sum_patches_kernel *sum_patches;
    qx_max_patches_kernel *max_patches;
    qx_look_up_kernel *look_up;
    qx_flip_kernel *flip;
} qx_backend;

extern const qx_backend qx_avx2_backend;
extern const qx_backend qx_avx512_backend;
extern const qx_backend qx_cortex_m_backend;
extern const qx_backend qx_neon_backend;
extern const qx_backend qx_rvv_backend;

// With QX_ONE_BACKEND the compiler reads the table, and a context holds only the name, so the
// program has nothing that points to a kernel. Only the single file binds the last three: there
// the compiler sees their tables.
#ifndef QX_ONE_BACKEND
#define QX_TABLE(context) ((context)->backend)
#elif defined(QX_HAVE_DSP) || defined(QX_HAVE_MVE)
static const qx_backend qx_bound_backend = QX_CORTEX_M_BACKEND;
#define QX_TABLE(context) ((void)(context), &qx_bound_backend)
#define QX_BOUND_NAME QX_CORTEX_M_NAME
#elif defined(QX_HAVE_AVX2)
#define QX_TABLE(context) ((void)(context), &qx_avx2_backend)
#define QX_BOUND_NAME "avx2"
#elif defined(QX_HAVE_NEON)
#define QX_TABLE(context) ((void)(context), &qx_neon_backend)
#define QX_BOUND_NAME "neon"
#elif defined(QX_HAVE_RVV)
#define QX_TABLE(context) ((void)(context), &qx_rvv_backend)
#define QX_BOUND_NAME "rvv"
#endif

// The build defines QX_HAVE_<BACK END> for each one that it compiles beside the scalar one.
#if defined(QX_HAVE_DSP) || defined(QX_HAVE_MVE) || defined(QX_HAVE_AVX2) ||                       \
    defined(QX_HAVE_AVX512) || defined(QX_HAVE_NEON) || defined(QX_HAVE_RVV)
#define QX_KERNEL(context, entry)                                                                  \
    (QX_TABLE(context)->entry != NULL ? QX_TABLE(context)->entry : qx_scalar_##entry)
#else
// No table points to a kernel, so the linker keeps only those that the program can reach.
#define QX_KERNEL(context, entry) ((void)(context), qx_scalar_##entry)
#endif

static inline bool qx_context_is_set_up(const qx_context *context)
{
    return context != NULL && context->backend != NULL;
}

#endif
