// The runner's side of an exchange with a target; request.h has the other, and the format.
#ifndef RUNNER_EXCHANGE_H
#define RUNNER_EXCHANGE_H

#include "conformance/request.h"
#include "runner/candidate.h"

// A `put` whose `self` is a qx_slot with room beyond its `size`. It only counts if `start` is NULL.
void append_to_slot(void *self, const uint8_t *bytes, size_t count);

// The call without its outputs' data. It lives in `memory`.
qx_wire_bytes request_of(const qx_call *call, arena *memory);

// A reply that is cut short or malformed gives VERDICT_HARNESS_ERROR, and leaves in->broken set.
answer get_reply(qx_wire_in *in, const qx_call *call, arena *memory);

// What a trial's `variation` is for this case, so that a replay puts the buffers in the same
// places.
uint32_t variation_of(const vector_case *vector);

// A hash of all that decides a call's answer. Recordings store it, so it never changes.
uint64_t fingerprint_of(const qx_call *call);

#endif
