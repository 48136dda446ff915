// Makes probes: copies of a failing call, with its shapes and attributes but other values.
#ifndef EXPLAIN_PROBE_CALLS_H
#define EXPLAIN_PROBE_CALLS_H

#include "core/layers.h"
#include "explain/experiments.h"
#include "explain/probes.h"

// Stands for the first output where an input's position is asked for.
#define THE_OUTPUT SIZE_MAX
#define THE_BIAS 2

// A multiplier that acts as 1 on small values, but has no left shift.
#define NEARLY_ONE (1 - 0x1p-23)

// The search for one failure's step. It follows one wrong element, the focus.
typedef struct prober {
    experimenter *lab;
    const exhibit *failing;
    const qx_call *call; // the failing one
    size_t output;
    size_t focus;
    size_t asked;
    uint64_t random;
    arena scratch;
    arena *memory; // of the sentences
    located_step found;
} prober;

// A call whose parts may be changed.
typedef struct probe {
    qx_call call;
    qx_tensor *in;
    qx_tensor *out;
    qx_attrs *attrs;
    qx_params *params; // NULL unless the call is stated by them
} probe;

probe probe_of(const qx_call *call, arena *memory);

// Whether the input is a weighted layer's integer bias, and is there.
bool is_bias(const qx_call *call, size_t input);

// Whether the input holds codes or f32 values to compute with: no bias, indices or description.
bool is_operand(const qx_call *call, size_t input);

// The first channel's; 0 for a tensor that has none.
int32_t zero_point_in(const qx_call *call, size_t input);

// An f32 counts in steps of the output's first scale. A code is held within its type.
void set_value(const probe *made, size_t input, size_t element, int64_t value);
int64_t value_in(const qx_call *call, size_t input, size_t element);
void fill_with(const probe *made, size_t input, int64_t value);
void fill_between(prober *p, const probe *made, size_t input, int64_t least, int64_t most);

// Every operand at its zero point, and a bias of zeros.
void silence_inputs(const probe *made);

// Does nothing to a tensor whose zero point must be 0, or is fixed by the operation.
void set_zero_point(const probe *made, size_t input, int32_t zero_point);

void open_clamp(const probe *made);

// One multiplier for all channels, an open clamp, and the output's zero point in the middle of its
// type. False for a layer that has no multiplier to choose, which gets only the open clamp.
bool set_multiplier(const probe *made, double multiplier);

// Scales a channel's multiplier, or all of them for SIZE_MAX. False if the layer has no such.
bool scale_multiplier(const probe *made, size_t channel, double factor);

// Gives a weighted layer that has none a bias of zeros.
void add_bias(probe *made, arena *memory);

// Any answer; NULL if there is none, or the questions are used up.
const exhibit *ask_anything(prober *p, const probe *made);

// NULL too unless the answer has values, and the same ones in every run.
const exhibit *ask_values(prober *p, const probe *made);

// An element's value, or a float's bits.
int64_t got_at(const exhibit *shown, size_t output, size_t element);
int64_t want_at(const exhibit *shown, size_t output, size_t element);

typedef enum probe_result {
    PROBE_UNANSWERED,
    PROBE_RIGHT,
    PROBE_WRONG
} probe_result;

// At the focus.
probe_result result_of(const prober *p, const exhibit *shown);
probe_result try_probe(prober *p, const probe *made);

// Zero points of 0, a multiplier of `unit`, and nothing to compute.
probe plain_probe(prober *p, double unit);

// Wrong only if it is so with and without a left shift, which leaves the rescale out of it.
probe_result try_plain(prober *p, const probe *made);

int64_t random_between(prober *p, int64_t least, int64_t most);

// As in "filter[0, 2, 1, 3]", and "output[1, 0]" for the focus.
const char *input_element_name(prober *p, size_t input, size_t element);
const char *focus_name(prober *p);

// Adds a sentence, and sets the stage. Returns true.
__attribute__((format(printf, 3, 4))) bool conclude(prober *p, stage step, const char *format, ...);

// The searches, each true if it has come to a conclusion.
bool probe_moves(prober *p);
bool probe_hypotheses(prober *p);
bool probe_foreign_reads(prober *p);
bool probe_missing_reads(prober *p);
bool probe_weighted_stages(prober *p);
bool probe_row(prober *p);
bool probe_zero_points(prober *p);
bool probe_lowest_codes(prober *p);
bool probe_last_stages(prober *p);

// Whether the port's answer at the focus changes from the failing one, while the right one stays.
bool moves_focus(prober *p, const probe *made);

// An element of an input that isn't `own`, yet changes the focus when it goes from its value in
// `base` to that in `other`. SIZE_MAX if no single one is found.
size_t find_foreign(prober *p, const probe *base, const probe *other, size_t input,
                    const bool *own);

#endif
