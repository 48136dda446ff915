// Quantizes with one scale in AVX2, by the shortcut wherever it serves.
#include "shortcut_avx2.h"

// Values between two looks at the minimum.
#define CHECKED_VALUES ((size_t)1024)
// Values done stepwise after a failed look, which bounds the work wasted on data full of NaNs.
#define REDONE_VALUES (4 * CHECKED_VALUES)

typedef struct shortcut_call {
    const qx_quantizer *how;
    const float *values;
    float factor;
    int32_t zero_point;
    char *codes;
} shortcut_call;

typedef struct shortcut_loop {
    qx_shortcut with;
    __m256i lowest;
    __m256i minimum;
    const float *values;
    char *codes;
} shortcut_loop;

QX_SPECIALIZED shortcut_loop prepare_shortcut(qx_shortcut_kind kind, const shortcut_call *call)
{
    const qx_terms terms = qx_terms_of(kind, _mm256_set1_ps(call->factor));
    return (shortcut_loop){.with = {{terms, terms}, _mm256_set1_epi16((int16_t)call->zero_point)},
                           .lowest = qx_lowest_codes(kind.type, call->how->narrow),
                           .values = call->values,
                           .codes = call->codes};
}

QX_SPECIALIZED void shortcut_block(qx_shortcut_kind kind, bool streams, shortcut_loop *loop,
                                   size_t first)
{
    const float *values = loop->values + first;
    if (streams) {
        qx_prefetch_ahead(values);
        qx_prefetch_ahead(values + 16);
    }
    qx_store_32_bytes(
        kind.type, loop->codes, first,
        qx_shortcut_32_values(kind, &loop->with, values, loop->lowest, &loop->minimum), streams);
}

// Four blocks of 32 values, each a stage further on. A block takes over 30 cycles from load to
// store, and in plain order its waiting instructions fill Zen 3's schedulers and leave pipes idle.
#define PIPED_VALUES ((size_t)128)
typedef struct shortcut_pipeline {
    __m256 quotients[4];
    __m256i integers[2];
    __m256i bytes;
    __m256i ordered;
} shortcut_pipeline;

// Moves each block on by a stage, and leaves the first stage as it is.
QX_SPECIALIZED void advance_pipeline(qx_shortcut_kind kind, shortcut_loop *loop,
                                     shortcut_pipeline *line)
{
    const __m256i zero_points = loop->with.zero_points;
    line->ordered = qx_order_bytes(line->bytes);
    line->bytes = qx_shortcut_bytes(
        kind, qx_shortcut_words(kind, line->integers[0], zero_points, &loop->minimum),
        qx_shortcut_words(kind, line->integers[1], zero_points, &loop->minimum), loop->lowest);
    line->integers[0] = qx_shortcut_integers(kind, line->quotients[0], line->quotients[1]);
    line->integers[1] = qx_shortcut_integers(kind, line->quotients[2], line->quotients[3]);
}

QX_SPECIALIZED void feed_pipeline(qx_shortcut_kind kind, shortcut_loop *loop,
                                  shortcut_pipeline *line, size_t first)
{
    const float *values = loop->values + first;
    if (kind.raises) {
        // Weights whose scales are being chosen: fetch the next group while this one computes.
        qx_prefetch_next_group(values);
        qx_prefetch_next_group(values + 16);
    }
    advance_pipeline(kind, loop, line);
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        line->quotients[i] = qx_shortcut_quotients(kind, loop->with.terms[0], values + 8 * i);
    }
}

// Does the whole blocks of first..end-1, at least four. Returns where it stopped, which after a
// failed look is the end of what had passed one.
QX_SPECIALIZED size_t shortcut_piped(qx_shortcut_kind kind, shortcut_loop *loop, size_t first,
                                     size_t end)
{
    shortcut_pipeline line = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < PIPED_VALUES; i += 32) {
        feed_pipeline(kind, loop, &line, first + i);
    }
    const size_t last = end - (end - first) % 32 - PIPED_VALUES;
    size_t passed = first;
    size_t next = first;
    while (next < last) {
        const size_t stop = last - next < CHECKED_VALUES ? last : next + CHECKED_VALUES;
        for (; next < stop; next += 32) {
            qx_store_32_bytes(kind.type, loop->codes, next, line.ordered, false);
            feed_pipeline(kind, loop, &line, next + PIPED_VALUES);
        }
        if (qx_shortcut_failed(loop->minimum)) {
            return passed;
        }
        passed = next;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < PIPED_VALUES; i += 32) {
        qx_store_32_bytes(kind.type, loop->codes, next + i, line.ordered, false);
        advance_pipeline(kind, loop, &line);
    }
    return qx_shortcut_failed(loop->minimum) ? passed : next + PIPED_VALUES;
}

