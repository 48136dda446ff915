// The kernels of the layers that have no weights. Codes are i8 or i16: `width` is 1 or 2 bytes.
#ifndef QX_LAYERS_NEIGHBOURS_H
#define QX_LAYERS_NEIGHBOURS_H

#include <qexact/call.h>

#include "../fixed_point.h"
#include "walk.h"

// The bytes that a thread must have to work on for waking it to pay.
#define QX_NEIGHBOUR_PART_BYTES ((size_t)1 << 16)

static inline int32_t qx_code_at(size_t width, const void *codes, size_t index)
{
    return width == 1 ? ((const int8_t *)codes)[index] : ((const int16_t *)codes)[index];
}

static inline void qx_set_code(size_t width, void *codes, size_t index, int32_t code)
{
    if (width == 1) {
        ((int8_t *)codes)[index] = (int8_t)code;
    } else {
        ((int16_t *)codes)[index] = (int16_t)code;
    }
}

// From an accumulator to a code: rescale, add the offset, clamp.
typedef struct qx_code_rule {
    qx_profile profile;
    qx_pair pair;
    int32_t offset;
    int32_t min;
    int32_t max;
} qx_code_rule;

static inline qx_code_rule qx_code_rule_of(const qx_call *call)
{
    const qx_params *params = call->params;
    return (qx_code_rule){call->profile,
                          {params->output_multiplier, params->output_shift},
                          params->output_offset,
                          params->activation_min,
                          params->activation_max};
}

static inline int32_t qx_apply_code_rule(const qx_code_rule *rule, int32_t accumulator)
{
    return rule->offset + qx_clamp_i32(qx_rescale_in(rule->profile, accumulator, rule->pair),
                                       rule->min - rule->offset, rule->max - rule->offset);
}

#define QX_PLANE_DIGITS 4
#define QX_PLANE_DIGIT_BITS 7

// An i8 add or sub as clamp(((a * x + b * y + c) >> (21 + shift)) + offset), where x and y are the
// operands' codes, y complemented for sub. a, b and c are in base 128, lowest digit first.
typedef struct qx_sum_plane {
    bool usable;                     // it was proved on all 65,536 pairs
    int16_t slopes[QX_PLANE_DIGITS]; // a's digit in the low byte, b's in the high one
    int16_t biases[QX_PLANE_DIGITS];
    int16_t shift;
    int16_t offset;
} qx_sum_plane;

// A rough height that is fewer cells than this above a code's start may belong to the code below.
#define QX_TIE_CELLS 3

// An i8 add or sub as a rough plane in two digits, and the low 16 bits of the gentler operand's
// term and of the least sum that gives each code.
typedef struct qx_sum_ties {
    bool usable;
    bool swapped;      // the gentler operand is the first
    int16_t slopes[2]; // the steeper operand's digit in the low byte
    int16_t bits;      // a code has 2^bits cells
    int16_t bias;
    int16_t top; // the last cell of the largest code
    int16_t offset;
    int16_t term_offset;
    int16_t term_whole;
    int16_t term_fraction;
    int16_t term_factor; // 2^(15 + shift)
    int16_t threshold_whole;
    int16_t threshold_fraction;
    int16_t threshold_base;
    int8_t threshold_jump;         // for codes above the zero point
    uint8_t threshold_bits[2][16]; // by bit 7, bits 0..3, then bits 4..6 of the code
} qx_sum_ties;

typedef struct qx_binary {
    qx_op op;
    size_t width;
    int32_t offsets[2];
    qx_pair pairs[2]; // of add and sub
    qx_code_rule rule;
    bool brief; // too few codes to win back the proof of a plane
    qx_sum_plane plane;
    qx_sum_ties ties;
} qx_binary;

// What one operand's code brings to an add or sub.
static inline int32_t qx_binary_term(const qx_binary *how, size_t operand, int32_t code)
{
    const int32_t raised = (code + how->offsets[operand]) * (how->width == 1 ? 1 << 20 : 1 << 15);
    const qx_pair pair = how->pairs[operand];
    // The operand with the larger scale is halved, which rounds nothing.
    const int32_t term = pair.multiplier == 1 << 30 && pair.shift == 0
                             ? raised >> 1
                             : qx_rescale_in(how->rule.profile, raised, pair);
    return operand == 1 && how->op == QX_OP_SUB ? -term : term;
}

typedef void qx_binary_kernel(const qx_binary *how, const void *first, const void *second,
                              size_t count, void *output);

// Sets how->plane, if a plane gives this i8 add or sub, or else how->ties if that can.
typedef void qx_fit_plane_kernel(qx_binary *how);

// `count` windows of rows * columns taps, each tap being `channels` codes side by side.
typedef struct qx_patches {
    const char *first;
    const char *end; // of the tensor: anything between may be read
    size_t width;
    size_t channels;
    size_t columns;
    size_t column_bytes; // from one to the next, as in the two below
    size_t rows;
    size_t row_bytes;
    size_t count;
    size_t patch_bytes;
} qx_patches;

// Gives count * channels codes: the rule applied to bias + the sum of the taps, modulo 2^32.
typedef void qx_sum_patches_kernel(const qx_patches *patches, uint32_t bias,
                                   const qx_code_rule *rule, void *output);

// The same for the largest tap, which the rule only clamps.
typedef void qx_max_patches_kernel(const qx_patches *patches, const qx_code_rule *rule,
                                   void *output);

// The exact sum of one channel of one patch, whose first tap is at `corner`.
int64_t qx_sum_of_taps(const qx_patches *patches, const char *corner);

// output[i] = table[input[i]]
typedef void qx_look_up_kernel(const uint8_t table[256], const void *input, size_t count,
                               void *output);

// Element (row, column) of the input becomes element (column, row) of the output.
typedef struct qx_flip {
    size_t element_bytes;
    size_t rows;
    size_t columns;
    size_t input_row_bytes;
    size_t output_row_bytes;
} qx_flip;

typedef void qx_flip_kernel(const qx_flip *flip, const char *input, char *output);

qx_binary_kernel qx_scalar_binary;
qx_sum_patches_kernel qx_scalar_sum_patches;
qx_max_patches_kernel qx_scalar_max_patches;
qx_look_up_kernel qx_scalar_look_up;
qx_flip_kernel qx_scalar_flip;

#endif
