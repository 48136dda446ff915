// How an AVX-512 kernel goes through its buffers: in pieces of 64 elements, with a masked piece at
// either end, so that no byte outside them is touched.
#ifndef QX_X86_SWEEP_AVX512_H
#define QX_X86_SWEEP_AVX512_H

#include <immintrin.h>
#include <stdint.h>

#include "kernels/inlining.h"
#include "tuning.h"

#define QX_PIECE 64

// Below these sizes, an extra masked piece costs more than split cache lines, and the first-level
// cache holds everything.
#define QX_ALIGNING_ELEMENTS 1024
#define QX_PREFETCHING_BYTES ((size_t)32 << 10)

#define QX_EACH_QUARTER(q) _Pragma("GCC unroll 4") for (size_t q = 0; (q) < 4; (q)++)

// The first `valid` bytes from `start` are the caller's. Loads and stores take an offset from
// there; with a whole piece `valid` is a constant, and their tests fold away.
typedef struct qx_source {
    const char *start;
    size_t valid;
} qx_source;

typedef struct qx_sink {
    char *start;
    size_t valid;
    bool streams; // only for a whole piece that starts on a cache line
} qx_sink;

typedef struct qx_piece {
    size_t first;
    size_t count;
    qx_source input;
    qx_sink output;
} qx_piece;

// For fewer than 64 bytes.
QX_SPECIALIZED __mmask64 qx_first_bytes(size_t count)
{
    return ((uint64_t)1 << count) - 1;
}

// The 8, 16, 32 or 64 bytes at an offset, as the low ones of a vector; zeros for those not valid.
QX_SPECIALIZED __m512i qx_load_bytes(qx_source from, size_t offset, size_t bytes)
{
    if (from.valid <= offset) {
        return _mm512_setzero_si512();
    }
    const void *address = from.start + offset;
    if (from.valid < offset + bytes) {
        return _mm512_maskz_loadu_epi8(qx_first_bytes(from.valid - offset), address);
    }
    return bytes == 8    ? _mm512_castsi128_si512(_mm_loadl_epi64(address))
           : bytes == 16 ? _mm512_castsi128_si512(_mm_loadu_si128(address))
           : bytes == 32 ? _mm512_castsi256_si512(_mm256_loadu_si256(address))
                         : _mm512_loadu_si512(address);
}

QX_SPECIALIZED __m512i qx_load_vector(qx_source from, size_t index)
{
    return qx_load_bytes(from, 64 * index, 64);
}

QX_SPECIALIZED __m512 qx_load_reals(qx_source from, size_t index)
{
    return _mm512_castsi512_ps(qx_load_vector(from, index));
}

QX_SPECIALIZED void qx_store_vector(qx_sink to, size_t index, __m512i vector)
{
    const size_t offset = 64 * index;
    if (to.valid <= offset) {
        return;
    }
    void *address = to.start + offset;
    if (to.valid < offset + 64) {
        _mm512_mask_storeu_epi8(address, qx_first_bytes(to.valid - offset), vector);
    } else if (to.streams) {
        _mm512_stream_si512(address, vector);
    } else {
        _mm512_storeu_si512(address, vector);
    }
}

// The piece's stretch of an array with a 32-bit word for each element.
QX_SPECIALIZED qx_source qx_words_of_piece(const void *words, qx_piece piece)
{
    return (qx_source){(const char *)words + 4 * piece.first, 4 * piece.count};
}

typedef struct qx_sweep {
    const char *input;
    size_t input_bits; // of one element
    char *output;
    size_t output_bits;
    size_t count;
    size_t head; // the elements before the first whole piece
    bool prefetches;
    bool streams;
} qx_sweep;

// An even number of 4-bit elements.
QX_SPECIALIZED size_t qx_span_bytes(size_t count, size_t bits)
{
    return bits == 4 ? count / 2 : count * (bits / 8);
}

// Whole pieces start on a cache line of the wider buffer, or of the output where it is streamed.
QX_SPECIALIZED qx_sweep qx_plan_sweep(const void *input, size_t input_bits, void *output,
                                      size_t output_bits, size_t count)
{
    qx_sweep sweep = {input, input_bits, output, output_bits, count, 0, false, false};
    if (count < QX_ALIGNING_ELEMENTS) {
        return sweep;
    }
    const size_t bytes = qx_span_bytes(count, input_bits) + qx_span_bytes(count, output_bits);
    const bool streams = bytes >= QX_STREAMING_BYTES && output_bits >= 8;
    const size_t head = streams || output_bits >= input_bits
                            ? (0 - (uintptr_t)output) % 64 * 8 / output_bits
                            : (0 - (uintptr_t)input) % 64 * 8 / input_bits;
    const bool splits_a_byte = head % 2 != 0 && (input_bits == 4 || output_bits == 4);
    sweep.head = splits_a_byte ? 0 : head;
    sweep.prefetches = bytes >= QX_PREFETCHING_BYTES;
    sweep.streams = streams && !splits_a_byte;
    return sweep;
}

QX_SPECIALIZED qx_piece qx_piece_at(const qx_sweep *sweep, size_t first, size_t count, bool streams)
{
    return (qx_piece){
        .first = first,
        .count = count,
        .input = {sweep->input + qx_span_bytes(first, sweep->input_bits),
                  qx_span_bytes(count, sweep->input_bits)},
        .output = {sweep->output + qx_span_bytes(first, sweep->output_bits),
                   qx_span_bytes(count, sweep->output_bits), streams},
    };
}

QX_SPECIALIZED void qx_prefetch_ahead(const char *start, size_t bytes)
{
    QX_EACH_QUARTER(line)
    {
        if (64 * line < bytes) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not go past its buffer
            __builtin_prefetch((const void *)((uintptr_t)start + QX_PREFETCH_BYTES + 64 * line));
        }
    }
}

// Prefetching a line that is about to be streamed would read it for nothing.
QX_SPECIALIZED qx_piece qx_far_piece_at(const qx_sweep *sweep, size_t first)
{
    const qx_piece piece = qx_piece_at(sweep, first, QX_PIECE, sweep->streams);
    qx_prefetch_ahead(piece.input.start, piece.input.valid);
    if (!sweep->streams) {
        qx_prefetch_ahead(piece.output.start, piece.output.valid);
    }
    return piece;
}

// Calls step(piece, ...) for each piece. A macro, as only a direct call is sure to be inlined.
#define QX_SWEEP(plan, step, ...)                                                                  \
    do {                                                                                           \
        const qx_sweep sweep = (plan);                                                             \
        const size_t whole_end = sweep.count - (sweep.count - sweep.head) % QX_PIECE;              \
        for (size_t at = 0, end = sweep.head;; end = sweep.count) {                                \
            if (at != end) {                                                                       \
                step(qx_piece_at(&sweep, at, end - at, false), __VA_ARGS__);                       \
            }                                                                                      \
            if (end == sweep.count) {                                                              \
                break;                                                                             \
            }                                                                                      \
            for (at = end; sweep.prefetches && at != whole_end; at += QX_PIECE) {                  \
                step(qx_far_piece_at(&sweep, at), __VA_ARGS__);                                    \
            }                                                                                      \
            for (; at != whole_end; at += QX_PIECE) {                                              \
                step(qx_piece_at(&sweep, at, QX_PIECE, false), __VA_ARGS__);                       \
            }                                                                                      \
        }                                                                                          \
        if (sweep.streams) {                                                                       \
            _mm_sfence();                                                                          \
        }                                                                                          \
    } while (0)

#endif
