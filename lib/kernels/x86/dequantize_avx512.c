// AVX-512 kernels from codes and half floats to f32.
#include "avx512.h"
#include "core/elements.h"
#include "sweep_avx512.h"

// Sixteen codes, as 32-bit integers.
QX_SPECIALIZED __m512i load_codes(qx_type type, qx_source codes, size_t quarter)
{
    const size_t bytes = 2 * qx_type_bits(type);
    const __m512i raw = qx_load_bytes(codes, quarter * bytes, bytes);
    const __m128i low = _mm512_castsi512_si128(raw);
    if (type == QX_I4) {
        // Two lanes get each byte; the even one shifts its low half to the top, the odd its high.
        const __m512i twice = _mm512_cvtepu8_epi32(_mm_unpacklo_epi8(low, low));
        const __m512i shifts = _mm512_set1_epi64((int64_t)24 << 32 | 28);
        return _mm512_srai_epi32(_mm512_sllv_epi32(twice, shifts), 28);
    }
    return type == QX_I8    ? _mm512_cvtepi8_epi32(low)
           : type == QX_U8  ? _mm512_cvtepu8_epi32(low)
           : type == QX_I16 ? _mm512_cvtepi16_epi32(_mm512_castsi512_si256(raw))
                            : raw;
}

typedef struct decoding {
    __m512 scale;
    __m512i zero_point;
    const float *scales; // with lanes, these two take the place of those above
    const int32_t *zero_points;
} decoding;

QX_SPECIALIZED void dequantize_piece(qx_piece piece, qx_type type, bool lanes, const decoding *by)
{
    QX_EACH_QUARTER(q)
    {
        const __m512 scale =
            lanes ? qx_load_reals(qx_words_of_piece(by->scales, piece), q) : by->scale;
        const __m512i zero_point =
            lanes ? qx_load_vector(qx_words_of_piece(by->zero_points, piece), q) : by->zero_point;
        const __m512i steps = _mm512_sub_epi32(load_codes(type, piece.input, q), zero_point);
        const __m512 values = _mm512_mul_ps(_mm512_cvtepi32_ps(steps), scale);
        qx_store_vector(piece.output, q, _mm512_castps_si512(values));
    }
}

QX_SPECIALIZED void dequantize_as(qx_type type, const void *codes, size_t count, bool lanes,
                                  const decoding *by, float *values)
{
    QX_SWEEP(qx_plan_sweep(codes, qx_type_bits(type), values, 32, count), dequantize_piece, type,
             lanes, by);
}

QX_SPECIALIZED void dequantize_by_type(qx_type type, const void *codes, size_t count, bool lanes,
                                       const decoding *by, float *values)
{
    if (type == QX_I8) {
        dequantize_as(QX_I8, codes, count, lanes, by, values);
    } else if (type == QX_U8) {
        dequantize_as(QX_U8, codes, count, lanes, by, values);
    } else if (type == QX_I4) {
        dequantize_as(QX_I4, codes, count, lanes, by, values);
    } else if (type == QX_I16) {
        dequantize_as(QX_I16, codes, count, lanes, by, values);
    } else {
        dequantize_as(QX_I32, codes, count, lanes, by, values);
    }
}

void qx_avx512_dequantize(qx_type type, const void *codes, size_t count, float scale,
                          int32_t zero_point, float *values)
{
    if (type == QX_I64) {
        qx_scalar_dequantize(type, codes, count, scale, zero_point, values);
        return;
    }
    const decoding by = {.scale = _mm512_set1_ps(scale),
                         .zero_point = _mm512_set1_epi32(zero_point)};
    dequantize_by_type(type, codes, count, false, &by, values);
}

void qx_avx512_dequantize_lanes(qx_type type, const void *codes, size_t count, const float *scales,
                                const int32_t *zero_points, float *values)
{
    if (type == QX_I64) {
        qx_scalar_dequantize_lanes(type, codes, count, scales, zero_points, values);
        return;
    }
    const decoding by = {.scales = scales, .zero_points = zero_points};
    dequantize_by_type(type, codes, count, true, &by, values);
}

QX_SPECIALIZED __m256i scaled_in_double(__m256i steps, double scale)
{
    const __m512d product = _mm512_mul_pd(_mm512_cvtepi32_pd(steps), _mm512_set1_pd(scale));
    return _mm256_castps_si256(_mm512_cvtpd_ps(product));
}

QX_SPECIALIZED void dequantize_f64_piece(qx_piece piece, double scale, int32_t zero_point)
{
    QX_EACH_QUARTER(q)
    {
        const __m512i steps =
            _mm512_sub_epi32(load_codes(QX_I8, piece.input, q), _mm512_set1_epi32(zero_point));
        const __m256i low = scaled_in_double(_mm512_castsi512_si256(steps), scale);
        const __m256i high = scaled_in_double(_mm512_extracti64x4_epi64(steps, 1), scale);
        qx_store_vector(piece.output, q, _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1));
    }
}

void qx_avx512_dequantize_f64(const int8_t *codes, size_t count, double scale, int32_t zero_point,
                              float *values)
{
    QX_SWEEP(qx_plan_sweep(codes, 8, values, 32, count), dequantize_f64_piece, scale, zero_point);
}

// vcvtph2ps makes a NaN quiet, and keeps subnormals whatever MXCSR says.
QX_SPECIALIZED void widen_piece(qx_piece piece, qx_type type)
{
    QX_EACH_QUARTER(q)
    {
        const __m256i halves = _mm512_castsi512_si256(qx_load_bytes(piece.input, 32 * q, 32));
        qx_store_vector(piece.output, q,
                        type == QX_F16 ? _mm512_castps_si512(_mm512_cvtph_ps(halves))
                                       : _mm512_slli_epi32(_mm512_cvtepi16_epi32(halves), 16));
    }
}

void qx_avx512_widen_f16(const uint16_t *halves, size_t count, float *values)
{
    QX_SWEEP(qx_plan_sweep(halves, 16, values, 32, count), widen_piece, QX_F16);
}

void qx_avx512_widen_bf16(const uint16_t *halves, size_t count, float *values)
{
    QX_SWEEP(qx_plan_sweep(halves, 16, values, 32, count), widen_piece, QX_BF16);
}
