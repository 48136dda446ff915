// An entrant: a port that is timed, and what is asked of its outputs.
#ifndef BENCH_ENTRANT_H
#define BENCH_ENTRANT_H

#include <qexact/context.h>
#include <qexact/port.h>

typedef enum fidelity {
    MUST_MATCH,       // an element that differs from the reference's fails the run
    MAY_DIFFER,       // such elements are counted
    COMPUTES_NOTHING, // its outputs are not looked at
} fidelity;

typedef struct entrant {
    qx_port port;
    fidelity outputs;
    void (*release)(const qx_call *call);       // NULL, or frees what a successful prepare made
    void (*write_outputs)(const qx_call *call); // NULL, or an untimed step that `run` leaves out
    const qx_context *context;                  // NULL, or the back end of the library that it is
} entrant;

// The name of the entrant whose time for a layer is the processor's multiply-add peak.
#define PEAK_PORT "peak"

#define MAX_ENTRANTS 16

#endif
