// The inner loops of the weighted layers. Sums are modulo 2^32; codes and weights may have any
// alignment, and no byte beyond them is read.
//
// - qx_m_dot_rows: sums[c] = biases[c] + codes . (row c of weights), for 4, 8, ... rows of a depth
//   above 0. Where QX_M_DOT_ADDS_OFFSET, each code has the offset added first.
// - qx_m_sum_taps: sums[c] = biases[c] + the sum of (code + offset) * weight at channel + c, over
//   count > 0 taps, for QX_M_TAP_CHANNELS channels.
// - qx_m_copy: memcpy, which a microcontroller's C library often does byte by byte.
#ifndef QX_CORTEX_M_SUMS_H
#define QX_CORTEX_M_SUMS_H

#ifdef QX_HAVE_MVE
#include "sums_mve.h"
#else
#include "sums_dsp.h"
#endif

#endif
