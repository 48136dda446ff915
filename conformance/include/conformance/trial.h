// A trial runs one call on a port several times over, in buffers that show what values can't: stray
// writes, changed inputs, and answers that depend on alignment or on what the outputs held.
// Freestanding, and needs no second copy of any tensor.
#ifndef CONFORMANCE_TRIAL_H
#define CONFORMANCE_TRIAL_H

#include <qexact/port.h>

// Outputs are filled with these in turn before a run.
#define QX_POISON 0xa5
#define QX_OTHER_POISON 0x5a

// These numbers travel in frames.
typedef enum qx_misdeed {
    QX_MISDEED_NONE = 0,
    QX_MISDEED_WROTE_BEFORE = 1,
    QX_MISDEED_WROTE_AFTER = 2,
    QX_MISDEED_CHANGED_INPUT = 3,
    QX_MISDEED_WROTE_ON_REFUSAL = 4,
    QX_MISDEED_UNSTABLE = 5,
    QX_MISDEED_ALIGNMENT = 6,
    QX_MISDEED_COUNT
} qx_misdeed;

// The room that one buffer moves around in. `start` and `size` are multiples of the trial's span,
// and the size is at least qx_slot_size.
typedef struct qx_slot {
    uint8_t *start;
    size_t size;
} qx_slot;

typedef struct qx_trial {
    const qx_port *port;
    // Its inputs and outputs are the parts of `tensors`; memory_size is what the port asked for.
    qx_call call;
    // The inputs, then the outputs. An input's data may be anywhere at first, even in its slot.
    // Afterwards the outputs' data is that of the last run: the first that misbehaved, if any did.
    qx_tensor *tensors;
    // One for each tensor, then one for the port's memory.
    const qx_slot *slots;
    // The alignment that is aimed at, and the guard bytes on each side: a power of two from
    // QX_MEMORY_ALIGNMENT on.
    size_t span;
    // How many placements to try, at least 1. The first is aligned, the next two touch the slots'
    // ends, and QX_EVERY_PLACEMENT(span) takes every buffer through every offset.
    size_t placements;
    // Picks the offsets where there are fewer placements, and how they pair up between buffers.
    uint32_t variation;
} qx_trial;

#define QX_EVERY_PLACEMENT(span) ((span) + 3)

typedef struct qx_findings {
    qx_status status;
    qx_misdeed misdeed;
    size_t slot;         // which buffer a stray write or a change was in
    size_t input_offset; // the first input's and output's addresses modulo the span, last run
    size_t output_offset;
} qx_findings;

// The bytes of a tensor's data; 0 if it is absent or its size overflows.
size_t qx_tensor_bytes(const qx_tensor *tensor);

size_t qx_slot_size(size_t bytes, size_t span);

qx_findings qx_trial_run(qx_trial *trial);

// FNV-1a; start from QX_DIGEST_START.
#define QX_DIGEST_START 2166136261U
uint32_t qx_digest(uint32_t digest, const void *bytes, size_t count);

#endif
