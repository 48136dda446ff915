// Whether the calling thread computes floats as the arithmetic assumes.
#ifndef QX_KERNELS_FLOAT_MODE_H
#define QX_KERNELS_FLOAT_MODE_H

#include <float.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) ||           \
    defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "qexact needs IEEE arithmetic: build it without -ffast-math, its parts, or -Ofast"
#endif
_Static_assert(DBL_MANT_DIG == 53 && sizeof 1.0 == sizeof(double),
               "qexact needs 64-bit doubles: build it without -fsingle-precision-constant");
// 16 and 32 concern only the types that are narrower than float.
#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16 && FLT_EVAL_METHOD != 32
#error "qexact needs floats evaluated as floats: use SSE2 on x86, -fexcess-precision=fast on s390x"
#endif

// No macro shows Clang's -ffp-contract=fast or -funsafe-math-optimizations, so try what they would
// do: fuse a product with a later sum, and cancel a sum against a difference.
static inline bool qx_compiler_keeps_roundings(void)
{
#ifdef __clang__
    const volatile float stored = 1 + 0x1p-12F;
    const float x = stored;
    const float square = x * x; // a tie, which loses 2^-24
    const float absorbed = x + 0x1p26F;
    const volatile float lost = square - (1 + 0x1p-11F);
    const volatile float left = absorbed - 0x1p26F;
    return lost == 0 && left == 0;
#else
    return true;
#endif
}

// Rounding is to nearest, and subnormals are neither flushed nor read as zero.
static inline bool qx_float_mode_is_standard(void)
{
#if defined(__GNUC__) && defined(__SSE2__)
    // Subnormal operands cost a microcode assist on Intel, so ask the control register.
    const uint32_t flush_rounding_and_denormals_are_zero = 0xe040;
    return (__builtin_ia32_stmxcsr() & flush_rounding_and_denormals_are_zero) == 0 &&
           qx_compiler_keeps_roundings();
#else
    const volatile float one = 1;
    const volatile float smallest = FLT_MIN;
    const volatile float subnormal = smallest * 0.5F;
    return one + 0x1p-25F == 1 && one + 0x3p-25F > 1 && subnormal * 2 == FLT_MIN &&
           qx_compiler_keeps_roundings();
#endif
}

#endif
