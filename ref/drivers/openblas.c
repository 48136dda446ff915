// Loads OpenBLAS so that it can't hang.
//
// As it loads, it starts a thread for each processor, unless the environment says otherwise. Each
// thread that computes maps a buffer, 128 MiB on x86-64, and if that fails it retries for ever.
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for setenv and MAP_ANONYMOUS
#include "ref/openblas.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// For the library and its buffer, and as much again for the rest of the program.
#define ROOM_BYTES ((size_t)512 << 20)

// Some processors' kernels take no buffer for a product of up to 100^3 terms.
#define BUFFERED_SIDE 128

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *open_without_threads(void)
{
    const char *const names[] = {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"};
    char *before[2];
    bool ready = true;
    for (size_t i = 0; i < 2; i++) {
        const char *value = getenv(names[i]);
        before[i] = value != NULL ? strdup(value) : NULL;
        ready = ready && (value == NULL || before[i] != NULL);
    }
    void *library = ready && setenv(names[0], "1", 1) == 0 && setenv(names[1], "1", 1) == 0
                        ? dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL)
                        : NULL;
    // Ports that start later get the user's own environment.
    for (size_t i = 0; i < 2; i++) {
        if (ready) {
            (void)(before[i] != NULL ? setenv(names[i], before[i], 1) : unsetenv(names[i]));
        }
        free(before[i]);
    }
    return library;
}

static bool find(void *library, const char *name, void *function)
{
    const void *symbol = dlsym(library, name);
    memcpy(function, (const void *)&symbol, sizeof symbol);
    return symbol != NULL;
}

static bool load(openblas *blas)
{
    const size_t square = (size_t)BUFFERED_SIDE * BUFFERED_SIDE;
    const size_t kept = 2 * square * sizeof(double);
    char *room = mmap(NULL, ROOM_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) {
        return false;
    }
    munmap(room + kept, ROOM_BYTES - kept);
    void *library = open_without_threads();
    void (*set_threads)(int) = NULL;
    const bool found = library != NULL && find(library, "cblas_dgemm", (void *)&blas->dgemm) &&
                       find(library, "cblas_sgemm", (void *)&blas->sgemm) &&
                       find(library, "cblas_sgemv", (void *)&blas->sgemv) &&
                       find(library, "openblas_set_num_threads", (void *)&set_threads);
    if (found) {
        set_threads(1); // a port may have loaded it already
        // It maps its buffer now, while there is room, and keeps it.
        double *zeros = (void *)room;
        const int n = BUFFERED_SIDE;
        blas->dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, zeros, n, zeros, n, 0,
                    zeros + square, n);
    }
    munmap(room, kept);
    return found;
}

const openblas *openblas_acquire(void)
{
    static openblas blas;
    static bool tried;
    static bool loaded;
    pthread_mutex_lock(&lock);
    if (!tried) {
        tried = true;
        loaded = load(&blas);
    }
    if (!loaded) {
        openblas_release();
        return NULL;
    }
    return &blas;
}

void openblas_release(void)
{
    pthread_mutex_unlock(&lock);
}
