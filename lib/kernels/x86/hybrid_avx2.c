// AVX2 kernels for the float steps of the hybrid fully_connected.
#include "vectors_avx2.h"

float qx_avx2_hybrid_peak(const float *values, size_t count)
{
    if (count < 8) {
        return qx_scalar_hybrid_peak(values, count);
    }
    const __m256 sign = _mm256_set1_ps(-0.0F);
    __m256 peaks = _mm256_setzero_ps();
    for (size_t i = 0; i < count; i += 8) {
        const __m256 some = _mm256_loadu_ps(values + (i + 8 <= count ? i : count - 8));
        peaks = _mm256_max_ps(_mm256_andnot_ps(sign, some), peaks); // the second, beside a NaN
    }
    float lanes[8];
    _mm256_storeu_ps(lanes, peaks);
    return qx_scalar_hybrid_peak(lanes, 8);
}

void qx_avx2_hybrid_finish(const qx_hybrid_channels *channels, float unit, void *row)
{
    const __m256 nan = _mm256_castsi256_ps(_mm256_set1_epi32((int32_t)QX_HYBRID_NAN_BITS));
    const __m256 min = _mm256_set1_ps(channels->min);
    const __m256 max = _mm256_set1_ps(channels->max);
    qx_hybrid_channels rest = *channels;
    char *next = row;
    for (; rest.count >= 8; rest.count -= 8, rest.scales += 8, rest.biases += 8, next += 32) {
        const __m256 scales = _mm256_mul_ps(_mm256_set1_ps(unit), _mm256_loadu_ps(rest.scales));
        __m256 products = _mm256_mul_ps(_mm256_cvtepi32_ps(qx_load_256(next)), scales);
        __asm__("" : "+x"(products)); // so that no compiler fuses it with the addition
        const __m256 values = _mm256_add_ps(_mm256_loadu_ps(rest.biases), products);
        // With the value second, -0 stays -0 beside a bound of +0.
        const __m256 limited = _mm256_min_ps(max, _mm256_max_ps(min, values));
        const __m256 is_nan = _mm256_cmp_ps(values, values, _CMP_UNORD_Q);
        qx_store_256(next, _mm256_castps_si256(_mm256_blendv_ps(limited, nan, is_nan)), false);
    }
    qx_scalar_hybrid_finish(&rest, unit, next);
}
