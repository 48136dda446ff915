// Codes and half floats to f32 in AVX2. Each step is the definition's own, eight at a time.
#include "vectors_avx2.h"

typedef enum scaling_avx2 {
    SCALED_BY_ONE_F32,
    SCALED_BY_LANE,
    SCALED_BY_ONE_F64,
} scaling_avx2;

// `type` and `scaling` are constant in each copy of the loop.
typedef struct widening_avx2 {
    qx_type type;
    scaling_avx2 scaling;
    const void *input;
    const float *scales;
    const int32_t *zero_points;
    __m256 scale;
    __m256d f64_scale;
    __m256i zero_point;
} widening_avx2;

QX_SPECIALIZED __m128 scale_4_in_f64(__m128i steps, __m256d scale)
{
    return _mm256_cvtpd_ps(_mm256_mul_pd(_mm256_cvtepi32_pd(steps), scale));
}

QX_SPECIALIZED __m256 widen_8_elements(const widening_avx2 *job, size_t index)
{
    if (job->type == QX_F16 || job->type == QX_BF16) {
        const __m128i halves =
            _mm_loadu_si128((const __m128i_u *)((const uint16_t *)job->input + index));
        // vcvtph2ps is exact, makes NaNs quiet, and keeps subnormals whatever MXCSR says.
        return job->type == QX_F16
                   ? _mm256_cvtph_ps(halves)
                   : _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(halves), 16));
    }
    const bool lanes = job->scaling == SCALED_BY_LANE;
    const __m256i steps =
        _mm256_sub_epi32(qx_load_8_codes(job->type, job->input, index),
                         lanes ? qx_load_256(job->zero_points + index) : job->zero_point);
    if (job->scaling == SCALED_BY_ONE_F64) {
        return _mm256_set_m128(scale_4_in_f64(_mm256_extracti128_si256(steps, 1), job->f64_scale),
                               scale_4_in_f64(_mm256_castsi256_si128(steps), job->f64_scale));
    }
    return _mm256_mul_ps(_mm256_cvtepi32_ps(steps),
                         lanes ? _mm256_loadu_ps(job->scales + index) : job->scale);
}

QX_SPECIALIZED void widen_vectors(const widening_avx2 *job, size_t first, size_t vectors,
                                  float *values, bool streams)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors; i++) {
        qx_store_256(values + first + 8 * i,
                     _mm256_castps_si256(widen_8_elements(job, first + 8 * i)), streams);
    }
}

// For at least 8 elements. Overlapping vectors at both ends keep the other stores aligned.
QX_SPECIALIZED void widen_all_avx2(widening_avx2 job, size_t count, float *values)
{
    const size_t to_line = qx_bytes_to_cache_line(values) / sizeof *values;
    const bool aligns = count >= 64 && (job.type != QX_I4 || to_line % 2 == 0);
    size_t next = aligns ? to_line : 0;
    if (next != 0) {
        widen_vectors(&job, 0, 2, values, false);
    }
    if (job.scaling != SCALED_BY_LANE && aligns && count >= QX_STREAMING_BYTES / 5) {
        for (; next + 32 <= count; next += 32) {
            qx_prefetch_ahead((const char *)job.input + qx_bytes_of(job.type, next));
            widen_vectors(&job, next, 4, values, true);
        }
        _mm_sfence();
    }
    for (; next + 64 <= count; next += 64) {
        widen_vectors(&job, next, 8, values, false);
    }
    for (; next < count; next += 8) {
        widen_vectors(&job, next < count - 8 ? next : count - 8, 1, values, false);
    }
}

QX_SPECIALIZED void widen_as_type(qx_type type, widening_avx2 job, size_t count, float *values)
{
    job.type = type;
    widen_all_avx2(job, count, values);
}

// False if the scalar kernel has to do it: AVX2 has no conversion from 64-bit integers.
QX_SPECIALIZED bool dequantize_by_type_avx2(widening_avx2 job, size_t count, float *values)
{
    if (count < 8) {
        return false;
    }
    switch (job.type) {
    case QX_I4:
        widen_as_type(QX_I4, job, count, values);
        return true;
    case QX_I8:
        widen_as_type(QX_I8, job, count, values);
        return true;
    case QX_U8:
        widen_as_type(QX_U8, job, count, values);
        return true;
    case QX_I16:
        widen_as_type(QX_I16, job, count, values);
        return true;
    case QX_I32:
        widen_as_type(QX_I32, job, count, values);
        return true;
    default:
        return false;
    }
}

