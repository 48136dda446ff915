// sums.h's loops with the DSP extension. sxtb16 widens bytes 0 and 2 of a word, or, rotated, 1 and
// 3.
#ifndef QX_CORTEX_M_SUMS_DSP_H
#define QX_CORTEX_M_SUMS_DSP_H

#include "weighted.h"

#define QX_M_DOT_ADDS_OFFSET true
#define QX_M_TAP_CHANNELS 4

static inline uint32_t qx_m_in_both_halves(int32_t value)
{
    return (uint16_t)value * UINT32_C(0x10001);
}

#define QX_M_DOT_WORD(sum, address)                                                                \
    "ldr %[w], " address "\n"                                                                      \
    "sxtb16 %[t], %[w]\n"                                                                          \
    "sxtb16 %[w], %[w], ror #8\n"                                                                  \
    "smlad %[" sum "], %[t], %[even], %[" sum "]\n"                                                \
    "smlad %[" sum "], %[w], %[odd], %[" sum "]\n"

static inline void qx_m_dot_four(const int8_t *codes, const int8_t *weights, size_t depth,
                                 int32_t offset, const int32_t *biases, int32_t *sums)
{
    uint32_t a = (uint32_t)biases[0];
    uint32_t b = (uint32_t)biases[1];
    uint32_t c = (uint32_t)biases[2];
    uint32_t d = (uint32_t)biases[3];
    const int8_t *fourth = weights + 3 * depth;
    size_t left = depth;
#ifdef __OPTIMIZE__ // otherwise 12 registers are too many
    if (depth >= 4) {
        // Reloaded in each step, as GCC finds no 13th register at -O3 or beside a frame pointer.
        const uint64_t offsets_and_end =
            qx_m_in_both_halves(offset) | (uint64_t)(uintptr_t)(codes + depth / 4 * 4) << 32;
        uint32_t even;
        uint32_t odd;
        uint32_t w;
        uint32_t t;
        // clang-format off
        __asm__("ldrd %[w], %[t], %[both]\n"
                "1: ldr %[odd], [%[codes]], #4\n"
                "sxtab16 %[even], %[w], %[odd]\n"
                "sxtab16 %[odd], %[w], %[odd], ror #8\n"
                QX_M_DOT_WORD("d", "[%[fourth]], #4")
                QX_M_DOT_WORD("c", "[%[weights], %[depth], lsl #1]")
                QX_M_DOT_WORD("b", "[%[weights], %[depth]]")
                QX_M_DOT_WORD("a", "[%[weights]], #4")
                "ldrd %[w], %[t], %[both]\n"
                "cmp %[codes], %[t]\n"
                "bne 1b"
                : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [codes] "+&r"(codes),
                  [weights] "+&r"(weights), [fourth] "+&r"(fourth), [even] "=&r"(even),
                  [odd] "=&r"(odd), [w] "=&r"(w), [t] "=&r"(t)
                : [depth] "r"(depth), [both] "m"(offsets_and_end)
                : "cc", "memory");
        // clang-format on
    }
    left %= 4;
#endif
    for (; left != 0; left--, weights++) {
        const int32_t code = *codes++ + offset;
        a += (uint32_t)(code * weights[0]);
        b += (uint32_t)(code * weights[depth]);
        c += (uint32_t)(code * weights[2 * depth]);
        d += (uint32_t)(code * *fourth++);
    }
    sums[0] = (int32_t)a;
    sums[1] = (int32_t)b;
    sums[2] = (int32_t)c;
    sums[3] = (int32_t)d;
}

static inline void qx_m_dot_rows(const int8_t *codes, const int8_t *weights, size_t depth,
                                 int32_t offset, const int32_t *biases, int32_t *sums, size_t rows)
{
    for (const int32_t *end = sums + rows; sums != end; sums += 4, biases += 4) {
        qx_m_dot_four(codes, weights, depth, offset, biases, sums);
        weights += 4 * depth;
    }
}

static inline void qx_m_sum_taps(const qx_m_tap *taps, size_t count, size_t channel, int32_t offset,
                                 const int32_t *biases, int32_t *sums)
{
    int32_t a = biases[0];
    int32_t b = biases[1];
    int32_t c = biases[2];
    int32_t d = biases[3];
    uint32_t x;
    uint32_t w;
    uint32_t s;
    uint32_t t;
    __asm__("1: ldrd %[x], %[w], [%[taps]], #8\n"
            "ldr %[x], [%[x], %[channel]]\n"
            "ldr %[w], [%[w], %[channel]]\n"
            "sxtab16 %[s], %[offsets], %[x]\n"
            "sxtb16 %[t], %[w]\n"
            "smlabb %[a], %[s], %[t], %[a]\n"
            "smlatt %[c], %[s], %[t], %[c]\n"
            "sxtab16 %[s], %[offsets], %[x], ror #8\n"
            "sxtb16 %[t], %[w], ror #8\n"
            "smlabb %[b], %[s], %[t], %[b]\n"
            "smlatt %[d], %[s], %[t], %[d]\n"
            "cmp %[taps], %[end]\n"
            "bne 1b"
            : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [taps] "+&r"(taps),
              [x] "=&r"(x), [w] "=&r"(w), [s] "=&r"(s), [t] "=&r"(t)
            : [end] "r"(taps + count), [channel] "r"(channel),
              [offsets] "r"(qx_m_in_both_halves(offset))
            : "cc", "memory");
    sums[0] = a;
    sums[1] = b;
    sums[2] = c;
    sums[3] = d;
}

static inline void qx_m_copy(int8_t *to, const int8_t *from, size_t count)
{
    for (; count >= 4; count -= 4, to += 4, from += 4) {
        QX_COPY_FIXED(to, from, 4);
    }
    for (size_t i = 0; i < count % 4; i++) {
        to[i] = from[i];
    }
}

#endif
