// Lists the faults that a layer can have, and puts each in words.
#include "probe_model.h"

#define POOLS (FORM_AVERAGE | FORM_LARGEST)
#define BINARY (FORM_PRODUCT | FORM_ADDITION)
#define MULTIPLYING (FORM_WEIGHTED | FORM_PRODUCT)
#define SUMMING (FORM_WEIGHTED | FORM_AVERAGE | FORM_REDUCTION)
#define CENTRED (FORM_WEIGHTED | FORM_REDUCTION | BINARY | FORM_SCALED)
#define CODES (CENTRED | POOLS)
#define REQUANTIZING (CENTRED | FORM_QUOTIENT)
#define ALL (CODES | FORM_QUOTIENT)
#define NEEDS_WINDOW (1 << 16)
#define CONVOLVING (FORM_WEIGHTED | NEEDS_WINDOW)
#define SLIDING (CONVOLVING | POOLS)

// Channels, divisors and lengths of a tail are tried up to this far from their own value.
#define REACH 64

typedef enum value_set {
    NONE,
    AXES,
    STRIDES,
    DILATIONS,
    PADDINGS,
    BYTES,
    PARITY,
    OVERFLOW,
    TIMES,
    SHARED,
    SIDES,
    RULE,
    ANY_RULE,
    MULTIPLIER_BITS,
    STEP,
    PAIR_PART,
    BOUNDS,
    AGAIN,
    SUM_BITS,
    // These depend on the call.
    INDEX_BITS,
    TAIL,
    DROPPED,
    CHANNEL,
    DIVISOR,
    ANSWER,
} value_set;

typedef struct choice {
    value_set set;
    int32_t value;
    const char *words; // NULL for the number
} choice;

// clang-format off
#define RULES(set, before)                                                                         \
    {set, TIES_UP, before "with ties up"}, {set, TIES_AWAY, before "with ties away from zero"},    \
    {set, TIES_EVEN, before "with ties to even"},                                                  \
    {set, TIES_TO_ZERO, before "with ties toward zero"}, {set, ROUNDS_DOWN, before "downward"},    \
    {set, ROUNDS_TO_ZERO, before "toward zero"}

static const choice choices[] = {
    {NONE, 0, ""},
    {AXES, 3, "height and width"}, {AXES, 1, "height"}, {AXES, 2, "width"},
    {STRIDES, 0, "both strides were 1"}, {STRIDES, 1, "it swapped the strides"},
    {STRIDES, 2, "it took the height's stride for both"},
    {STRIDES, 3, "it took the width's stride for both"},
    {DILATIONS, 0, "both dilations were 1"}, {DILATIONS, 1, "it swapped the dilations"},
    {DILATIONS, 2, "it took the height's dilation for both"},
    {DILATIONS, 3, "it took the width's dilation for both"},
    {PADDINGS, 0, "there were no padding in front"},
    {PADDINGS, 1, "it swapped the top and left padding"},
    {PADDINGS, 2, "it took the top padding for the left too"},
    {PADDINGS, 3, "it took the left padding for the top too"},
    {BYTES, 8, NULL}, {BYTES, 16, NULL},
    {PARITY, 3, "the weights"}, {PARITY, 1, "the weights at even positions"},
    {PARITY, 2, "the weights at odd positions"},
    {OVERFLOW, 0, "wrapped"}, {OVERFLOW, 1, "saturated"},
    {TIMES, 0, "left out"}, {TIMES, -1, "negated"}, {TIMES, 2, "doubled"},
    {SHARED, 1, "gave both operands the first one's"},
    {SHARED, 2, "gave both operands the second one's"},
    {SHARED, 3, "gave each operand the other's"},
    {SIDES, 15, ""}, {SIDES, SIDE_TOP, "the top "}, {SIDES, SIDE_BOTTOM, "the bottom "},
    {SIDES, SIDE_LEFT, "the left "}, {SIDES, SIDE_RIGHT, "the right "},
    {SIDES, SIDE_TOP | SIDE_BOTTOM, "the top and bottom "},
    {SIDES, SIDE_LEFT | SIDE_RIGHT, "the left and right "},
    RULES(RULE, ""),
    {ANY_RULE, ROUNDING_RULES, ""}, RULES(ANY_RULE, ", and rounded the product once, "),
    {MULTIPLIER_BITS, 15, "15 bits"}, {MULTIPLIER_BITS, 16, "16 bits"},
    {MULTIPLIER_BITS, 7, "7 bits"}, {MULTIPLIER_BITS, 8, "8 bits"},
    {MULTIPLIER_BITS, 23, "23 bits"}, {MULTIPLIER_BITS, 24, "24 bits"},
    {MULTIPLIER_BITS, 1, "a power of two"},
    {STEP, 1, "one higher"}, {STEP, -1, "one lower"},
    {PAIR_PART, 3, "multiplier and shift"}, {PAIR_PART, 1, "multiplier"}, {PAIR_PART, 2, "shift"},
    {BOUNDS, 3, "bounds"}, {BOUNDS, 1, "lower bound"}, {BOUNDS, 2, "upper bound"},
    {AGAIN, 1, ", and again after"}, {AGAIN, 0, ""},
    {SUM_BITS, 16, NULL}, {SUM_BITS, 8, NULL}, {SUM_BITS, 32, NULL}, {SUM_BITS, 24, NULL},
    {SUM_BITS, 12, NULL}, {SUM_BITS, 15, NULL}, {SUM_BITS, 17, NULL}, {SUM_BITS, 18, NULL},
    {SUM_BITS, 19, NULL}, {SUM_BITS, 20, NULL}, {SUM_BITS, 21, NULL}, {SUM_BITS, 22, NULL},
    {SUM_BITS, 23, NULL}, {SUM_BITS, 26, NULL}, {SUM_BITS, 28, NULL}, {SUM_BITS, 31, NULL},
    {SUM_BITS, 40, NULL},
};
// clang-format on

