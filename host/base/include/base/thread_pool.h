// The program's one pool of threads, from pthreadpool. Until it is started, there is one thread.
#ifndef BASE_THREAD_POOL_H
#define BASE_THREAD_POOL_H

#include <stddef.h>

#include "base/problem.h"

#define MAX_THREADS 256

// `threads` of 0 is one for each processor. Call it once; the pool ends with the program. False in
// a build without pthreadpool, unless one thread is asked for.
bool thread_pool_start(size_t threads, problem *trouble);

size_t thread_pool_size(void);

// A qx_parallel_for on the pool, whatever `unused` is. A task must not call it again.
void thread_pool_for(void *unused, void (*task)(void *work, size_t index), void *work,
                     size_t count);

#endif
