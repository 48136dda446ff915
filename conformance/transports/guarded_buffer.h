// Memory for a trial, with a page that can't be touched on both sides of every buffer's slot.
// It handles the process's faults, so there is one in a process.
#ifndef TRANSPORTS_GUARDED_BUFFER_H
#define TRANSPORTS_GUARDED_BUFFER_H

#include "conformance/trial.h"

// The first touch of a guard page in a trial, or another fault.
typedef struct trespass {
    size_t distance; // in bytes from the buffer, from 1; 0 if there was none
    size_t slot;
    size_t buffer_bytes;
    bool before;
    bool wrote;   // then the process has ended; after a read the trial goes on
    bool strayed; // a fault away from the guard pages has ended the process, at `address`
    uintptr_t address;
} trespass;

// Sets the allocator of `trial`. Both arguments must last.
void guarded_buffer_open(qx_trial *trial, volatile trespass *seen);

// Frees what the last trial took.
void guarded_buffer_reset(void);

#endif