static const struct {
    stage step;
    unsigned forms;
    value_set a;
    value_set b;
    const char *words;
} rows[FAULT_KINDS] = {
#define FAULT(KIND, step, forms, a, b, words) [KIND] = {STAGE_##step, forms, a, b, words},
#include "probe_fault_table.h"
};

typedef struct values {
    size_t count;
    int32_t each[2 * REACH + 8];
} values;

static void add_range(values *list, int64_t first, int64_t last)
{
    for (int64_t value = first; value <= last; value++) {
        list->each[list->count++] = (int32_t)value;
    }
}

static values values_of(value_set set, const layer_view *view, size_t element, int64_t got)
{
    values list = {0};
    for (size_t i = 0; i < QX_COUNT_OF(choices); i++) {
        if (choices[i].set == set) {
            add_range(&list, choices[i].value, choices[i].value);
        }
    }
    const int64_t tail = view->depth <= REACH ? (int64_t)view->depth - 1 : REACH;
    const int64_t channel = (int64_t)channel_of(view, element);
    const int64_t last_channel = (int64_t)view->channels - 1;
    if (set == INDEX_BITS) {
        // Fewer bits fit by chance in a small tensor.
        add_range(&list, 8, 16);
    } else if (set == TAIL || set == DROPPED) {
        add_range(&list, 0, tail);
    } else if (set == CHANNEL) {
        add_range(&list, 0, 0);
        add_range(&list, channel > REACH ? channel - REACH : 1,
                  channel + REACH < last_channel ? channel + REACH : last_channel);
    } else if (set == DIVISOR) {
        add_range(&list, 1, 2 * REACH);
        // A count that wraps in 8 bits.
        const int64_t wrapped = (int64_t)(view->terms % 256);
        add_range(&list, wrapped != 0 ? wrapped : 1, wrapped);
    } else if (set == ANSWER) {
        add_range(&list, got, got);
    }
    return list;
}

// Returns their number. `faults` is NULL, or has room for them.
static size_t list_faults(const layer_view *view, size_t element, int64_t got, fault *faults)
{
    // A matrix product can also go wrong in its sum.
    const int forms =
        (int)view->form | (qx_op_is(view->call->op, QX_CONTRACTS) ? FORM_REDUCTION : 0);
    size_t count = 0;
    for (fault_kind kind = NO_FAULT + 1; kind < FAULT_KINDS; kind++) {
        if ((rows[kind].forms & forms) == 0 ||
            ((rows[kind].forms & NEEDS_WINDOW) != 0 && !view->windowed)) {
            continue;
        }
        const values as = values_of(rows[kind].a, view, element, got);
        const values bs = values_of(rows[kind].b, view, element, got);
        for (size_t i = 0; faults != NULL && i < as.count * bs.count; i++) {
            faults[count + i] = (fault){kind, as.each[i / bs.count], bs.each[i % bs.count]};
        }
        count += as.count * bs.count;
    }
    return count;
}

fault *faults_for(const layer_view *view, size_t element, int64_t got, size_t *count, arena *memory)
{
    fault *faults = arena_take(memory, list_faults(view, element, got, NULL), sizeof *faults);
    *count = list_faults(view, element, got, faults);
    return faults;
}

stage stage_of_fault(const layer_view *view, fault wrong)
{
    const bool multiplies = (view->form & MULTIPLYING) != 0;
    if (wrong.kind == FLIPS_INPUT_SIGN && !multiplies) {
        return STAGE_ADDRESSING;
    }
    if (wrong.kind == OPERAND_OVERFLOWS && !multiplies) {
        return wrong.b != 0 ? STAGE_CLAMP : STAGE_ZERO_POINT;
    }
    if (wrong.kind == PADS_WITH_0 && view->form == FORM_LARGEST) {
        return STAGE_ADDRESSING; // a pool has no padding to get wrong
    }
    return rows[wrong.kind].step;
}

static const char *value_in_words(const layer_view *view, value_set set, int32_t value,
                                  arena *memory)
{
    for (size_t i = 0; i < QX_COUNT_OF(choices); i++) {
        if (choices[i].set == set && choices[i].value == value && choices[i].words != NULL) {
            return choices[i].words;
        }
    }
    if (set != TAIL && set != DROPPED) {
        return arena_print(memory, "%d", (int)value);
    }
    if (value == 0) {
        return set == TAIL ? "the input" : view->terms == 1 ? "the sum's one term" : "every term";
    }
    return arena_print(memory, "the last %d of the %zu %s", (int)value, view->depth,
                       view->windowed ? "input channels"
                       : set == TAIL  ? "inputs of the sum"
                                      : "terms");
}

static const char *replaced(const char *text, const char *mark, const char *by, arena *memory)
{
    const char *at = strstr(text, mark);
    return at == NULL
               ? text
               : arena_print(memory, "%.*s%s%s", (int)(at - text), text, by, at + strlen(mark));
}

const char *fault_in_words(const layer_view *view, fault wrong, arena *memory)
{
    const char *text = rows[wrong.kind].words;
    text = replaced(text, "{a}", value_in_words(view, rows[wrong.kind].a, wrong.a, memory), memory);
    text = replaced(text, "{b}", value_in_words(view, rows[wrong.kind].b, wrong.b, memory), memory);
    return replaced(text, "{second}",
                    view->form == FORM_WEIGHTED ? "the filter" : "the second operand", memory);
}
