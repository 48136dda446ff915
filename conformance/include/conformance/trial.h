// A trial runs one call on a port several times over, in buffers that show what values can't: stray
// writes, changed inputs, and answers that depend on alignment or on what the outputs held.
// Freestanding, and needs no second copy of any tensor.
#ifndef CONFORMANCE_TRIAL_H
#define CONFORMANCE_TRIAL_H

#include <qexact/agent.h>
#include <stddef.h>
#include <string.h>

// Outputs are filled with these in turn before a run.
#define QX_POISON 0xa5
#define QX_OTHER_POISON 0x5a

// What a greeting says of the port.
typedef enum qx_port_state {
    QX_PORT_USABLE = 0,
    QX_PORT_MISSING = 1,
    QX_PORT_OF_OTHER_ABI = 2,
    QX_PORT_INCOMPLETE = 3,
} qx_port_state;

// Copies a port into a zeroed one, unless its ABI or its size is wrong. Fields that an older port
// doesn't know stay NULL; those of a newer one are left out.
static inline qx_port_state qx_adopt_port(qx_port *port, const qx_port *given)
{
    if (given == NULL) {
        return QX_PORT_MISSING;
    }
    if (given->abi_version != QX_PORT_ABI_VERSION) {
        return QX_PORT_OF_OTHER_ABI;
    }
    if (given->size >= offsetof(qx_port, run) + sizeof port->run) {
        memcpy(port, given, given->size < sizeof *port ? given->size : sizeof *port);
    }
    return port->run != NULL ? QX_PORT_USABLE : QX_PORT_INCOMPLETE;
}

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

typedef struct qx_slot {
    uint8_t *start;
    size_t size;
} qx_slot;

// Where a trial's memory comes from. `take` gives at least `bytes`, or a NULL start. A slot that a
// buffer moves around in (`for_buffer`) starts and ends on a multiple of the trial's span, and may
// have guard pages around it; any other is aligned to 8.
typedef struct qx_allocator {
    qx_slot (*take)(void *self, size_t bytes, bool for_buffer);
    void *self;
} qx_allocator;

// A `take` that carves from one block, for a span of QX_MEMORY_ALIGNMENT. `self` is a qx_slot that
// holds what is left.
qx_slot qx_take_from_block(void *self, size_t bytes, bool for_buffer);

typedef struct qx_trial {
    const qx_port *port;
    qx_allocator allocator;
    // The alignment that is aimed at, and the guard bytes on each side: a power of two from
    // QX_MEMORY_ALIGNMENT on.
    size_t span;
    // How many placements to try, at least 1. The first is aligned, the next two touch the slots'
    // ends, and QX_EVERY_PLACEMENT(span) takes every buffer through every offset.
    size_t placements;
    // Picks the offsets where there are fewer placements, and how they pair up between buffers.
    uint32_t variation;
    bool as_tflm; // qx_try_request gives the call this profile, whatever the request has
    // After a run, the outputs' data is that of the last placement: the first in which the port
    // misbehaved, if it did.
    qx_call call;

    qx_tensor *tensors; // the call's inputs, then its outputs
    qx_slot *slots;     // one for each tensor, then one for the port's memory
    qx_reason reason;
} qx_trial;

#define QX_EVERY_PLACEMENT(span) ((span) + 3)

// These numbers travel in frames.
typedef enum qx_outcome {
    QX_TRIED = 0,
    QX_TOO_LARGE = 1,
    QX_GARBLED = 2
} qx_outcome;

typedef struct qx_findings {
    qx_outcome outcome;
    qx_status status;
    qx_misdeed misdeed;
    size_t slot;         // which buffer a stray write was in
    size_t input_offset; // the first input's and output's addresses modulo the span, last run
    size_t output_offset;
} qx_findings;

// The bytes of a tensor's data; 0 if it is absent or its size overflows.
size_t qx_tensor_bytes(const qx_tensor *tensor);

// Makes `tensors`, which the trial will change, the call's inputs and outputs, and takes their
// slots. An output, or an input that is read and has no data yet, gets its slot's start as its
// data. False if the allocator runs out.
bool qx_trial_open(qx_trial *trial, qx_tensor *tensors);

qx_findings qx_trial_run(qx_trial *trial);

typedef struct qx_over_read {
    uintptr_t address; // 0 if there was none
    size_t input;
    size_t distance; // 1 for the byte just after the input
} qx_over_read;

// After a run that `found` no misdeed, runs the call again for each input, moved to the end of
// `spare`: what qx_take_from_block has left, be it nothing. If the memory beyond faults, a read
// past the input does. Returns the first that `guard`, which may be NULL, has noted.
qx_over_read qx_trial_run_at_edge(qx_trial *trial, qx_slot spare, const qx_agent_guard *guard,
                                  qx_findings *found);

// FNV-1a; start from QX_DIGEST_START.
#define QX_DIGEST_START 2166136261U
uint32_t qx_digest(uint32_t digest, const void *bytes, size_t count);

#endif
