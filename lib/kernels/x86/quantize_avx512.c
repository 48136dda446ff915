// AVX-512 kernels from f32 to codes: a quick way for the common cases, and a general one.
//
// A conversion to i32 gives INT32_MIN for NaN and for whatever is out of range, at either end.
#include "avx2.h"
#include "avx512.h"
#include "core/elements.h"
#include "sweep_avx512.h"

// `first` and `second` each hold two vectors of codes as vpackssdw leaves them, interleaved by
// fours. They are clamped to the type and to `lowest`, which is in every byte.
QX_SPECIALIZED void store_small_codes(qx_sink to, qx_type type, __m512i first, __m512i second,
                                      __m512i lowest)
{
    const __m512i order = _mm512_set_epi32(15, 11, 7, 3, 14, 10, 6, 2, 13, 9, 5, 1, 12, 8, 4, 0);
    const __m512i mixed = type == QX_U8
                              ? _mm512_max_epu8(_mm512_packus_epi16(first, second), lowest)
                              : _mm512_max_epi8(_mm512_packs_epi16(first, second), lowest);
    __m512i bytes = _mm512_permutexvar_epi32(order, mixed);
    if (type == QX_I4) {
        // Each pair becomes even + 16 * odd.
        const __m512i halves =
            _mm512_and_si512(_mm512_min_epi8(bytes, _mm512_set1_epi8(7)), _mm512_set1_epi8(15));
        const __m512i pairs = _mm512_maddubs_epi16(halves, _mm512_set1_epi16(0x1001));
        bytes = _mm512_castsi256_si512(_mm512_cvtepi16_epi8(pairs));
    }
    qx_store_vector(to, 0, bytes);
}

QX_SPECIALIZED __mmask16 numbers_among(__m512 values)
{
    return _mm512_cmp_ps_mask(values, values, _CMP_ORD_Q);
}

// The quick way is for codes of at most 8 bits and one factor. It multiplies and rounds to even, or
// divides and rounds away. The division is x * high + x * low, with high + low = 2 / scale: next to
// every threshold of an 8-bit code that truncates as twice the f32 quotient does, and vpmulhrsw by
// 2^14 + 1 then halves it with ties away from zero.
typedef struct quick_way {
    __m512 high; // or the factor
    __m512 low;
    __m512 limit;       // a magnitude that is clamped at any zero point
    __m512i zero_point; // in 16-bit lanes
    __m512i lowest;
    bool wary; // whether NaN or a huge value has been seen
} quick_way;

QX_SPECIALIZED __m512i quick_steps(const quick_way *way, bool divides, bool wary, __m512 values)
{
    if (!divides) {
        const __m512 product = _mm512_mul_ps(values, way->high);
        return _mm512_cvtps_epi32(
            wary ? _mm512_maskz_min_ps(numbers_among(product), product, way->limit) : product);
    }
    if (wary) {
        values = _mm512_max_ps(_mm512_maskz_min_ps(numbers_among(values), values, way->limit),
                               _mm512_sub_ps(_mm512_setzero_ps(), way->limit));
    }
    return _mm512_cvttps_epi32(_mm512_fmadd_ps(values, way->high, _mm512_mul_ps(values, way->low)));
}

QX_SPECIALIZED __m512i quick_half(const quick_way *way, bool divides, bool wary, qx_source values,
                                  size_t half)
{
    return _mm512_packs_epi32(quick_steps(way, divides, wary, qx_load_reals(values, 2 * half)),
                              quick_steps(way, divides, wary, qx_load_reals(values, 2 * half + 1)));
}

QX_SPECIALIZED __m512i quick_codes(const quick_way *way, bool divides, __m512i steps)
{
    return _mm512_adds_epi16(divides ? _mm512_mulhrs_epi16(steps, _mm512_set1_epi16(16385)) : steps,
                             way->zero_point);
}

