// One output element as terms, a sum, a bias, a rescale, a zero point and a clamp, of which one may
// be done wrongly. Its form is guessed from the operation's traits, so whoever uses it first checks
// that without a fault it gives the reference's answer.
#ifndef EXPLAIN_PROBE_MODEL_H
#define EXPLAIN_PROBE_MODEL_H

#include "probe_calls.h"

typedef enum layer_form {
    FORM_UNKNOWN = 0,
    FORM_WEIGHTED = 1 << 0,
    FORM_AVERAGE = 1 << 1, // pools
    FORM_LARGEST = 1 << 2,
    FORM_REDUCTION = 1 << 3,
    FORM_PRODUCT = 1 << 4, // of two operands, or the sum of such products along a matrix
    FORM_ADDITION = 1 << 5,
    FORM_SCALED = 1 << 6, // one code times a multiplier
    FORM_QUOTIENT = 1 << 7,
    // Of these, only the elements that an output reads are known.
    FORM_ELEMENT = 1 << 8,
    FORM_ROW = 1 << 9,
} layer_form;

typedef struct layer_view {
    const qx_call *call;
    layer_form form;
    qx_params params;
    const ref_steps *steps;
    qx_window window;
    bool windowed;
    bool wide;
    size_t channels;  // of the output, that may have their own multipliers
    size_t depth;     // terms at one tap
    size_t terms;     // of each output, padding included
    size_t counts[2]; // the elements of the first two inputs
    int sign;         // of an addition's second operand
} layer_view;

// The view reads the call's data as it changes, but not its scales or params.
layer_view view_of(const qx_call *call, arena *memory);

typedef enum fault_kind {
    NO_FAULT,
#define FAULT(KIND, ...) KIND,
#include "probe_fault_table.h"
    FAULT_KINDS
} fault_kind;

// What `a` and `b` hold is told by the kind's row.
typedef struct fault {
    fault_kind kind;
    int32_t a;
    int32_t b;
} fault;

typedef enum rounding_rule {
    TIES_UP,
    TIES_AWAY,
    TIES_EVEN,
    TIES_TO_ZERO,
    ROUNDS_DOWN,
    ROUNDS_TO_ZERO,
    ROUNDING_RULES
} rounding_rule;

enum {
    SIDE_TOP = 1,
    SIDE_BOTTOM = 2,
    SIDE_LEFT = 4,
    SIDE_RIGHT = 8
};

// Elements of the first two inputs.
typedef struct term {
    size_t x;
    size_t w;
    unsigned outside; // the sides of the input that a tap is beyond; then x means nothing
} term;

term term_of(const layer_view *view, size_t element, size_t k, fault wrong);
size_t channel_of(const layer_view *view, size_t element);

// Whether it has a window with a stride, a dilation or padding.
bool skips_or_pads(const layer_view *view);

// A flag for each element of the input: whether the output's element is made from it. NULL if the
// form doesn't tell.
bool *elements_read(const layer_view *view, size_t element, size_t input, arena *memory);

// The terms' sum, without a bias.
int64_t model_sum(const layer_view *view, size_t element, fault wrong);
int64_t model_output(const layer_view *view, size_t element, fault wrong);

// What the sum is multiplied by; 0 if the form has no such.
double model_multiplier(const layer_view *view, size_t element);

// Every fault that the form can have. Some take their values from the wrong answer `got`.
fault *faults_for(const layer_view *view, size_t element, int64_t got, size_t *count,
                  arena *memory);
stage stage_of_fault(const layer_view *view, fault wrong);

// Completes "It answers as if ...".
const char *fault_in_words(const layer_view *view, fault wrong, arena *memory);

#endif
