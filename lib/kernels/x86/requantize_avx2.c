// Codes to codes in AVX2: 8-bit types in 16-bit lanes, the others in 32-bit lanes.
#include "kernels/requantizer.h"
#include "vectors_avx2.h"

// `output_type`, `precise` and `twice` are constant in each copy of the loop.
typedef struct byte_rescale_avx2 {
    qx_type output_type;
    bool precise; // `low` isn't 0
    bool twice;
    __m256i flip; // makes the input unsigned
    __m256i input_zero_point;
    __m256i high;
    __m256i low;
    __m256i first;
    __m256i second;
    __m256i output_zero_point;
} byte_rescale_avx2;

// Exact because qx_requantize_prepare tried these very steps on all 256 inputs: see
// qx_lane_rescale. The multiplier has at most 23 bits and |a| <= 255, so the sum fits its lane.
QX_SPECIALIZED __m256i rescale_16_bytes(const byte_rescale_avx2 *with, __m256i codes)
{
    const __m256i a = _mm256_sub_epi16(codes, with->input_zero_point);
    const __m256i coarse = _mm256_mullo_epi16(a, with->high);
    const __m256i product =
        with->precise ? _mm256_add_epi16(coarse, _mm256_mulhi_epi16(a, with->low)) : coarse;
    const __m256i once = _mm256_mulhrs_epi16(product, with->first);
    return _mm256_adds_epi16(with->twice ? _mm256_mulhrs_epi16(once, with->second) : once,
                             with->output_zero_point);
}

QX_SPECIALIZED void requantize_32_bytes(const byte_rescale_avx2 *with, const char *input,
                                        char *output, bool streams)
{
    const __m256i zero = _mm256_setzero_si256();
    const __m256i codes = _mm256_xor_si256(qx_load_256(input), with->flip);
    const __m256i first = rescale_16_bytes(with, _mm256_unpacklo_epi8(codes, zero));
    const __m256i second = rescale_16_bytes(with, _mm256_unpackhi_epi8(codes, zero));
    qx_store_256(output, qx_pack_bytes(with->output_type, first, second), streams);
}

QX_SPECIALIZED void requantize_64_bytes(const byte_rescale_avx2 *with, const char *input,
                                        char *output, bool streams)
{
    requantize_32_bytes(with, input, output, streams);
    requantize_32_bytes(with, input + 32, output + 32, streams);
}

// For at least 32 codes.
QX_SPECIALIZED void requantize_bytes_avx2(qx_type output_type, bool precise, bool twice,
                                          const qx_requantize_plan *plan, const char *input,
                                          size_t count, char *output)
{
    const int32_t flip = plan->input_type == QX_I8 ? 128 : 0;
    const byte_rescale_avx2 with = {
        .output_type = output_type,
        .precise = precise,
        .twice = twice,
        .flip = _mm256_set1_epi8((char)flip),
        .input_zero_point = _mm256_set1_epi16((int16_t)(plan->input_zero_point + flip)),
        .high = _mm256_set1_epi16(plan->lanes.high),
        .low = _mm256_set1_epi16(plan->lanes.low),
        .first = _mm256_set1_epi16(plan->lanes.first),
        .second = _mm256_set1_epi16(plan->lanes.second),
        .output_zero_point = _mm256_set1_epi16((int16_t)plan->output_zero_point)};
    size_t next = 0;
    if (count >= QX_STREAMING_BYTES / 2) {
        requantize_64_bytes(&with, input, output, false);
        // Several distant places in turn keep more requests to memory in flight than one does.
        const size_t head = qx_bytes_to_cache_line(output);
        const size_t length = (count - head) / QX_STREAMS / 64 * 64;
        for (size_t first = head; first < head + length; first += 64) {
            for (size_t at = first; at < first + QX_STREAMS * length; at += length) {
                qx_prefetch_ahead(input + at);
                requantize_64_bytes(&with, input + at, output + at, true);
            }
        }
        next = head + QX_STREAMS * length;
        _mm_sfence();
    }
    for (; next + 64 < count; next += 64) {
        requantize_64_bytes(&with, input + next, output + next, false);
    }
    if (next + 32 < count) {
        requantize_32_bytes(&with, input + next, output + next, false);
    }
    requantize_32_bytes(&with, input + count - 32, output + count - 32, false);
}

QX_SPECIALIZED void requantize_bytes_to(qx_type output_type, const qx_requantize_plan *plan,
                                        const void *input, size_t count, void *output)
{
    if (plan->lanes.low != 0 && plan->lanes.second != 0) {
        requantize_bytes_avx2(output_type, true, true, plan, input, count, output);
    } else if (plan->lanes.low != 0) {
        requantize_bytes_avx2(output_type, true, false, plan, input, count, output);
    } else if (plan->lanes.second != 0) {
        requantize_bytes_avx2(output_type, false, true, plan, input, count, output);
    } else {
        requantize_bytes_avx2(output_type, false, false, plan, input, count, output);
    }
}

