// The context: which kernels run, and on whose threads.
//
// The library allocates nothing and has no mutable global. Once set up, a context is only read, so
// threads may share one.
//
// Floating point is assumed to round to nearest and to keep subnormals, as it does when a program
// starts. A function that computes in floating point checks this on the calling thread and returns
// QX_ERROR_FLOAT_MODE otherwise; linking with -ffast-math is the usual cause. A pool's threads
// must be in the same mode. Exception flags may be raised, and traps must be off.
#ifndef QEXACT_CONTEXT_H
#define QEXACT_CONTEXT_H

#include "types.h"

// Calls task(work, i) once for each i below `count`, in any order and on any threads, and returns
// when all have returned.
typedef void (*qx_parallel_for)(void *pool, void (*task)(void *work, size_t index), void *work,
                                size_t count);

// The caller owns the memory; the fields belong to the library.
typedef struct qx_context {
    const struct qx_backend *backend;
    qx_parallel_for parallel_for;
    void *pool;
    size_t threads;
    size_t reserved[8];
} qx_context;

// Sets up a one-thread context. `backend` is a name from qx_backend_name, or NULL for the fastest
// one that this processor runs. Every back end gives the same bits. QX_UNSUPPORTED if the build
// or the processor lacks the one named; QX_ERROR_ARGUMENT.
QX_API qx_status qx_context_init(qx_context *context, const char *backend);

// Lets large calls split over a pool of `threads` threads; a NULL parallel_for goes back to one.
// QX_ERROR_ARGUMENT for a context that wasn't set up, or a pool of no threads.
QX_API qx_status qx_context_set_threads(qx_context *context, qx_parallel_for parallel_for,
                                        void *pool, size_t threads);

// The name of the context's back end; NULL if it has none.
QX_API const char *qx_context_backend(const qx_context *context);

// The back ends in this build, slowest first, whether or not the processor runs them; NULL past
// the last.
QX_API const char *qx_backend_name(size_t index);

#endif
