// Hands the parts of a range to the caller's parallel-for.
#include "parallel.h"

typedef struct pool_work {
    qx_part_task *task;
    const void *job;
    size_t count;
    size_t part_length;
} pool_work;

static void run_part_on_pool(void *opaque, size_t index)
{
    const pool_work *work = opaque;
    const size_t begin = index * work->part_length;
    const size_t end =
        work->count - begin > work->part_length ? begin + work->part_length : work->count;
    work->task(work->job, &(qx_part){.index = index, .begin = begin, .end = end});
}

void qx_run_parts_on_pool(const qx_context *context, size_t parts, size_t count, size_t granule,
                          qx_part_task *task, const void *job)
{
    const size_t part_length = ((count - 1) / granule / parts + 1) * granule;
    pool_work work = {.task = task, .job = job, .count = count, .part_length = part_length};
    context->parallel_for(context->pool, run_part_on_pool, &work, (count - 1) / part_length + 1);
}
