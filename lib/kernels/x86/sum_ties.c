// Prepares an i8 add or sub that no plane gives, as with round decimal scales, whose many ties go
// either way on the rounding of the operands.
//
// The code steps up where the sum of the two terms reaches a threshold. A rough plane finds the
// code, or else the one threshold that the sum is within 2^15 of, so that 16 bits of each compare
// exactly. The operand with the larger scale adds a multiple of 2^19, which leaves the other's
// term.
#include <string.h>

#include "avx2.h"

#define TIE_EXTRA_BITS 16 // of the slopes here, below those that the kernel gets
#define TIE_CELL_BITS (QX_PLANE_DIGIT_BITS + TIE_EXTRA_BITS)
#define TIE_LEAST_SLOPE 6400 // makes three cells under 31500 steps of the sum

static bool is_halving(qx_pair pair)
{
    return pair.multiplier == 1 << 30 && pair.shift == 0;
}

// The term is d * multiplier / 2^(11 - shift), of which the whole part needs no rounding.
static bool split_gentle_term(const qx_binary *how, size_t operand, qx_sum_ties *ties)
{
    const qx_pair pair = how->pairs[operand];
    if (!is_halving(pair) && (pair.shift >= 0 || pair.shift < -5)) {
        return false;
    }
    const int32_t bits = 11 - pair.shift;
    const int32_t whole = (int32_t)(((int64_t)pair.multiplier + (1 << (bits - 1))) >> bits);
    const bool negated = how->combination == QX_DIFFERENCE && operand == 1;
    ties->term_offset = (int16_t)how->offsets[operand];
    ties->term_whole = (int16_t)(negated ? -whole : whole);
    ties->term_fraction = (int16_t)(pair.multiplier - ((int64_t)whole << bits));
    ties->term_factor = (int16_t)(pair.shift == 0 ? 0 : 1 << (15 + pair.shift));
    return true;
}

// Heights are in cells of 2^-bits of a code. The slopes' rounding moves one by up to `error`, with
// the reference's own roundings, and the kernel drops under a cell more. The bias makes up for
// both, so a height is never a whole cell too low, and it must be at most QX_TIE_CELLS too high.
static bool fit_rough_plane(const qx_binary *how, size_t gentle, int32_t bits, qx_sum_ties *ties)
{
    const int64_t cell = INT64_C(1) << TIE_CELL_BITS;
    int64_t bias = cell << (bits - 1);
    int64_t error = cell / 256;
    int64_t slopes[2];
    for (size_t i = 0; i < 2; i++) {
        const size_t operand = i == 0 ? 1 - gentle : gentle;
        const bool negated = how->combination == QX_DIFFERENCE && operand == 1;
        const int64_t slope = qx_x86_sum_slope(how, operand, bits + TIE_CELL_BITS);
        slopes[i] = (slope + (1 << (TIE_EXTRA_BITS - 1))) >> TIE_EXTRA_BITS;
        const int64_t excess = (slopes[i] << TIE_EXTRA_BITS) - slope;
        error += 128 * (excess < 0 ? -excess : excess);
        bias += slope * (negated ? 1 - how->offsets[1] : how->offsets[operand]);
    }
    const int64_t cells = (bias + error + cell - 1) >> TIE_CELL_BITS;
    const int32_t offset = (int32_t)(cells >> bits) + how->rule.offset;
    const int64_t top = (how->rule.max + 1 - offset) * (INT64_C(1) << bits) - 1;
    for (size_t d = 0; d < 2; d++) {
        const size_t low = d * QX_PLANE_DIGIT_BITS;
        ties->slopes[d] = (int16_t)((slopes[0] >> low & 127) | (slopes[1] >> low & 127) << 8);
    }
    ties->bits = (int16_t)bits;
    ties->bias = (int16_t)(cells & ((1 << bits) - 1));
    ties->offset = (int16_t)offset;
    ties->top = (int16_t)(top < INT16_MAX ? top : INT16_MAX);
    return slopes[0] >= TIE_LEAST_SLOPE && (slopes[0] | slopes[1]) < 1 << 14 &&
           slopes[0] + slopes[1] + (1 << bits) <= INT16_MAX && top >= INT16_MIN &&
           cells * cell - bias + error <= QX_TIE_CELLS * cell;
}

// The least sum that rescales to `steps` or more. For a shift in -23..-1.
static int64_t least_sum_for(const qx_code_rule *rule, int32_t steps)
{
    const int64_t half = rule->rescaling == QX_ROUND_TWICE ? INT64_C(1) << 30 : 0;
    const int64_t product =
        (2 * steps - 1) * (INT64_C(1) << (30 - rule->pair.shift)) + (steps > 0 ? -half : half);
    return product / rule->pair.multiplier + (product % rule->pair.multiplier > 0);
}

// A threshold is a line in the code, plus a constant for each sign, plus a bit from a table.
static bool fit_thresholds(const qx_code_rule *rule, int32_t tilt, qx_sum_ties *ties)
{
    const int64_t one = INT64_C(1) << (31 - rule->pair.shift);
    const int64_t whole = one / rule->pair.multiplier;
    const int64_t fraction = (one % rule->pair.multiplier << 15) / rule->pair.multiplier + tilt;
    int32_t bases[2] = {INT32_MAX, INT32_MAX};
    int32_t rests[256];
    for (int32_t code = INT8_MIN; code <= INT8_MAX; code++) {
        const bool above = code > rule->offset;
        const int32_t rest = (int32_t)(least_sum_for(rule, code - rule->offset) - code * whole -
                                       ((code * fraction + (1 << 14)) >> 15));
        rests[(uint8_t)code] = rest;
        bases[above] = rest < bases[above] ? rest : bases[above];
    }
    memset(ties->threshold_bits, 0, sizeof ties->threshold_bits);
    int32_t seen = 0;
    for (int32_t code = INT8_MIN; code <= INT8_MAX; code++) {
        const uint8_t byte = (uint8_t)code;
        const int32_t bit = rests[byte] - bases[code > rule->offset];
        ties->threshold_bits[byte >> 7][byte & 15] |= (uint8_t)((bit & 1) << (byte >> 4 & 7));
        seen |= bit;
    }
    ties->threshold_whole = (int16_t)whole;
    ties->threshold_fraction = (int16_t)fraction;
    ties->threshold_base = (int16_t)bases[0];
    ties->threshold_jump = (int8_t)(rule->offset < INT8_MAX ? bases[1] - bases[0] : 0);
    return seen <= 1 && fraction <= INT16_MAX;
}

void qx_x86_fit_ties(const qx_binary *how, qx_sum_ties *found)
{
    const size_t gentle = is_halving(how->pairs[0]) ? 1 : 0;
    const qx_code_rule *rule = &how->rule;
    qx_sum_ties ties = {.usable = true, .swapped = gentle == 0};
    if (!is_halving(how->pairs[1 - gentle]) || rule->pair.multiplier < 1 << 30 ||
        rule->pair.shift < -23 || rule->pair.shift > -14 ||
        !split_gentle_term(how, gentle, &ties)) {
        return;
    }
    // The steeper slope is then in 2^13..2^14.
    const int32_t bits = -12 - rule->pair.shift;
    if ((fit_rough_plane(how, gentle, bits, &ties) ||
         (bits > 2 && fit_rough_plane(how, gentle, bits - 1, &ties))) &&
        (fit_thresholds(rule, 0, &ties) || fit_thresholds(rule, 1, &ties))) {
        *found = ties;
    }
}