// Both rescalings as one formula on magnitudes, for a multiplier m in 0..2^31-1 and a shift h <=
// 30: |result| = (min(|a|, limit) * m + nudge - (a < 0)) >> right, in 64 bits.
typedef struct word_rescale_avx2 {
    __m256i limit;
    __m256i multiplier;
    __m256i nudge;
    __m256i right;
} word_rescale_avx2;

// Taking 1 from a negative a's half step makes its tie go up. In tflm with h < 0, the second
// rounding's half step joins the nudge, since floor((floor(x) + n) / d) = floor((x + n) / d).
// With h > 0 it rounds a * 2^h * m / 2^31 once, as tflm-single does, unless a * 2^h saturates.
// From |a| = 2^(18-h) on, as m >= 2^30, the result is at least 2^17 and is clamped either way.
static word_rescale_avx2 prepare_word_rescale(const qx_requantize_plan *plan)
{
    const int32_t shift = plan->pair.shift;
    const int32_t right = 31 - shift;
    const bool twice = plan->rescaling == QX_ROUND_TWICE && shift < 0;
    const int64_t nudge = (INT64_C(1) << (right - 1)) + (twice ? 1 << 30 : 0);
    const bool limits = plan->output_type != QX_I32 && shift > -13;
    return (word_rescale_avx2){
        .limit = _mm256_set1_epi32(limits ? 1 << (shift < 18 ? 18 - shift : 0) : -1),
        .multiplier = _mm256_set1_epi64x(plan->pair.multiplier),
        .nudge = _mm256_set1_epi64x(nudge),
        .right = _mm256_set1_epi64x(right)};
}

// Whether no step of the formula above can leave 32 bits.
static bool suits_word_rescale(const qx_requantize_plan *plan)
{
    if (plan->output_type != QX_I32) {
        return plan->pair.shift <= 30;
    }
    return plan->pair.shift <= (plan->input_type == QX_I32   ? 0
                                : plan->input_type == QX_I16 ? 15
                                                             : 23);
}

// On the even 32-bit lanes; `negative` is 0 or 1 in each 64-bit lane.
QX_SPECIALIZED __m256i rescale_4_magnitudes(const word_rescale_avx2 *with, __m256i magnitudes,
                                            __m256i negative)
{
    const __m256i product = _mm256_mul_epu32(magnitudes, with->multiplier);
    return _mm256_srlv_epi64(_mm256_add_epi64(product, _mm256_sub_epi64(with->nudge, negative)),
                             with->right);
}

QX_SPECIALIZED __m256i rescale_8_words(const word_rescale_avx2 *with, __m256i a)
{
    const __m256i magnitudes = _mm256_min_epu32(_mm256_abs_epi32(a), with->limit);
    const __m256i even = rescale_4_magnitudes(
        with, magnitudes, _mm256_and_si256(_mm256_srli_epi32(a, 31), _mm256_set1_epi64x(1)));
    const __m256i odd =
        rescale_4_magnitudes(with, _mm256_srli_epi64(magnitudes, 32), _mm256_srli_epi64(a, 63));
    return _mm256_sign_epi32(_mm256_blend_epi32(even, _mm256_slli_epi64(odd, 32), 0xaa), a);
}

// For at least 32 codes. The types are chosen inside the loop, where the products hide the cost.
static void requantize_words_avx2(qx_requantize_plan plan, const void *input, size_t count,
                                  void *output)
{
    const word_rescale_avx2 with = prepare_word_rescale(&plan);
    const __m256i input_zero_point = _mm256_set1_epi32(plan.input_zero_point);
    const __m256i output_zero_point = _mm256_set1_epi32(plan.output_zero_point);
    const __m256i lowest = qx_lowest_codes(plan.output_type, false);
    for (size_t next = 0; next < count; next += 32) {
        const size_t first = next < count - 32 ? next : count - 32;
        __m256i wide[4];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            const __m256i codes = qx_load_8_codes(plan.input_type, input, first + 8 * i);
            const __m256i a = _mm256_sub_epi32(codes, input_zero_point);
            wide[i] = _mm256_add_epi32(rescale_8_words(&with, a), output_zero_point);
        }
        qx_store_32_codes(plan.output_type, output, first, wide, lowest);
    }
}

void qx_avx2_requantize(const qx_requantizer *requantizer, const void *input, size_t count,
                        void *output)
{
    const qx_requantize_plan plan = qx_plan_of(requantizer);
    if (count >= 32 && plan.lanes.usable && plan.output_type == QX_U8) {
        requantize_bytes_to(QX_U8, &plan, input, count, output);
    } else if (count >= 32 && plan.lanes.usable) {
        requantize_bytes_to(QX_I8, &plan, input, count, output);
    } else if (count >= 32 && suits_word_rescale(&plan)) {
        requantize_words_avx2(plan, input, count, output);
    } else {
        qx_scalar_requantize(requantizer, input, count, output);
    }
}
