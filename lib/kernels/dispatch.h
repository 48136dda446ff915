// How a driver reaches a kernel of the context's back end.
#ifndef QX_KERNELS_DISPATCH_H
#define QX_KERNELS_DISPATCH_H

#include "backend.h"

// With QX_ONE_BACKEND the compiler reads the table, and a context holds only the name, so the
// program has nothing that points to a kernel. Only the single file binds the last three: there
// the compiler sees their tables.
#ifndef QX_ONE_BACKEND
#define QX_TABLE(context) ((const qx_kernels *)(context)->backend)
#elif defined(QX_HAVE_DSP) || defined(QX_HAVE_MVE)
#include "cortex_m/kernels.h"
static const qx_kernels qx_bound_backend = QX_CORTEX_M_BACKEND;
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
#define QX_KERNEL(context, family, entry)                                                          \
    (QX_TABLE(context)->family.entry != NULL ? QX_TABLE(context)->family.entry : qx_scalar_##entry)
#else
// No table points to a kernel, so the linker keeps only those that the program can reach.
#define QX_KERNEL(context, family, entry) ((void)(context), qx_scalar_##entry)
#endif

static inline bool qx_context_is_set_up(const qx_context *context)
{
    return context != NULL && context->backend != NULL;
}

#endif
