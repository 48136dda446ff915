// The catalogue of known mistakes: each is the reference with one thing done wrongly.
#ifndef REF_MISTAKES_H
#define REF_MISTAKES_H

#include "ref.h"

typedef enum ref_symptom {
    REF_WRONG_VALUES,
    REF_LEAVES_UNWRITTEN, // some outputs keep whatever they held
    // Only a runner that owns the buffers sees these, and only it may run them.
    REF_DEPENDS_ON_ALIGNMENT,
    REF_WRITES_PAST_END,
} ref_symptom;

struct ref_misreading;

typedef struct ref_mistake {
    const char *name;
    const char *cause; // one sentence about "the port"
    const char *fix;   // one sentence
    uint64_t ops;      // bit 1 << op of each operation in which it can be made
    uint32_t profiles; // the same for profiles; 0 for all
    bool project_rule; // it shows only in cases that rest on a rule of this project
    ref_symptom symptom;

    ref_steps steps;                              // those that aren't NULL replace the profile's
    void (*misread)(struct ref_misreading *copy); // changes a copy of the call first
    void (*miswrite)(const qx_call *call);        // changes the outputs afterwards
    bool (*where)(const qx_call *call, size_t element); // the first output's elements that go wrong
} ref_mistake;

// NULL past the last.
const ref_mistake *ref_mistake_at(size_t index);

// The heading that it is listed under, such as "rounding".
const char *ref_mistake_group(size_t index);

// NULL if there is none such.
const ref_mistake *ref_mistake_named(const char *name);

static inline bool ref_mistake_is_about_buffers(const ref_mistake *mistake)
{
    return mistake->symptom >= REF_DEPENDS_ON_ALIGNMENT;
}

// Whether the mistake can be made in this operation and profile.
bool ref_mistake_applies(const ref_mistake *mistake, qx_op op, qx_profile profile);

// As ref_compute, with the mistake made wherever it applies. `trace` may be NULL.
qx_status ref_compute_wrongly(const ref_mistake *mistake, const qx_call *call, ref_trace *trace);

// A port that is wrong in just that way, and has the mistake's name.
qx_port ref_wrong_port(const ref_mistake *mistake);

#endif
