// sums.h's loops with MVE. GCC 12 makes no tail-predicated loop (wlstp, letp) of intrinsics; in
// one, the lanes beyond the count are neither loaded, stored nor summed.
#ifndef QX_CORTEX_M_SUMS_MVE_H
#define QX_CORTEX_M_SUMS_MVE_H

#include "weighted.h"

#define QX_M_DOT_ADDS_OFFSET false
#define QX_M_TAP_CHANNELS 8

// NOLINTBEGIN(readability-non-const-parameter): the assembly writes through the pointers

// vmladava sums in even registers only. The inner loop moves each pointer on by `walked`.
static inline void qx_m_dot_rows(const int8_t *codes, const int8_t *weights, size_t depth,
                                 int32_t offset, const int32_t *biases, int32_t *sums, size_t rows)
{
    (void)offset;
    const size_t walked = (depth + 15) / 16 * 16;
    const int32_t *const end = sums + rows;
    const int8_t *second;
    const int8_t *third;
    const int8_t *fourth;
    __asm__ volatile(
        "1: ldm %[biases]!, {r4, r6, r8, r10}\n"
        "add %[second], %[first], %[depth]\n"
        "add %[third], %[second], %[depth]\n"
        "add %[fourth], %[third], %[depth]\n"
        "dlstp.8 lr, %[depth]\n"
        "2: vldrb.8 q0, [%[codes]], #16\n"
        "vldrb.8 q1, [%[first]], #16\n"
        "vmladava.s8 r4, q0, q1\n"
        "vldrb.8 q1, [%[second]], #16\n"
        "vmladava.s8 r6, q0, q1\n"
        "vldrb.8 q1, [%[third]], #16\n"
        "vmladava.s8 r8, q0, q1\n"
        "vldrb.8 q1, [%[fourth]], #16\n"
        "vmladava.s8 r10, q0, q1\n"
        "letp lr, 2b\n"
        "stm %[sums]!, {r4, r6, r8, r10}\n"
        "ldr r4, %[walked]\n"
        "ldr r6, %[end]\n"
        "sub %[codes], r4\n"
        "sub %[first], %[fourth], r4\n"
        "add %[first], %[depth]\n"
        "cmp %[sums], r6\n"
        "bne 1b"
        : [codes] "+&r"(codes), [first] "+&r"(weights), [biases] "+&r"(biases), [sums] "+&r"(sums),
          [second] "=&r"(second), [third] "=&r"(third), [fourth] "=&r"(fourth)
        : [depth] "r"(depth), [walked] "m"(walked), [end] "m"(end)
        : "r4", "r6", "r8", "r10", "lr", "q0", "q1", "cc", "memory");
}

// q2 has the sums of the even channels and q3 those of the odd ones. A widening load takes its
// address from a low register only.
static inline void qx_m_sum_taps(const qx_m_tap *taps, size_t count, size_t channel, int32_t offset,
                                 const int32_t *biases, int32_t *sums)
{
    __asm__ volatile("vld20.32 {q2, q3}, [%[biases]]\n"
                     "vld21.32 {q2, q3}, [%[biases]]\n"
                     "dls lr, %[count]\n"
                     "1: ldrd r8, r10, [%[taps]], #8\n"
                     "add r4, r8, %[channel]\n"
                     "vldrb.s16 q0, [r4]\n"
                     "add r4, r10, %[channel]\n"
                     "vadd.i16 q0, q0, %[offset]\n"
                     "vldrb.s16 q1, [r4]\n"
                     "vmullb.s16 q4, q0, q1\n"
                     "vadd.i32 q2, q2, q4\n"
                     "vmullt.s16 q4, q0, q1\n"
                     "vadd.i32 q3, q3, q4\n"
                     "le lr, 1b\n"
                     "vst20.32 {q2, q3}, [%[sums]]\n"
                     "vst21.32 {q2, q3}, [%[sums]]"
                     : [taps] "+&r"(taps)
                     : [count] "r"(count), [channel] "r"(channel), [offset] "r"(offset),
                       [biases] "r"(biases), [sums] "r"(sums)
                     : "r4", "r8", "r10", "q0", "q1", "q2", "q3", "q4", "lr", "memory");
}

static inline void qx_m_copy(int8_t *to, const int8_t *from, size_t count)
{
    __asm__ volatile("wlstp.8 lr, %[count], 2f\n"
                     "1: vldrb.8 q0, [%[from]], #16\n"
                     "vstrb.8 q0, [%[to]], #16\n"
                     "letp lr, 1b\n"
                     "2:"
                     : [to] "+&r"(to), [from] "+&r"(from)
                     : [count] "r"(count)
                     : "q0", "lr", "memory");
}
// NOLINTEND(readability-non-const-parameter)

#endif
