// The program's one pool of threads.
#include "conformance/thread_pool.h"

#ifdef HAVE_PTHREADPOOL
#include <pthreadpool.h>

// NULL runs tasks on the calling thread.
static pthreadpool_t pool;

bool thread_pool_start(size_t threads, problem *trouble)
{
    pool = threads != 1 ? pthreadpool_create(threads) : NULL;
    return pool != NULL || threads == 1 || PROBLEM(trouble, "can't start %zu threads", threads);
}

size_t thread_pool_size(void)
{
    return pool != NULL ? pthreadpool_get_threads_count(pool) : 1;
}

void thread_pool_for(void *unused, void (*task)(void *work, size_t index), void *work, size_t count)
{
    (void)unused;
    pthreadpool_parallelize_1d(pool, task, work, count, 0);
}
#else
bool thread_pool_start(size_t threads, problem *trouble)
{
    return threads <= 1 ||
           PROBLEM(trouble, "this build has no threads (install pthreadpool, and build again)");
}

size_t thread_pool_size(void)
{
    return 1;
}

void thread_pool_for(void *unused, void (*task)(void *work, size_t index), void *work, size_t count)
{
    (void)unused;
    for (size_t i = 0; i < count; i++) {
        task(work, i);
    }
}
#endif

void thread_pool_lend(qx_context *context)
{
    if (thread_pool_size() > 1) {
        (void)qx_context_set_threads(context, thread_pool_for, NULL, thread_pool_size());
    }
}
