// The target's side of an exchange: it reads a call from a wire, tries it, and writes what came of
// it. A child process, the firmware agent and an exported program all do just this. Freestanding.
//
// request  op, profile, attributes, number of inputs, of outputs, their descriptions, params, input
// data attributes  how many; for each its qx_attr, a number of words, and those signed words params
// only for an operation that has some: 0 if the call has none; else 1, how many, and for
//          each its qx_param, a number of values, and those signed values
// description  type; unless absent: rank, dimensions, flags, axis, entries, scales, zero points
// reply    a qx_outcome; if tried: status, misdeed, slot, two offsets, the reason's two texts,
//          and for QX_OK the outputs' data
//
// An older target answers QX_UNSUPPORTED to an operation, profile or attribute that it doesn't
// know.
#ifndef CONFORMANCE_REQUEST_H
#define CONFORMANCE_REQUEST_H

#include "conformance/trial.h"
#include "conformance/wire.h"

#define QX_WIRE_VERSION 1

// The flags of a description.
#define QX_WIRE_SCALES 1
#define QX_WIRE_ZERO_POINTS 2
#define QX_WIRE_PER_CHANNEL 4
// On an output: the call's params are there, though its operation has none to send. An agent gets
// it only if its greeting ends with this number.
#define QX_WIRE_EMPTY_PARAMS 8

// Tries the request on trial->port. The caller has set the trial's port, room, span, placements and
// variation. Where the request is unknown, too large or garbled, the rest of it is left unread.
// On QX_TRIED, trial->call holds the outputs until the room is reused.
qx_findings qx_try_request(qx_wire_in *in, qx_trial *trial);

void qx_put_reply(const qx_wire_out *out, const qx_trial *trial, const qx_findings *found);

#endif
