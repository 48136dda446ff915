// Asks cpuid and xgetbv. Built without vector flags, as it runs before anything is known.
#include "cpu.h"

#include <cpuid.h>
#include <stdint.h>

#define SAVES_YMM 0x06U
#define SAVES_ZMM 0xe6U

static bool has_all_bits(uint32_t word, uint32_t bits)
{
    return (word & bits) == bits;
}

static bool x86_runs(uint32_t saved_state, uint32_t leaf7_ebx, uint32_t leaf7_ecx)
{
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) ||
        !has_all_bits(ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) {
        return false;
    }
    __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return has_all_bits(eax, saved_state) && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
           has_all_bits(ebx, leaf7_ebx) && has_all_bits(ecx, leaf7_ecx);
}

bool qx_x86_runs_avx2(void)
{
    return x86_runs(SAVES_YMM, bit_AVX2, 0);
}

bool qx_x86_runs_avx512(void)
{
    return x86_runs(SAVES_ZMM, bit_AVX2 | bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL,
                    bit_AVX512VBMI | bit_AVX512VNNI);
}
