// OpenBLAS, which is loaded only when it is first needed, and runs on the caller's thread.
#ifndef REF_OPENBLAS_H
#define REF_OPENBLAS_H

#include <cblas.h>

typedef struct openblas {
    __typeof__(cblas_dgemm) *dgemm;
    __typeof__(cblas_sgemm) *sgemm;
    __typeof__(cblas_sgemv) *sgemv;
} openblas;

// NULL if it can't be loaded, or memory is too short for it. Otherwise other threads wait until the
// release: each caller at a time would need another buffer, and its serial build has no locks.
const openblas *openblas_acquire(void);
void openblas_release(void);

#endif
