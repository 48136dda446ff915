// Buffers between inaccessible pages, and threads to run kernels on them.
#include "fenced.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/elements.h"

#define POISON 0xa5
#define MARGIN 128

uint32_t draw(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

fenced fence(qx_type type, size_t count)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    fenced buffer = {.bytes = qx_bytes_of(type, count)};
    const size_t room = (buffer.bytes + MARGIN) / page * page + page;
    buffer.mapped = room + 2 * page;
    buffer.mapping = mmap(NULL, buffer.mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(buffer.mapping != MAP_FAILED);
    cr_assert(mprotect(buffer.mapping + page, room, PROT_READ | PROT_WRITE) == 0);
    memset(buffer.mapping + page, POISON, room);
    const size_t places[] = {0, room - buffer.bytes, qx_bytes_of(type, draw() % 16)};
    buffer.before = places[draw() % LENGTH(places)];
    buffer.after = room - buffer.bytes - buffer.before;
    buffer.data = buffer.mapping + page + buffer.before;
    return buffer;
}

void release(fenced buffer)
{
    munmap(buffer.mapping, buffer.mapped);
}

void expect_output(const qx_context *context, const char *what, qx_status status, fenced got,
                   fenced want)
{
    const uint8_t *bytes = got.data;
    bool spilled = false;
    for (size_t i = 0; i < MARGIN; i++) {
        spilled |= i < got.before && *(bytes - 1 - i) != POISON;
        spilled |= i < got.after && bytes[got.bytes + i] != POISON;
    }
    cr_assert(status == QX_OK && !spilled && memcmp(bytes, want.data, got.bytes) == 0,
              "%s of %zu bytes on %s with %zu threads: status %s%s", what, got.bytes,
              qx_context_backend(context), context->threads, qx_status_name(status),
              spilled ? ", wrote outside" : "");
    release(got);
}

typedef struct pool_task {
    void (*task)(void *work, size_t index);
    void *work;
    size_t index;
} pool_task;

static void *run_pool_task(void *opaque)
{
    const pool_task *task = opaque;
    task->task(task->work, task->index);
    return NULL;
}

void thread_for_each(void *pool, void (*task)(void *, size_t), void *work, size_t count)
{
    ++*(size_t *)pool;
    pthread_t threads[8];
    pool_task tasks[8];
    cr_assert(count <= LENGTH(threads));
    for (size_t i = count; i-- > 0;) {
        tasks[i] = (pool_task){task, work, i};
        cr_assert(pthread_create(&threads[i], NULL, run_pool_task, &tasks[i]) == 0);
    }
    for (size_t i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
}
