// The reference: the definition of every operation, in double.
#ifndef REF_REF_H
#define REF_REF_H

#include <qexact/port.h>

#include "profile.h"
#include "steps.h"

#define REF_TRACE_CAPACITY 12

// The values that one output element passes through, in order.
typedef struct ref_trace {
    size_t output;  // which one to follow,
    size_t element; // and which of its elements
    size_t count;
    struct {
        const char *name; // such as "quotient"
        double value;
    } steps[REF_TRACE_CAPACITY];
} ref_trace;

// One evaluation of a call. All zero is the plain one.
typedef struct ref_run {
    const ref_steps *steps;     // in: NULL for the steps of the call's method
    const ref_profile *profile; // in: NULL for the one in use, if any
    ref_trace *trace;           // in: NULL, or filled for trace->element
    bool plain_loops;           // in: take no faster route than the definition's own
    const char *rule; // out: NULL, or the first rule of this project that the answer rests on,
                      // where the runtimes are undefined, abort or lack the case
    // in: fill only the trace, and write no output. It stays empty unless the operation computes
    // its elements one by one.
    bool traced_only;
} ref_run;

// Computes the call's outputs, or refuses it and writes none. It needs no call->memory, and
// an output may have the memory of an input.
qx_status ref_compute(const qx_call *call, ref_run *run);

// A layer's params, which no profile file changes. `lists` needs room for qx_param_list_words, so
// the call must have passed qx_check_description. False if it is hybrid or must be refused.
bool ref_derive_params(const qx_call *call, qx_params *params, int32_t *lists);

// A weighted layer's accumulator less its bias, for one element of the output, by the plain loops.
// The call has params.
int64_t ref_sum_of_products(const qx_call *call, size_t element);

// The reference as a port, named "ref".
extern const qx_port ref_port;

#endif
