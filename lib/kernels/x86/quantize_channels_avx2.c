// The shortcut with many scales: one for each run, or one for each lane of several rows.
#include "shortcut_avx2.h"

// Runs whose reciprocals are found together, and between two looks at the minimum.
#define GROUPED_RUNS ((size_t)64)

typedef struct run_terms {
    float high[GROUPED_RUNS];
    float low[GROUPED_RUNS];
} run_terms;

// All ones in the lanes whose factors the shortcut can't take.
QX_SPECIALIZED __m256 unsuited_factors(qx_shortcut_kind kind, __m256 factors)
{
    if (!kind.divides) {
        return _mm256_setzero_ps();
    }
    return _mm256_or_ps(_mm256_cmp_ps(factors, _mm256_set1_ps(1 / QX_RECIPROCAL_REACH), _CMP_LT_OQ),
                        _mm256_cmp_ps(factors, _mm256_set1_ps(QX_RECIPROCAL_REACH), _CMP_GT_OQ));
}

// The first eight, with the last one repeated if there are fewer.
static inline __m256 load_8_scales(const float *scales, size_t count)
{
    if (count >= 8) {
        return _mm256_loadu_ps(scales);
    }
    const size_t last = count - 1;
    return _mm256_setr_ps(scales[0], scales[qx_fewer(1, last)], scales[qx_fewer(2, last)],
                          scales[qx_fewer(3, last)], scales[qx_fewer(4, last)],
                          scales[qx_fewer(5, last)], scales[last], scales[last]);
}

QX_SPECIALIZED bool prepare_runs(qx_shortcut_kind kind, const float *scales, size_t count,
                                 run_terms *runs)
{
    __m256 unsuited = _mm256_setzero_ps();
    for (size_t i = 0; i < count; i += 8) {
        const __m256 some = load_8_scales(scales + i, count - i);
        const qx_terms terms =
            qx_terms_of(kind, kind.divides ? some : _mm256_div_ps(_mm256_set1_ps(1), some));
        unsuited = _mm256_or_ps(unsuited, unsuited_factors(kind, some));
        _mm256_storeu_ps(runs->high + i, terms.high);
        _mm256_storeu_ps(runs->low + i, terms.low);
    }
    return _mm256_movemask_ps(unsuited) == 0;
}

// Goes on to a multiple of 16 values.
QX_SPECIALIZED void shortcut_run(qx_shortcut_kind kind, const qx_shortcut *with,
                                 const float *values, size_t length, char *codes, __m256i lowest,
                                 __m256i *minimum)
{
    size_t next = 0;
    for (; next + 16 < length; next += 32) {
        qx_prefetch_next_group(values + next);
        qx_prefetch_next_group(values + next + 16);
        qx_store_32_bytes(kind.type, codes, next,
                          qx_shortcut_32_values(kind, with, values + next, lowest, minimum), false);
    }
    if (next >= length) {
        return;
    }
    qx_prefetch_next_group(values + next);
    const __m256i words = qx_shortcut_words(
        kind, qx_shortcut_16_integers(kind, with, values + next), with->zero_points, minimum);
    const __m256i bytes = qx_order_bytes(qx_shortcut_bytes(kind, words, words, lowest));
    if (kind.type == QX_I4) {
        _mm_storel_epi64((__m128i_u *)(codes + next / 2), qx_pair_halves(bytes));
    } else {
        _mm_storeu_si128((__m128i_u *)(codes + next), _mm256_castsi256_si128(bytes));
    }
}

// A run spills into those after it, which then overwrite that. The spilled values meet the wrong
// scale, so they may fail the shortcut needlessly, but they can't hide a failure.
QX_SPECIALIZED size_t shortcut_runs(qx_shortcut_kind kind, bool narrow, const float *values,
                                    qx_runs runs, char *codes)
{
    const size_t count = qx_runs_with_room(&runs, 16);
    const __m256i lowest = qx_lowest_codes(kind.type, narrow);
    for (size_t first = 0; first < count; first += GROUPED_RUNS) {
        const size_t group = qx_fewer(GROUPED_RUNS, count - first);
        run_terms all;
        if (!prepare_runs(kind, runs.scales + first, group, &all)) {
            return first;
        }
        __m256i minimum = _mm256_setzero_si256();
        for (size_t i = 0; i < group; i++) {
            const qx_terms terms = {_mm256_set1_ps(all.high[i]), _mm256_set1_ps(all.low[i])};
            const int32_t zero_point = runs.zero_points != NULL ? runs.zero_points[first + i] : 0;
            const qx_shortcut with = {{terms, terms}, _mm256_set1_epi16((int16_t)zero_point)};
            shortcut_run(kind, &with, values, runs.length, codes, lowest, &minimum);
            values += runs.length;
            codes += qx_bytes_of(kind.type, runs.length);
        }
        if (qx_shortcut_failed(minimum)) {
            return first;
        }
    }
    return count;
}

