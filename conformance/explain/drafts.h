// A call that is being changed: knobs set its shapes, types and attributes, and then it gets data.
#ifndef EXPLAIN_DRAFTS_H
#define EXPLAIN_DRAFTS_H

#include "base/arena.h"
#include "core/operations.h"
#include "generate/random.h"

// `call` points to the three lists, and its tensors have no data.
typedef struct draft {
    qx_call call;
    qx_attrs *attrs;
    qx_tensor *in;
    qx_tensor *out;
    const qx_call *source; // that it was first drawn from, with data
    arena *memory;
} draft;

// One that is stated by params alone gets scales and zero points that come close to them.
draft draft_of(const qx_call *source, arena *memory);
draft draft_copy(const draft *original);

// Fits the outputs' shapes and the lists of scales to the rest. False if no valid call results.
bool draft_settle(draft *changed);

// The elements that it holds, and the terms that it sums.
double call_work(const qx_call *call);

void set_encoding(draft *changed, qx_tensor *tensor, float scale, int32_t zero_point);

typedef enum knob_kind {
    KNOB_CHOICE, // from `least` to `most`, in no order
    KNOB_SIZE,
    KNOB_CODE, // a zero point
} knob_kind;

typedef struct knob {
    const char *name; // a noun
    knob_kind kind;
    int64_t value;
    int64_t plain; // in the simplest call
    int64_t least;
    int64_t most;
    const qx_names *words; // NULL, or a choice's name for each value
    void (*set)(draft *changed, size_t which, int64_t value);
    size_t which;
} knob;

#define MAX_KNOBS 80

typedef struct knob_list {
    size_t count;
    knob each[MAX_KNOBS];
} knob_list;

// Choices come first.
void list_knobs(const draft *of, knob_list *knobs);

// A copy with the knob at `value`; false if that isn't a valid call.
bool draft_turn(const draft *from, const knob *turned, int64_t value, draft *to);

// Another value for it, most often a small one or one next to a block's size.
int64_t draw_setting(const knob *turned, gen_random *random);

typedef enum filling {
    FILL_RANDOM,    // codes from the whole range, and scales that keep the results inside theirs
    FILL_RESAMPLED, // the source's values in another order, and its scales
    FILL_EXTREME,   // codes at one end of their range, for the largest sums
    FILL_TIES,      // small codes, and multipliers that are powers of two
    FILL_CLAMPED,   // as FILL_RANDOM, with results beyond their range
    FILL_FRESH_COUNT,
    FILL_KEPT = FILL_FRESH_COUNT, // the source's values in their places, repeated if need be
    FILL_HALVED,                  // the same, with the first input half as far from its zero point
} filling;

qx_call draft_filled(const draft *described, filling how, gen_random *random);

#endif
