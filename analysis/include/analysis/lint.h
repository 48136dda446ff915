// The findings of `qx lint`, and the checks that make them.
#ifndef ANALYSIS_LINT_H
#define ANALYSIS_LINT_H

#include "analysis/inspection.h"

typedef enum lint_rule {
    RULE_REFUSED,
    RULE_MISREAD,
    RULE_SCALE,
    RULE_ZERO_POINT,
    RULE_AXIS,
    RULE_WEIGHT_ZERO_POINT,
    RULE_BIAS_SCALE,
    RULE_ACCUMULATOR,
    RULE_MULTIPLIER_OVERFLOW,
    RULE_ADD_MULTIPLIER,
    RULE_UNCHECKED,
    RULE_RUNTIMES_DIFFER,
    RULE_MOVED_SCALE,
    RULE_NEGATIVE_ROOT,
    RULE_SUBNORMAL_SCALE,
    RULE_BIAS_SCALE_DRIFT,
    RULE_SATURATED_BIAS,
    RULE_WEIGHT_MINIMUM,
    RULE_MULTIPLIER_ABOVE_ONE,
    RULE_MULTIPLIER_ZERO,
    RULE_DEAD_CHANNEL,
    RULE_COUNT
} lint_rule;

#define FIRST_WARNING RULE_UNCHECKED // the rules before it are errors

typedef struct lint_rule_text {
    const char *name;
    const char *meaning;
    const char *remedy;
} lint_rule_text;

extern const lint_rule_text lint_rules[RULE_COUNT];

// What one rule found in one tensor of one layer.
typedef struct lint_finding {
    struct lint_finding *next; // of the same rule
    size_t layer;
    int32_t tensor;       // or QX_NO_INDEX
    size_t channel_count; // 0 if it is about the whole tensor
    size_t all_channels;
    size_t *channels;
    size_t worst; // the channel whose numbers `detail` gives
    double badness;
    char detail[256];
} lint_finding;

typedef struct code_range {
    int64_t low;
    int64_t high;
} code_range;

typedef struct linter {
    const qx_graph *graph;
    arena *memory;
    const inspection *layer; // the one being checked
    code_range *codes;       // for each tensor, those that it can hold
    lint_finding *first[RULE_COUNT];
    lint_finding *last[RULE_COUNT];
} linter;

// Where a finding is. `all_channels` is 0 for a whole tensor.
typedef struct lint_site {
    int32_t tensor;
    size_t channel;
    size_t all_channels;
} lint_site;

// Channels of one tensor, reported in rising order, join one finding. It keeps the words of the
// one with the greatest `badness`.
__attribute__((format(printf, 5, 6))) void lint_report(linter *lint, lint_rule rule, lint_site site,
                                                       double badness, const char *format, ...);

linter lint_graph(const qx_graph *graph, arena *memory);

// Of the rules from `first` up to `end`.
size_t count_findings(const linter *lint, lint_rule first, lint_rule end);

// Each reports what it finds, and is true if that was nothing. `sums` are the values that the
// accumulator can take, and that the real multiplier then scales.
bool lint_accumulator(linter *lint, lint_site site, code_range sums);
bool lint_multiplier(linter *lint, lint_site site, double real, code_range sums);

// The channel's scale, or NaN if the tensor has no usable one for it.
double usable_scale(const qx_tensor *tensor, size_t channel, size_t all_channels);

// The codes that a tensor can hold, less its zero point.
code_range centred_codes(const linter *lint, int32_t tensor);

// Of any value in one range times any in the other.
code_range products_of(code_range a, code_range b);

// Of a layer that only moves elements, and whose types and shapes are sound.
void lint_move(linter *lint);

// The same of a layer that is a function of one operand.
void lint_unary(linter *lint);

// Of any layer whose types and shapes are sound: the checks that only some reductions have.
void lint_reduction(linter *lint);

// Of an element-wise layer of two operands, whose types and shapes are sound.
void lint_binary_layer(linter *lint, lint_site output);

// Of a weighted layer whose types and shapes are sound.
void lint_weighted_layer(linter *lint, arena *memory);

// Of a batch_matmul whose signature is sound.
void lint_matmul(linter *lint);

// The same of an LSTM.
void lint_lstm(linter *lint, arena *memory);

// For each output channel of a weighted layer, the least and the greatest accumulator, bias
// included, that any input gives at any position. `input` is as centred_codes gives it.
code_range *accumulator_ranges(const qx_call *call, code_range input, arena *memory);

// Element `position` of the weights of one output channel, without their zero point.
int64_t weight_at(const qx_call *call, size_t channel, size_t position);

#endif