size_t qx_avx2_quantize_runs(const qx_quantizer *how, const float *values, const qx_runs *runs,
                             void *codes)
{
    // A long run gains more from the plain kernel's pipeline than the call costs.
    if (!qx_has_shortcut(how) || runs->length >= 768) {
        return 0;
    }
    return QX_BY_KIND(how, shortcut_runs, how->narrow, values, *runs, codes);
}

// Two entries for each block of 32 lanes. The last block overlaps the one before it.
QX_SPECIALIZED bool prepare_lanes(qx_shortcut_kind kind, const qx_rows *rows, qx_shortcut *lanes)
{
    __m256 unsuited = _mm256_setzero_ps();
    for (size_t next = 0; next < rows->width; next += 32) {
        const size_t first = qx_fewer(next, rows->width - 32);
        for (size_t lane = first; lane < first + 32; lane += 16, lanes++) {
            for (size_t i = 0; i < 2; i++) {
                const __m256 factors = _mm256_loadu_ps(rows->factors + lane + 8 * i);
                unsuited = _mm256_or_ps(unsuited, unsuited_factors(kind, factors));
                lanes->terms[i] = qx_terms_of(kind, factors);
            }
            lanes->zero_points = _mm256_packs_epi32(qx_load_256(rows->zero_points + lane),
                                                    qx_load_256(rows->zero_points + lane + 8));
        }
    }
    return _mm256_movemask_ps(unsuited) == 0;
}

// Each block is finished while the next one is begun, so that fewer instructions wait.
QX_SPECIALIZED bool shortcut_row(qx_shortcut_kind kind, const qx_shortcut *with,
                                 const float *values, const float *later, size_t width, char *codes,
                                 __m256i lowest)
{
    __m256i minimum = _mm256_setzero_si256();
    __m256i low = qx_shortcut_16_integers(kind, with, values);
    __m256i high = qx_shortcut_16_integers(kind, with + 1, values + 16);
    for (size_t first = 0;; with += 2) {
        __builtin_prefetch(later + first);
        __builtin_prefetch(later + first + 16);
        const __m256i bytes =
            qx_shortcut_bytes(kind, qx_shortcut_words(kind, low, with[0].zero_points, &minimum),
                              qx_shortcut_words(kind, high, with[1].zero_points, &minimum), lowest);
        qx_store_32_bytes(kind.type, codes, first, qx_order_bytes(bytes), false);
        if (first == width - 32) {
            return !qx_shortcut_failed(minimum);
        }
        first = qx_fewer(first + 32, width - 32);
        low = qx_shortcut_16_integers(kind, with + 2, values + first);
        high = qx_shortcut_16_integers(kind, with + 3, values + first + 16);
    }
}

QX_SPECIALIZED size_t shortcut_rows(qx_shortcut_kind kind, bool narrow, const float *values,
                                    qx_rows rows, char *codes)
{
    qx_shortcut lanes[(QX_TILE_LANES + 31) / 32 * 2];
    if (!prepare_lanes(kind, &rows, lanes)) {
        return 0;
    }
    const __m256i lowest = qx_lowest_codes(kind.type, narrow);
    for (size_t row = 0; row < rows.count; row++) {
        const float *from = values + row * rows.stride;
        const float *later = row + 1 < rows.count ? from + rows.stride : from;
        if (!shortcut_row(kind, lanes, from, later, rows.width,
                          codes + qx_bytes_of(kind.type, row * rows.stride), lowest)) {
            return row;
        }
    }
    return rows.count;
}

size_t qx_avx2_quantize_rows(const qx_quantizer *how, const float *values, const qx_rows *rows,
                             void *codes)
{
    // Finding the reciprocals takes as long as dividing two or three rows.
    if (!qx_has_shortcut(how) || rows->width < 32 || rows->count < 5) {
        return 0;
    }
    return QX_BY_KIND(how, shortcut_rows, how->narrow, values, *rows, codes);
}
