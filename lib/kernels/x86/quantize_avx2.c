// Quantizes in AVX2, one step of the definition after another: any method, type and value.
#include "vectors_avx2.h"

typedef struct stepwise_avx2 {
    qx_quantizer how;
    const float *values;
    const float *factors; // one, or one for each value
    const int32_t *zero_points;
} stepwise_avx2;

// Rounding is either of two instructions, after a `nudge` that is the method's.
// To nearest even, after an OR: setting the lowest bit moves an exact tie away from zero, and below
// 2^22 moves nothing else across one, since the float just under a tie has that bit already.
// Toward zero, after adding copysign(h, t): h = 1/2 is pod's rule. With the float just under 1/2,
// the sum reaches the next integer exactly when the fraction is at least 1/2, at any magnitude.
static bool stepwise_truncates(qx_type type, qx_rounding rounding)
{
    return rounding == QX_ROUND_ADD_HALF || (rounding == QX_ROUND_AWAY && type == QX_I32);
}

QX_SPECIALIZED __m256 nudge_of_rounding(bool truncates, qx_rounding rounding)
{
    if (truncates) {
        return _mm256_set1_ps(rounding == QX_ROUND_AWAY ? 0x1.fffffep-2F : 0.5F);
    }
    return _mm256_castsi256_ps(_mm256_set1_epi32(rounding == QX_ROUND_AWAY));
}

// A result beyond 32 bits comes out as INT32_MIN.
QX_SPECIALIZED __m256i round_8_quotients(bool truncates, __m256 nudge, __m256 quotients)
{
    if (!truncates) {
        return _mm256_cvtps_epi32(_mm256_or_ps(quotients, nudge));
    }
    const __m256 signs = _mm256_and_ps(quotients, _mm256_set1_ps(-0.0F));
    return _mm256_cvttps_epi32(_mm256_add_ps(quotients, _mm256_or_ps(signs, nudge)));
}

// Codes that lack only the clamp.
QX_SPECIALIZED __m256i offset_8_quotients(qx_type type, bool truncates, __m256 nudge,
                                          __m256 quotients, __m256i zero_points)
{
    const __m256 numbers =
        _mm256_and_ps(quotients, _mm256_cmp_ps(quotients, quotients, _CMP_ORD_Q));
    if (type == QX_I32) {
        const __m256 too_high = _mm256_cmp_ps(numbers, _mm256_set1_ps(0x1p31F), _CMP_GE_OQ);
        return _mm256_xor_si256(round_8_quotients(truncates, nudge, numbers),
                                _mm256_castps_si256(too_high));
    }
    // As unsigned integers, negative floats are above all others and grow with their magnitude;
    // as signed ones, positive floats do. So two minima limit both ends, on any vector port.
    const __m256i limited =
        _mm256_min_epi32(_mm256_min_epu32(_mm256_castps_si256(numbers),
                                          _mm256_castps_si256(_mm256_set1_ps(-0x1p17F))),
                         _mm256_castps_si256(_mm256_set1_ps(0x1p17F)));
    return _mm256_add_epi32(round_8_quotients(truncates, nudge, _mm256_castsi256_ps(limited)),
                            zero_points);
}

QX_SPECIALIZED void take_32_quotients(bool divides, const float *values, const float *lane_factors,
                                      __m256 factor, bool lanes, __m256 *quotients)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        const __m256 x = _mm256_loadu_ps(values + 8 * i);
        const __m256 factors = lanes ? _mm256_loadu_ps(lane_factors + 8 * i) : factor;
        quotients[i] = divides ? _mm256_div_ps(x, factors) : _mm256_mul_ps(x, factors);
    }
}