// A failed conversion packs to INT16_MIN. From the first one on, every piece takes the few more
// instructions that prevent it, so scattered NaNs cost no mispredicted branches.
QX_SPECIALIZED void quick_piece(qx_piece piece, qx_type type, bool divides, quick_way *way)
{
    __m512i first = _mm512_setzero_si512();
    __m512i second = first;
    if (__builtin_expect(!way->wary, true)) {
        first = quick_half(way, divides, false, piece.input, 0);
        second = quick_half(way, divides, false, piece.input, 1);
        way->wary = _mm512_cmpeq_epi16_mask(_mm512_min_epi16(first, second),
                                            _mm512_set1_epi16(INT16_MIN)) != 0;
    }
    if (__builtin_expect(way->wary, false)) {
        first = quick_half(way, divides, true, piece.input, 0);
        second = quick_half(way, divides, true, piece.input, 1);
    }
    store_small_codes(piece.output, type, quick_codes(way, divides, first),
                      quick_codes(way, divides, second), way->lowest);
}

QX_SPECIALIZED void quick_as(qx_type type, bool divides, quick_way *way, const float *values,
                             size_t count, void *codes)
{
    QX_SWEEP(qx_plan_sweep(values, 32, codes, qx_type_bits(type), count), quick_piece, type,
             divides, way);
}

QX_SPECIALIZED void quantize_quickly(const qx_quantizer *how, bool divides, const float *values,
                                     size_t count, float factor, int32_t zero_point, void *codes)
{
    quick_way way = {.high = _mm512_set1_ps(factor),
                     .limit = _mm512_set1_ps(divides ? 512 * factor : 512),
                     .zero_point = _mm512_set1_epi16((int16_t)zero_point),
                     .lowest = _mm512_set1_epi8((char)(qx_type_min(how->type) + how->narrow))};
    if (divides) {
        const float half = factor / 2;
        const float high = 1 / half;
        const __m128 rest = _mm_fnmadd_ss(_mm_set_ss(high), _mm_set_ss(half), _mm_set_ss(1));
        way.high = _mm512_set1_ps(high);
        way.low = _mm512_set1_ps(_mm_cvtss_f32(rest) / half);
    }
    if (how->type == QX_I8) {
        quick_as(QX_I8, divides, &way, values, count, codes);
    } else if (how->type == QX_U8) {
        quick_as(QX_U8, divides, &way, values, count, codes);
    } else {
        quick_as(QX_I4, divides, &way, values, count, codes);
    }
}

// The general way takes the scalar kernel's steps, for every type but i64.
typedef struct general_way {
    __m512 factor;
    __m512i zero_point;
    const float *factors; // with lanes, these two take the place of those above
    const int32_t *zero_points;
    qx_quantizer how;
} general_way;

QX_SPECIALIZED __m512i rounded_and_saturated(qx_rounding rounding, __m512 quotient)
{
    __m512i steps;
    if (rounding == QX_ROUND_EVEN) {
        steps = _mm512_cvtps_epi32(quotient);
    } else {
        const __m512 half = _mm512_set1_ps(rounding == QX_ROUND_AWAY ? 0x1.fffffep-2F : 0.5F);
        const __m512 sign = _mm512_and_ps(quotient, _mm512_set1_ps(-0.0F));
        steps = _mm512_cvttps_epi32(_mm512_add_ps(quotient, _mm512_or_ps(half, sign)));
    }
    const __mmask16 too_high = _mm512_cmp_ps_mask(quotient, _mm512_set1_ps(0x1p31F), _CMP_GE_OQ);
    return _mm512_mask_mov_epi32(_mm512_maskz_mov_epi32(numbers_among(quotient), steps), too_high,
                                 _mm512_set1_epi32(INT32_MAX));
}

