// Splits a range of indices over the context's threads.
#ifndef QX_KERNELS_PARALLEL_H
#define QX_KERNELS_PARALLEL_H

#include <qexact/context.h>

// Part number `index` covers begin..end-1, which is never empty.
typedef struct qx_part {
    size_t index;
    size_t begin;
    size_t end;
} qx_part;

typedef void qx_part_task(const void *job, const qx_part *part);

// How many parts to make of `work`, so that each has at least `least_work`, in the same unit.
static inline size_t qx_count_parts(const qx_context *context, size_t work, size_t least_work)
{
    if (context->threads <= 1 || work / 2 < least_work) {
        return 1;
    }
    return work / least_work < context->threads ? work / least_work : context->threads;
}

void qx_run_parts_on_pool(const qx_context *context, size_t parts, size_t count, size_t granule,
                          qx_part_task *task, const void *job);

// Covers 0..count-1 with at most `parts` calls of `task`, each beginning at a multiple of
// `granule`. `parts` is at most what qx_count_parts gave; a single part is a plain call.
static inline void qx_run_parts(const qx_context *context, size_t parts, size_t count,
                                size_t granule, qx_part_task *task, const void *job)
{
    if (parts > 1 && count > granule) {
        qx_run_parts_on_pool(context, parts, count, granule, task, job);
    } else if (count != 0) {
        task(job, &(qx_part){.end = count});
    }
}

#endif
