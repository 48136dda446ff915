// What tests of kernels need: buffers that catch a stray access, seeded draws and a thread pool.
#ifndef QX_TESTS_FENCED_H
#define QX_TESTS_FENCED_H

#include <qexact/context.h>

#define LENGTH(array) (sizeof(array) / sizeof(array)[0])

// The same sequence in every test.
uint32_t draw(void);

// Bytes between two inaccessible pages: against the first, against the second, or a little off.
typedef struct fenced {
    uint8_t *mapping;
    size_t mapped;
    size_t before; // poisoned bytes on each side
    size_t after;
    size_t bytes;
    void *data;
} fenced;

fenced fence(qx_type type, size_t count);
void release(fenced buffer);

// Checks an output and the bytes around it, and releases it.
void expect_output(const qx_context *context, const char *what, qx_status status, fenced got,
                   fenced want);

// A parallel-for of up to 8 tasks. The pool is a size_t that counts the calls.
void thread_for_each(void *pool, void (*task)(void *, size_t), void *work, size_t count);

#endif
