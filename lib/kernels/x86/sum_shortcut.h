// The two shortcuts of an i8 add or sub. sum_plane.c and sum_ties.c find them and prove them exact.
#ifndef QX_X86_SUM_SHORTCUT_H
#define QX_X86_SUM_SHORTCUT_H

#include "kernels/elementwise.h"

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

typedef struct qx_sum_shortcut {
    qx_sum_plane plane;
    qx_sum_ties ties;
} qx_sum_shortcut;

// Of a sum or difference of i8.
static inline const qx_sum_shortcut *qx_shortcut_of(const qx_binary *how)
{
    return how->shortcut;
}

// Fills the plane if one gives this sum or difference, or else the ties if they can.
qx_fit_binary_kernel qx_x86_fit_shortcut;
void qx_x86_fit_ties(const qx_binary *how, qx_sum_ties *found);

// What a step of an operand adds to the output, in units of 2^-bits of a code.
int64_t qx_x86_sum_slope(const qx_binary *how, size_t operand, int32_t bits);

#endif