// For at least 32 values. The last block overlaps the one before it.
QX_SPECIALIZED void quantize_blocks_avx2(qx_type type, bool lanes, bool truncates,
                                         stepwise_avx2 job, size_t count, void *codes)
{
    const __m256 nudge = nudge_of_rounding(truncates, job.how.rounding);
    const __m256i lowest = qx_lowest_codes(type, job.how.narrow);
    const __m256 factor = _mm256_set1_ps(job.factors[0]);
    const __m256i zero_point = _mm256_set1_epi32(job.zero_points[0]);
    for (size_t next = 0; next < count; next += 32) {
        const size_t first = next < count - 32 ? next : count - 32;
        qx_prefetch_ahead(job.values + first);
        qx_prefetch_ahead(job.values + first + 16);
        const float *factors = job.factors + (lanes ? first : 0);
        __m256 quotients[4];
        // One branch for the block, not one for each vector.
        if (job.how.divides) {
            take_32_quotients(true, job.values + first, factors, factor, lanes, quotients);
        } else {
            take_32_quotients(false, job.values + first, factors, factor, lanes, quotients);
        }
        __m256i wide[4];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            const __m256i zero_points =
                lanes ? qx_load_256(job.zero_points + first + 8 * i) : zero_point;
            wide[i] = offset_8_quotients(type, truncates, nudge, quotients[i], zero_points);
        }
        qx_store_32_codes(type, codes, first, wide, lowest);
    }
}

QX_SPECIALIZED void quantize_by_rounding_avx2(qx_type type, bool lanes, stepwise_avx2 job,
                                              size_t count, void *codes)
{
    if (stepwise_truncates(type, job.how.rounding)) {
        quantize_blocks_avx2(type, lanes, true, job, count, codes);
    } else {
        quantize_blocks_avx2(type, lanes, false, job, count, codes);
    }
}

// False if the scalar kernel has to do it: AVX2 has no conversion to 64-bit integers.
QX_SPECIALIZED bool quantize_by_type_avx2(bool lanes, stepwise_avx2 job, size_t count, void *codes)
{
    if (count < 32) {
        return false;
    }
    switch (job.how.type) {
    case QX_I4:
        quantize_by_rounding_avx2(QX_I4, lanes, job, count, codes);
        return true;
    case QX_I8:
        quantize_by_rounding_avx2(QX_I8, lanes, job, count, codes);
        return true;
    case QX_U8:
        quantize_by_rounding_avx2(QX_U8, lanes, job, count, codes);
        return true;
    case QX_I16:
        quantize_by_rounding_avx2(QX_I16, lanes, job, count, codes);
        return true;
    case QX_I32:
        quantize_by_rounding_avx2(QX_I32, lanes, job, count, codes);
        return true;
    default:
        return false;
    }
}

// With a constant type, each copy is one move.
QX_SPECIALIZED void scatter_eights(qx_type type, const char *block, size_t count, char *codes)
{
    for (size_t i = 0; i < 32; i += 8) {
        memcpy(codes + qx_bytes_of(type, i < count - 8 ? i : count - 8),
               block + qx_bytes_of(type, i), qx_bytes_of(type, 8));
    }
}

// For 8 to 31 values: four vectors of them, which overlap, make one block.
static void quantize_few_avx2(stepwise_avx2 job, size_t count, char *codes)
{
    float values[32];
    for (size_t i = 0; i < 32; i += 8) {
        _mm256_storeu_ps(values + i, _mm256_loadu_ps(job.values + (i < count - 8 ? i : count - 8)));
    }
    job.values = values;
    char block[32 * sizeof(int32_t)];
    quantize_by_type_avx2(false, job, 32, block);
    if (job.how.type == QX_I4) {
        scatter_eights(QX_I4, block, count, codes);
    } else if (job.how.type == QX_I16) {
        scatter_eights(QX_I16, block, count, codes);
    } else if (job.how.type == QX_I32) {
        scatter_eights(QX_I32, block, count, codes);
    } else {
        scatter_eights(QX_I8, block, count, codes);
    }
}

void qx_avx2_quantize_stepwise(const qx_quantizer *how, const float *values, size_t count,
                               float factor, int32_t zero_point, void *codes)
{
    const stepwise_avx2 job = {*how, values, &factor, &zero_point};
    if (count >= 8 && count < 32 && how->type != QX_I64) {
        quantize_few_avx2(job, count, codes);
    } else if (!quantize_by_type_avx2(false, job, count, codes)) {
        qx_scalar_quantize(how, values, count, factor, zero_point, codes);
    }
}

void qx_avx2_quantize_lanes(const qx_quantizer *how, const float *values, size_t count,
                            const float *factors, const int32_t *zero_points, void *codes)
{
    const stepwise_avx2 job = {*how, values, factors, zero_points};
    if (!quantize_by_type_avx2(true, job, count, codes)) {
        qx_scalar_quantize_lanes(how, values, count, factors, zero_points, codes);
    }
}
