// The matrix tile for one pixel at a time. Reading the weights is what takes the time, so they stay
// bytes.
//
// vpmaddubsw takes |x| and, where x is negative, ~w, which is -w - 1. A pair of such products lies
// within -32768..32512 for any x and w, so it never saturates, and each is x * w + min(x, 0). What
// is too much is the same for every channel.
#include "matrix_avx2.h"
#include "vectors_avx2.h"

#define ROW_VECTORS 4
#define ROW_CHANNELS ((size_t)8 * ROW_VECTORS)

static void fill_signed_slab(const qx_matrix *matrix, const void *input, size_t count, void *slab)
{
    (void)matrix;
    qx_store_256((char *)slab + count, _mm256_setzero_si256(), false);
    memcpy(slab, input, count);
}

// Minus the sum of the negative codes among 4 * steps, modulo 2^32, in every lane.
static __m256i negative_magnitudes(const char *codes, size_t steps)
{
    const __m256i zero = _mm256_setzero_si256();
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    __m256i sums = zero;
    for (size_t s = 0; s < steps; s += 8) {
        const __m256i inside = _mm256_cmpgt_epi32(_mm256_set1_epi32((int32_t)(steps - s)), lanes);
        const __m256i some = _mm256_and_si256(qx_load_256(codes + 4 * s), inside);
        sums = _mm256_add_epi32(
            sums, _mm256_sad_epu8(_mm256_abs_epi8(_mm256_min_epi8(some, zero)), zero));
    }
    const __m128i halves =
        _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    return _mm256_broadcastd_epi32(_mm_add_epi32(halves, _mm_unpackhi_epi64(halves, halves)));
}

QX_SPECIALIZED void sum_row_panel(size_t vectors, const char *codes, size_t steps,
                                  const qx_avx2_channels *head, __m256i correction, int32_t *band)
{
    const char *weights = (const char *)(head + ROW_VECTORS);
    const __m256i ones = _mm256_set1_epi16(1);
    __m256i sums[ROW_VECTORS];
#pragma GCC unroll 4
    for (size_t v = 0; v < ROW_VECTORS; v++) {
        sums[v] = _mm256_add_epi32(qx_load_256(head[v].biases), correction);
    }
    for (size_t s = 0; s < steps; s++, weights += 4 * ROW_CHANNELS) {
        qx_prefetch_ahead(weights);
        qx_prefetch_ahead(weights + 64);
        int32_t four = 0;
        memcpy(&four, codes + 4 * s, sizeof four);
        const __m256i signed_codes = _mm256_set1_epi32(four);
        const __m256i magnitudes = _mm256_abs_epi8(signed_codes);
        const __m256i negative = _mm256_cmpgt_epi8(_mm256_setzero_si256(), signed_codes);
#pragma GCC unroll 4
        for (size_t v = 0; v < ROW_VECTORS; v++) {
            if (v < vectors) {
                const __m256i flipped = _mm256_xor_si256(qx_load_256(weights + 32 * v), negative);
                const __m256i pairs = _mm256_maddubs_epi16(magnitudes, flipped);
                sums[v] = _mm256_add_epi32(sums[v], _mm256_madd_epi16(pairs, ones));
            }
        }
    }
#pragma GCC unroll 4
    for (size_t v = 0; v < ROW_VECTORS; v++) {
        qx_store_256(band + 8 * v, sums[v], false);
    }
}

static void multiply_rows(const qx_matrix_block *block)
{
    _Alignas(32) int32_t sums[QX_AVX2_MOST_ROW_PIXELS * ROW_CHANNELS];
    __m256i corrections[QX_AVX2_MOST_ROW_PIXELS];
    for (size_t p = 0; p < block->pixels; p++) {
        corrections[p] = negative_magnitudes(block->slab + block->pixel_offsets[p], block->steps);
    }
    qx_avx2_band band = {.sums = sums,
                         .vectors = ROW_VECTORS,
                         .pixels = block->pixels,
                         .output_stride_bytes = block->output_stride_bytes};
    for (size_t c = 0; c < block->channels; c += ROW_CHANNELS) {
        band.head = (const void *)(block->panel + c / ROW_CHANNELS * block->panel_bytes);
        band.channels = block->channels - c < ROW_CHANNELS ? block->channels - c : ROW_CHANNELS;
        band.output = block->output + qx_bytes_of(block->matrix->output_type, c);
        for (size_t p = 0; p < block->pixels; p++) {
            const char *codes = block->slab + block->pixel_offsets[p];
            int32_t *row = sums + p * ROW_CHANNELS;
            if (band.channels <= 8) {
                sum_row_panel(1, codes, block->steps, band.head, corrections[p], row);
            } else {
                sum_row_panel(ROW_VECTORS, codes, block->steps, band.head, corrections[p], row);
            }
        }
        qx_avx2_finish_band(&block->matrix->finisher, &band);
    }
}

const qx_matrix_tile qx_avx2_row_tile = {
    .pixels = 1,
    .channels = ROW_CHANNELS,
    .step_codes = 4,
    .weight_bytes = 1,
    .head_bytes = ROW_VECTORS * sizeof(qx_avx2_channels),
    .format = QX_SLAB_SIGNED,
    .pack_head = qx_avx2_pack_matrix_head,
    .fill = fill_signed_slab,
    .multiply = multiply_rows,
};
