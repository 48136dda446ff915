// The thresholds and constants that the AVX2 and AVX-512 kernels share.
#ifndef QX_X86_TUNING_H
#define QX_X86_TUNING_H

#include <stdbool.h>
#include <stddef.h>

// When a kernel reads and writes this much, its output won't stay in the cache, and non-temporal
// stores save reading it first. In the cache they are several times slower. A Zen 3 with 32 MiB of
// shared cache broke even at about this size.
#define QX_STREAMING_BYTES ((size_t)14 << 20)

#define QX_PREFETCH_BYTES 2048

// How many places in a large input to read in turn.
#define QX_STREAMS 4

// Within these scales, no step of a division by two-term reciprocal underflows or overflows for a
// value whose code depends on it.
#define QX_RECIPROCAL_REACH 0x1p60F

static inline bool qx_scale_suits_reciprocal(float scale)
{
    return scale >= 1 / QX_RECIPROCAL_REACH && scale <= QX_RECIPROCAL_REACH;
}

#endif
