// The program's one pool of threads.
#include "base/thread_pool.h"

#ifdef HAVE_PTHREADPOOL
#include <pthread.h>
#include <pthreadpool.h>
#include <unistd.h>

#include "base/arena.h"

// NULL runs tasks on the calling thread.
static pthreadpool_t pool;

static void *pass_gate(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

// pthreadpool waits for ever for a thread that it failed to start. It starts one fewer than this.
static bool can_run_at_once(size_t count)
{
    arena memory = {0};
    pthread_t *threads = arena_take(&memory, count, sizeof *threads);
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&gate);
    size_t started = 0;
    while (started < count && pthread_create(&threads[started], NULL, pass_gate, &gate) == 0) {
        started++;
    }
    pthread_mutex_unlock(&gate);
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
    arena_clear(&memory);
    return started == count;
}

bool thread_pool_start(size_t threads, problem *trouble)
{
    const size_t count = threads != 0 ? threads : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    pool = count != 1 && can_run_at_once(count) ? pthreadpool_create(count) : NULL;
    return pool != NULL || count == 1 ||
           PROBLEM(trouble, "can't start %zu threads: out of memory, or at the limit of processes",
                   count);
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