void qx_avx2_dequantize(qx_type type, const void *codes, size_t count, float scale,
                        int32_t zero_point, float *values)
{
    const widening_avx2 job = {.type = type,
                               .scaling = SCALED_BY_ONE_F32,
                               .input = codes,
                               .scale = _mm256_set1_ps(scale),
                               .zero_point = _mm256_set1_epi32(zero_point)};
    if (!dequantize_by_type_avx2(job, count, values)) {
        qx_scalar_dequantize(type, codes, count, scale, zero_point, values);
    }
}

void qx_avx2_dequantize_lanes(qx_type type, const void *codes, size_t count, const float *scales,
                              const int32_t *zero_points, float *values)
{
    const widening_avx2 job = {.type = type,
                               .scaling = SCALED_BY_LANE,
                               .input = codes,
                               .scales = scales,
                               .zero_points = zero_points};
    if (!dequantize_by_type_avx2(job, count, values)) {
        qx_scalar_dequantize_lanes(type, codes, count, scales, zero_points, values);
    }
}

// A run spills into those after it, which then overwrite that.
QX_SPECIALIZED size_t widen_runs(qx_type type, const char *codes, qx_runs runs, float *values)
{
    const size_t count = qx_runs_with_room(&runs, 8);
    for (size_t run = 0; run < count; run++) {
        const widening_avx2 job = {
            .type = type,
            .scaling = SCALED_BY_ONE_F32,
            .input = codes,
            .scale = _mm256_set1_ps(runs.scales[run]),
            .zero_point = _mm256_set1_epi32(runs.zero_points != NULL ? runs.zero_points[run] : 0)};
        size_t next = 0;
        for (; next + 8 < runs.length; next += 16) {
            widen_vectors(&job, next, 2, values, false);
        }
        if (next < runs.length) {
            widen_vectors(&job, next, 1, values, false);
        }
        codes += qx_bytes_of(type, runs.length);
        values += runs.length;
    }
    return count;
}

size_t qx_avx2_dequantize_runs(qx_type type, const void *codes, const qx_runs *runs, float *values)
{
    // A long run gains more from the plain kernel's aligned stores than the call costs.
    if (runs->length >= 256) {
        return 0;
    }
    switch (type) {
    case QX_I4:
        return widen_runs(QX_I4, codes, *runs, values);
    case QX_I8:
        return widen_runs(QX_I8, codes, *runs, values);
    case QX_U8:
        return widen_runs(QX_U8, codes, *runs, values);
    case QX_I16:
        return widen_runs(QX_I16, codes, *runs, values);
    case QX_I32:
        return widen_runs(QX_I32, codes, *runs, values);
    default:
        return 0;
    }
}

void qx_avx2_dequantize_f64(const int8_t *codes, size_t count, double scale, int32_t zero_point,
                            float *values)
{
    if (count < 8) {
        qx_scalar_dequantize_f64(codes, count, scale, zero_point, values);
        return;
    }
    const widening_avx2 job = {.type = QX_I8,
                               .scaling = SCALED_BY_ONE_F64,
                               .input = codes,
                               .f64_scale = _mm256_set1_pd(scale),
                               .zero_point = _mm256_set1_epi32(zero_point)};
    widen_all_avx2(job, count, values);
}

void qx_avx2_widen_f16(const uint16_t *halves, size_t count, float *values)
{
    if (count < 8) {
        qx_scalar_widen_f16(halves, count, values);
        return;
    }
    widen_all_avx2((widening_avx2){.type = QX_F16, .input = halves}, count, values);
}

void qx_avx2_widen_bf16(const uint16_t *halves, size_t count, float *values)
{
    if (count < 8) {
        qx_scalar_widen_bf16(halves, count, values);
        return;
    }
    widen_all_avx2((widening_avx2){.type = QX_BF16, .input = halves}, count, values);
}
