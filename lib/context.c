// Picks a back end, and keeps the caller's thread pool.
#include <qexact/context.h>

#include "kernels/dispatch.h"

#ifdef QX_ONE_BACKEND
static const qx_backend named_backend = {.name = QX_BOUND_NAME};
static const qx_backend *const built_backends[] = {&named_backend};
#else
static const qx_kernels scalar_backend = {.backend.name = "scalar"};

// Slowest first.
static const qx_backend *const built_backends[] = {
    &scalar_backend.backend,
#if defined(QX_HAVE_DSP) || defined(QX_HAVE_MVE)
    &qx_cortex_m_backend.backend,
#endif
#ifdef QX_HAVE_AVX2
    &qx_avx2_backend.backend,
#endif
#ifdef QX_HAVE_AVX512
    &qx_avx512_backend.backend,
#endif
#ifdef QX_HAVE_NEON
    &qx_neon_backend.backend,
#endif
#ifdef QX_HAVE_RVV
    &qx_rvv_backend.backend,
#endif
};
#endif

#define BACKEND_COUNT (sizeof built_backends / sizeof built_backends[0])

static bool backend_is_named(const qx_backend *backend, const char *name)
{
    size_t i = 0;
    while (name[i] != '\0' && name[i] == backend->name[i]) {
        i++;
    }
    return name[i] == backend->name[i];
}

qx_status qx_context_init(qx_context *context, const char *backend)
{
    if (context == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    for (size_t i = BACKEND_COUNT; i-- > 0;) {
        const qx_backend *candidate = built_backends[i];
        if ((backend == NULL || backend_is_named(candidate, backend)) &&
            (candidate->runs_here == NULL || candidate->runs_here())) {
            *context = (qx_context){.backend = candidate, .threads = 1};
            return QX_OK;
        }
    }
    return QX_UNSUPPORTED;
}

qx_status qx_context_set_threads(qx_context *context, qx_parallel_for parallel_for, void *pool,
                                 size_t threads)
{
    if (!qx_context_is_set_up(context) || (parallel_for != NULL && threads == 0)) {
        return QX_ERROR_ARGUMENT;
    }
    context->parallel_for = parallel_for;
    context->pool = pool;
    context->threads = parallel_for != NULL ? threads : 1;
    return QX_OK;
}

const char *qx_context_backend(const qx_context *context)
{
    return qx_context_is_set_up(context) ? context->backend->name : NULL;
}

const char *qx_backend_name(size_t index)
{
    return index < BACKEND_COUNT ? built_backends[index]->name : NULL;
}
