// What this x86 processor and its operating system can run.
#ifndef QX_X86_CPU_H
#define QX_X86_CPU_H

#include <stdbool.h>

// AVX2, FMA and F16C.
bool qx_x86_runs_avx2(void);

// Those, and AVX-512 F, DQ, BW, VL, VBMI and VNNI: Ice Lake, Zen 4 and later.
bool qx_x86_runs_avx512(void);

#endif