// The clamp comes before the zero point is added, so that the sum can't wrap.
QX_SPECIALIZED __m512i general_codes(const general_way *way, bool lanes, qx_piece piece, size_t q,
                                     __m512i lowest, __m512i highest)
{
    const __m512 factor =
        lanes ? qx_load_reals(qx_words_of_piece(way->factors, piece), q) : way->factor;
    const __m512i zero_point =
        lanes ? qx_load_vector(qx_words_of_piece(way->zero_points, piece), q) : way->zero_point;
    const __m512 values = qx_load_reals(piece.input, q);
    const __m512 quotient =
        way->how.divides ? _mm512_div_ps(values, factor) : _mm512_mul_ps(values, factor);
    const __m512i raised = _mm512_max_epi32(rounded_and_saturated(way->how.rounding, quotient),
                                            _mm512_sub_epi32(lowest, zero_point));
    return _mm512_add_epi32(_mm512_min_epi32(raised, _mm512_sub_epi32(highest, zero_point)),
                            zero_point);
}

QX_SPECIALIZED void store_codes(qx_sink to, qx_type type, const __m512i codes[4])
{
    if (type == QX_I32) {
        QX_EACH_QUARTER(q)
        {
            qx_store_vector(to, q, codes[q]);
        }
        return;
    }
    const __m512i first = _mm512_packs_epi32(codes[0], codes[1]);
    const __m512i second = _mm512_packs_epi32(codes[2], codes[3]);
    if (type == QX_I16) {
        const __m512i order = _mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0);
        qx_store_vector(to, 0, _mm512_permutexvar_epi64(order, first));
        qx_store_vector(to, 1, _mm512_permutexvar_epi64(order, second));
    } else {
        store_small_codes(to, type, first, second, _mm512_set1_epi8(type == QX_U8 ? 0 : INT8_MIN));
    }
}

QX_SPECIALIZED void general_piece(qx_piece piece, bool lanes, const general_way *way,
                                  __m512i lowest, __m512i highest)
{
    __m512i codes[4];
    QX_EACH_QUARTER(q)
    {
        codes[q] = 16 * q < piece.count ? general_codes(way, lanes, piece, q, lowest, highest)
                                        : _mm512_setzero_si512();
    }
    store_codes(piece.output, way->how.type, codes);
}

QX_SPECIALIZED void quantize_generally(const general_way *way, bool lanes, const float *values,
                                       size_t count, void *codes)
{
    const qx_type type = way->how.type;
    const __m512i lowest = _mm512_set1_epi32((int32_t)qx_type_min(type) + way->how.narrow);
    const __m512i highest = _mm512_set1_epi32((int32_t)qx_type_max(type));
    QX_SWEEP(qx_plan_sweep(values, 32, codes, qx_type_bits(type), count), general_piece, lanes, way,
             lowest, highest);
}

void qx_avx512_quantize(const qx_quantizer *how, const float *values, size_t count, float factor,
                        int32_t zero_point, void *codes)
{
    const bool small = qx_type_in(how->type, QX_BYTE_TYPES | QX_ONLY(QX_I4));
    if (small && how->divides && how->rounding == QX_ROUND_AWAY &&
        qx_scale_suits_reciprocal(factor)) {
        quantize_quickly(how, true, values, count, factor, zero_point, codes);
    } else if (small && !how->divides && how->rounding == QX_ROUND_EVEN) {
        quantize_quickly(how, false, values, count, factor, zero_point, codes);
    } else if (small && how->divides && how->rounding == QX_ROUND_EVEN &&
               qx_scale_suits_reciprocal(factor)) {
        // The divider is no wider than in AVX2, whose kernel does without it.
        qx_avx2_quantize(how, values, count, factor, zero_point, codes);
    } else if (how->type == QX_I64) {
        qx_scalar_quantize(how, values, count, factor, zero_point, codes);
    } else {
        const general_way way = {.factor = _mm512_set1_ps(factor),
                                 .zero_point = _mm512_set1_epi32(zero_point),
                                 .how = *how};
        quantize_generally(&way, false, values, count, codes);
    }
}

void qx_avx512_quantize_lanes(const qx_quantizer *how, const float *values, size_t count,
                              const float *factors, const int32_t *zero_points, void *codes)
{
    if (how->type == QX_I64) {
        qx_scalar_quantize_lanes(how, values, count, factors, zero_points, codes);
        return;
    }
    const general_way way = {.factors = factors, .zero_points = zero_points, .how = *how};
    quantize_generally(&way, true, values, count, codes);
}
