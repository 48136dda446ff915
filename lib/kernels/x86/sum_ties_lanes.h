// An i8 add or sub by a rough plane and exact thresholds; sum_ties.c says why it is exact.
#ifndef QX_X86_SUM_TIES_LANES_H
#define QX_X86_SUM_TIES_LANES_H

#include "lanes.h"
#include "sum_shortcut.h"

typedef int8_t qx_lanes_i8 __attribute__((vector_size(QX_LANE_BYTES)));

typedef struct tie_lanes {
    qx_lanes complement; // of the operand that is subtracted
    qx_lanes slopes[2], bias, top, code_factor, offset, cell_mask;
    qx_lanes term_offset, term_whole, term_fraction, term_factor, term_complement;
    qx_lanes whole, fraction, base, jump, zero_point, bits[2], min;
} tie_lanes;

QX_SPECIALIZED qx_lanes in_each_128_bits(const uint8_t bytes[16])
{
#if QX_LANE_BITS == 512
    return _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i_u *)bytes));
#else
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i_u *)bytes));
#endif
}

QX_SPECIALIZED tie_lanes tie_lanes_of(const qx_binary *how)
{
    const qx_sum_ties *ties = &qx_shortcut_of(how)->ties;
    const bool subtracts = how->combination == QX_DIFFERENCE;
    return (tie_lanes){
        .complement = qx_lanes_of_code(2, !subtracts      ? 0
                                          : ties->swapped ? 0xff
                                                          : ~0xff),
        .slopes = {qx_lanes_of_code(2, ties->slopes[0]), qx_lanes_of_code(2, ties->slopes[1])},
        .bias = qx_lanes_of_code(2, ties->bias),
        .top = qx_lanes_of_code(2, ties->top),
        .code_factor = qx_lanes_of_code(2, 0x10000 >> ties->bits),
        .offset = qx_lanes_of_code(2, ties->offset),
        .cell_mask = qx_lanes_of_code(2, (1 << ties->bits) - 1),
        .term_offset = qx_lanes_of_code(2, ties->term_offset),
        .term_whole = qx_lanes_of_code(2, ties->term_whole),
        .term_fraction = qx_lanes_of_code(2, ties->term_fraction),
        .term_factor = qx_lanes_of_code(2, ties->term_factor),
        .term_complement = qx_lanes_of_code(2, subtracts && !ties->swapped ? -1 : 0),
        .whole = qx_lanes_of_code(2, ties->threshold_whole),
        .fraction = qx_lanes_of_code(2, ties->threshold_fraction),
        .base = qx_lanes_of_code(2, ties->threshold_base),
        .jump = qx_lanes_of_code(1, ties->threshold_jump),
        .zero_point = qx_lanes_of_code(1, how->rule.offset),
        .bits = {in_each_128_bits(ties->threshold_bits[0]),
                 in_each_128_bits(ties->threshold_bits[1])},
        .min = qx_lanes_of_code(1, how->rule.min),
    };
}

// The low 16 bits of the term of each pair's high byte. Complementing before a shift that rounds up
// negates its result.
QX_SPECIALIZED qx_lanes gentle_term(bool twice, const tie_lanes *lanes, qx_lanes pairs)
{
    const qx_lanes d = QX_V(add_epi16)(QX_V(srai_epi16)(pairs, 8), lanes->term_offset);
    const qx_lanes high =
        twice ? QX_V(add_epi16)(QX_V(mulhrs_epi16)(QX_V(slli_epi16)(d, 4), lanes->term_fraction),
                                QX_V(srai_epi16)(d, 15))
              : QX_V(mulhi_epi16)(QX_V(slli_epi16)(d, 5), lanes->term_fraction);
    return QX_V(add_epi16)(QX_V(mullo_epi16)(d, lanes->term_whole),
                           QX_V(mulhrs_epi16)(high ^ lanes->term_complement, lanes->term_factor));
}

// What the line leaves of each code's threshold.
QX_SPECIALIZED qx_lanes_i8 threshold_rest(const tie_lanes *lanes, qx_lanes codes)
{
    const qx_lanes powers = QX_V(set1_epi32)(0x08040201);
    const qx_lanes rows = QX_V(shuffle_epi8)(lanes->bits[0], codes) |
                          QX_V(shuffle_epi8)(lanes->bits[1], codes ^ qx_lanes_of_code(1, INT8_MIN));
    const qx_lanes bit =
        QX_V(shuffle_epi8)(QX_V(unpacklo_epi32)(powers, QX_V(slli_epi32)(powers, 4)),
                           QX_V(srli_epi16)(codes, 4) & qx_lanes_of_code(1, 7));
    const qx_lanes_i8 above = (qx_lanes_i8)codes > (qx_lanes_i8)lanes->zero_point;
    return (above & (qx_lanes_i8)lanes->jump) - ((qx_lanes_i8)(rows & bit) == (qx_lanes_i8)bit);
}

QX_SPECIALIZED qx_lanes sum_with_ties(bool twice, const tie_lanes *lanes, qx_lanes steep,
                                      qx_lanes gentle)
{
    qx_lanes codes[2];
    qx_lanes cells[2];
    qx_lanes excess[2];
#pragma GCC unroll 2
    for (size_t half = 0; half < 2; half++) {
        const qx_lanes pairs =
            half == 0 ? QX_V(unpacklo_epi8)(steep, gentle) : QX_V(unpackhi_epi8)(steep, gentle);
        const qx_lanes point = pairs ^ lanes->complement;
        const qx_lanes low =
            QX_V(srai_epi16)(QX_V(maddubs_epi16)(lanes->slopes[0], point), QX_PLANE_DIGIT_BITS);
        const qx_lanes high =
            QX_V(add_epi16)(QX_V(maddubs_epi16)(lanes->slopes[1], point), lanes->bias);
        const qx_lanes height = QX_V(min_epi16)(QX_V(add_epi16)(high, low), lanes->top);
        cells[half] = height & lanes->cell_mask;
        codes[half] = QX_V(add_epi16)(QX_V(mulhi_epi16)(height, lanes->code_factor), lanes->offset);
        const qx_lanes line = QX_V(add_epi16)(QX_V(mullo_epi16)(codes[half], lanes->whole),
                                              QX_V(mulhrs_epi16)(codes[half], lanes->fraction));
        excess[half] =
            QX_V(sub_epi16)(QX_V(sub_epi16)(gentle_term(twice, lanes, pairs), lanes->base), line);
    }
    const qx_lanes rough = QX_V(packs_epi16)(codes[0], codes[1]);
    const qx_lanes_i8 near = (qx_lanes_i8)QX_V(packs_epi16)(cells[0], cells[1]) < QX_TIE_CELLS;
    const qx_lanes_i8 short_of =
        (qx_lanes_i8)QX_V(packs_epi16)(excess[0], excess[1]) < threshold_rest(lanes, rough);
    return QX_V(max_epi8)(QX_V(adds_epi8)(rough, (qx_lanes)(near & short_of)), lanes->min);
}

#endif