static void redo_stepwise(const shortcut_call *call, size_t first, size_t count)
{
    qx_avx2_quantize_stepwise(call->how, call->values + first, count, call->factor,
                              call->zero_point, call->codes + qx_bytes_of(call->how->type, first));
}

// Values first..end-1, where end >= 32. The last block may reach back before `first`.
QX_SPECIALIZED void shortcut_in_cache(qx_shortcut_kind kind, const shortcut_call *call,
                                      size_t first, size_t end)
{
    shortcut_loop loop = prepare_shortcut(kind, call);
    while (first < end) {
        loop.minimum = _mm256_setzero_si256();
        if (end - first >= PIPED_VALUES) {
            first = shortcut_piped(kind, &loop, first, end);
        } else {
            first = first < end - 32 ? first : end - 32;
            for (size_t next = first; next < end; next += 32) {
                shortcut_block(kind, false, &loop, next < end - 32 ? next : end - 32);
            }
            first = qx_shortcut_failed(loop.minimum) ? first : end;
        }
        if (qx_shortcut_failed(loop.minimum)) {
            const size_t count = end - first < REDONE_VALUES ? end - first : REDONE_VALUES;
            redo_stepwise(call, first, count);
            first += count;
        }
    }
}

// Reads several distant places in turn, which keeps more requests to memory in flight than one
// does. Returns how many values it did, from the first on.
QX_SPECIALIZED size_t shortcut_from_memory(qx_shortcut_kind kind, const shortcut_call *call,
                                           size_t count)
{
    shortcut_loop loop = prepare_shortcut(kind, call);
    const size_t head = qx_bytes_to_cache_line(call->codes);
    redo_stepwise(call, 0, head + 64);
    const size_t length = ((count - head) / QX_STREAMS / CHECKED_VALUES) * CHECKED_VALUES;
    for (size_t first = head; first < head + length;) {
        loop.minimum = _mm256_setzero_si256();
        for (size_t next = first; next < first + CHECKED_VALUES; next += 64) {
            for (size_t at = next; at < next + QX_STREAMS * length; at += length) {
                shortcut_block(kind, true, &loop, at);
                shortcut_block(kind, true, &loop, at + 32);
            }
        }
        size_t done = CHECKED_VALUES;
        if (qx_shortcut_failed(loop.minimum)) {
            _mm_sfence();
            done = head + length - first < REDONE_VALUES ? head + length - first : REDONE_VALUES;
            for (size_t stream = 0; stream < QX_STREAMS; stream++) {
                redo_stepwise(call, first + stream * length, done);
            }
        }
        first += done;
    }
    _mm_sfence();
    return head + QX_STREAMS * length;
}

QX_SPECIALIZED void shortcut_of_kind(qx_shortcut_kind kind, const shortcut_call *call, size_t count)
{
    const bool streams = kind.type != QX_I4 && count >= QX_STREAMING_BYTES / 5;
    shortcut_in_cache(kind, call, streams ? shortcut_from_memory(kind, call, count) : 0, count);
}

void qx_avx2_quantize(const qx_quantizer *how, const float *values, size_t count, float factor,
                      int32_t zero_point, void *codes)
{
    const shortcut_call call = {how, values, factor, zero_point, codes};
    if (count < 32 || !qx_has_shortcut(how) ||
        (how->divides && !qx_scale_suits_reciprocal(factor))) {
        qx_avx2_quantize_stepwise(how, values, count, factor, zero_point, codes);
    } else if (how->type == QX_I8 && !how->narrow) {
        QX_BY_ROUNDING(how, QX_I8, false, shortcut_of_kind, &call, count);
    } else if (how->type == QX_U8 && !how->narrow) {
        QX_BY_ROUNDING(how, QX_U8, false, shortcut_of_kind, &call, count);
    } else {
        QX_BY_KIND(how, shortcut_of_kind, &call, count);
    }
}
