// The faults that give a port's wrong answer, as rivals that fresh probes put to the test.
#ifndef EXPLAIN_PROBE_CONTEST_H
#define EXPLAIN_PROBE_CONTEST_H

#include "probe_model.h"

#define CONFIRMATIONS 10 // wrong answers that a fault must foretell
#define AMPLE_SUPPORT 12 // from other cases, which makes up for some of those
#define MAX_ROUNDS 36
#define MAX_WORK 150000 // terms and elements, in the search for one probe
#define MAX_RIVALS 24   // that a search tries to part
#define MAX_TERMS 70000

typedef struct contest {
    prober *p;
    layer_view view; // of the failing call
    fault *rivals;
    size_t count;
    const exhibit *seen[MAX_ROUNDS + 1];
    size_t seen_count;
    size_t foretold;
    size_t distinct; // among the wrong answers foretold
    bool moved;      // whether any two answers at the focus differ
} contest;

// Whether the model, without a fault, gives the reference's element.
bool is_modelled(const layer_view *view, const exhibit *shown, size_t element);

// Of another call of the contest's operation.
layer_view view_like(const contest *c, const qx_call *call, arena *memory);

// It has no rivals left if no fault fits.
contest hold_contest(prober *p);

#endif
