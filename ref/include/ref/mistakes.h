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

// Of names that fit equally, the likeliest is given first; among equals, the catalogue's first.
typedef enum ref_likelihood {
    REF_COMMON = -1,
    REF_OCCASIONAL,
    REF_RARE,
} ref_likelihood;

// What a mistake's `alter` replaces, where others replace it too.
typedef enum ref_altered {
    REF_UNSHARED,
    REF_STRIDES,
    REF_DILATIONS,
    REF_INPUT_OFFSETS,
} ref_altered;

// value / 2^bits, rounded in some way.
typedef int64_t ref_shift_rule(int64_t value, int bits);
typedef int32_t ref_rescaler(int32_t accumulator, ref_pair pair);

struct evaluation;
struct ref_combination;
struct ref_misreading;

// The operations in which a mistake can be made: those with a trait, and those in a list.
typedef struct ref_scope {
    bool (*trait)(qx_op op); // may be NULL
    const qx_op *ops;
    size_t count;
} ref_scope;

// What the definition does in one way only. A mistake that sets any of these is computed by the
// loops in mistakes/kernels.c; those that are NULL stay right.
typedef struct ref_faults {
    // A conversion's channel for an element, and its scale and zero point for a channel.
    size_t (*channel)(const qx_layout *layout, size_t element);
    double (*scale)(const qx_tensor *codes, size_t channel);
    int32_t (*zero_point)(const qx_tensor *codes, size_t channel);
    // In place of rounding, adding the zero point and clamping.
    int64_t (*encode)(const ref_steps *steps, double quotient, int32_t zero_point, ref_range range);
    // The code that a convolution reads outside its input.
    int32_t (*outside)(int32_t zero_point);
    // A weighted layer's input code with its offset added, as the port holds it.
    int32_t (*centred)(int32_t value, qx_type type);
    // The input channel that a depthwise output channel reads; of a grouped one, the group.
    size_t (*source_channel)(size_t channel, size_t input_channels, size_t channels);
    // The sum of the products of two rows of integers; the values have had `offset` added.
    int64_t (*accumulate)(const double *values, int32_t offset, const double *weights,
                          size_t count);
    // In place of adding the bias to a 32-bit sum of products and rescaling that.
    int64_t (*scale_sum)(const ref_steps *steps, int32_t products, int32_t bias, ref_pair pair);
    // The two shifts of a rescale that rounds twice: the product's by 31, and the last.
    ref_shift_rule *product_shift;
    ref_shift_rule *final_shift;
    // What becomes of a pair's shift, around the rest of the rescale.
    int32_t (*take_shift)(int32_t accumulator, ref_pair pair, ref_rescaler *rest);
    // In place of the definition's whole element.
    int64_t (*element)(const struct evaluation *e, size_t i);
} ref_faults;

typedef struct ref_mistake {
    const char *name;
    const char *cause; // one sentence about "the port"
    const char *fix;   // one sentence
    ref_scope scope;
    bool (*methods)(const qx_method *method); // NULL for all
    bool project_rule; // it shows only in cases that rest on a rule of this project
    ref_symptom symptom;
    ref_likelihood likelihood;
    ref_altered altered;

    ref_steps steps; // those that aren't NULL replace the method's
    ref_faults faults;
    void (*misread)(struct ref_misreading *copy); // changes a copy of the call first
    void (*alter)(struct evaluation *e);          // changes the params or the window, once derived
    void (*miswrite)(const qx_call *call);        // changes the outputs afterwards
    bool (*where)(const qx_call *call, size_t element); // the first output's elements that go wrong
    // Outside the catalogue: it stands for all of this, and has only a name besides.
    const struct ref_combination *whole;
} ref_mistake;

#define REF_MAX_PARTS 4

// Mistakes made at once, each where it applies. All zero is the right arithmetic.
typedef struct ref_combination {
    bool has_profile; // which is computed in place of the call's
    qx_profile profile;
    size_t count;
    const ref_mistake *parts[REF_MAX_PARTS]; // in the catalogue's order
} ref_combination;

// False, with nothing changed, if there is no room, if a part already replaces the same step, or
// if it would join a mistake about buffers to anything.
bool ref_combination_add(ref_combination *arithmetic, const ref_mistake *part);

bool ref_combination_has(const ref_combination *arithmetic, const ref_mistake *part);
bool ref_combinations_equal(const ref_combination *one, const ref_combination *other);

// As ref_compute, in that arithmetic. `trace` may be NULL.
qx_status ref_compute_as(const ref_combination *arithmetic, const qx_call *call, ref_trace *trace);

// Catalogued changes that are, in some operations, just what a released runtime computes.
typedef struct ref_stock {
    const char *runtime;
    const char *names[2]; // the second may be NULL
    ref_scope scope;
    bool has_profile; // under which a port with those changes passes
    qx_profile profile;
} ref_stock;

// NULL if, in this operation and among these parts, `part` is no runtime's arithmetic.
const ref_stock *ref_stock_of(const ref_combination *arithmetic, const ref_mistake *part, qx_op op);

// The runtime that a profile follows; NULL for `exact`.
const char *ref_runtime_of(qx_profile profile);

// NULL past the last.
const ref_mistake *ref_mistake_at(size_t index);

// The heading that it is listed under, such as "rounding".
const char *ref_mistake_group(size_t index);

// Its place in the catalogue.
size_t ref_mistake_index(const ref_mistake *mistake);

// NULL if there is none such.
const ref_mistake *ref_mistake_named(const char *name);

static inline bool ref_mistake_is_about_buffers(const ref_mistake *mistake)
{
    return mistake->symptom >= REF_DEPENDS_ON_ALIGNMENT;
}

// Whether the mistake can be made in this operation, in any profile.
bool ref_mistake_concerns(const ref_mistake *mistake, qx_op op);

// Whether the mistake can be made in this operation and profile.
bool ref_mistake_applies(const ref_mistake *mistake, qx_op op, qx_profile profile);

// As ref_compute, with the mistake made wherever it applies. `trace` may be NULL.
qx_status ref_compute_wrongly(const ref_mistake *mistake, const qx_call *call, ref_trace *trace);

// A port that is wrong in just that way, and has the mistake's name.
qx_port ref_wrong_port(const ref_mistake *mistake);

#endif
