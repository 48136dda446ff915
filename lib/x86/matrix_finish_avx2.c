// Finishes and stores a band of a matrix product's accumulators.
#include "finish_avx2.h"
#include "matrix_avx2.h"

void qx_avx2_pack_matrix_head(const qx_matrix *matrix, size_t first, size_t count,
                              const int32_t *biases, void *head)
{
    if (matrix->rule == QX_FINISH_WIDE) {
        return;
    }
    qx_finisher panel = matrix->finisher;
    if (panel.rule != QX_FINISH_RAW) {
        panel.multipliers += first;
        panel.shifts = panel.rule != QX_FINISH_F32 ? panel.shifts + first : NULL;
    }
    qx_avx2_channels *eights = head;
    eights->form = qx_finish_form_of(&panel, count);
    for (size_t c = 0; c < count; c += 8) {
        memcpy(eights[c / 8].biases, biases + c, sizeof eights->biases);
        qx_pack_finish_block(&panel, c, count, eights[c / 8].finish, 8);
    }
}

// Copies 1..32 bytes in at most two overlapping moves, without a call.
static inline void copy_few_bytes(char *to, const char *from, size_t bytes)
{
#pragma GCC unroll 5
    for (size_t piece = 16; piece != 0; piece /= 2) {
        if (bytes >= piece) {
            memcpy(to, from, piece);
            memcpy(to + bytes - piece, from + bytes - piece, piece);
            return;
        }
    }
}

// The codes of 4 / vectors pixels.
QX_SPECIALIZED __m256i finish_four_vectors(qx_finish_form form, size_t vectors,
                                           const qx_avx2_bounds *bounds, const int32_t *sums,
                                           const qx_avx2_channels *head)
{
    return qx_avx2_narrow_to_bytes(
        form, bounds, qx_avx2_scale(form, qx_load_256(sums), head[0].finish),
        qx_avx2_scale(form, qx_load_256(sums + 8), head[1 % vectors].finish),
        qx_avx2_scale(form, qx_load_256(sums + 16), head[2 % vectors].finish),
        qx_avx2_scale(form, qx_load_256(sums + 24), head[3 % vectors].finish));
}

QX_SPECIALIZED void store_whole_pixels(size_t vectors, __m256i codes, char *output, size_t stride)
{
    if (vectors == 2) {
        _mm_storeu_si128((__m128i_u *)output, _mm256_castsi256_si128(codes));
        _mm_storeu_si128((__m128i_u *)(output + stride), _mm256_extracti128_si256(codes, 1));
    } else { // one pixel, or four that are adjacent
        qx_store_256(output, codes, false);
    }
}

QX_SPECIALIZED void finish_band_to_bytes(qx_finish_form form, size_t vectors,
                                         const qx_finisher *finisher, qx_avx2_band band)
{
    const qx_avx2_bounds bounds = qx_avx2_bounds_of(finisher);
    const qx_avx2_channels *restrict head = band.head;
    char *restrict output = band.output;
    const size_t stride = band.output_stride_bytes;
    const size_t group = 4 / vectors;
    size_t p = 0;
    if (band.channels == 8 * vectors && (vectors != 1 || stride == 8)) {
        for (; p + group <= band.pixels; p += group) {
            store_whole_pixels(
                vectors,
                finish_four_vectors(form, vectors, &bounds, band.sums + p * vectors * 8, head),
                output + p * stride, stride);
        }
    }
    for (; p < band.pixels; p += group) {
        char codes[32];
        qx_store_256(codes,
                     finish_four_vectors(form, vectors, &bounds, band.sums + p * vectors * 8, head),
                     false);
        for (size_t i = 0; i < group && p + i < band.pixels; i++) {
            copy_few_bytes(output + (p + i) * stride, codes + i * vectors * 8, band.channels);
        }
    }
}

QX_SPECIALIZED void finish_band_in_form(qx_finish_form form, const qx_finisher *finisher,
                                        const qx_avx2_band *band)
{
    if (band->vectors == 1) {
        finish_band_to_bytes(form, 1, finisher, *band);
    } else if (band->vectors == 2) {
        finish_band_to_bytes(form, 2, finisher, *band);
    } else {
        finish_band_to_bytes(form, 4, finisher, *band);
    }
}

// A panel of an i16 layer has at most two vectors.
static void finish_band_to_i16(const qx_finisher *finisher, const qx_avx2_band *band)
{
    const qx_avx2_bounds bounds = qx_avx2_bounds_of(finisher);
    const size_t last = band->vectors - 1;
    for (size_t p = 0; p < band->pixels; p++) {
        const int32_t *sums = band->sums + p * band->vectors * 8;
        const __m256i low = qx_avx2_scale(QX_FORM_GENERAL, qx_load_256(sums), band->head->finish);
        const __m256i high =
            qx_avx2_scale(QX_FORM_GENERAL, qx_load_256(sums + 8 * last), band->head[last].finish);
        char codes[32];
        qx_store_256(codes, qx_avx2_narrow_to_i16(&bounds, low, high), false);
        copy_few_bytes(band->output + p * band->output_stride_bytes, codes, 2 * band->channels);
    }
}

static void store_raw_band(const qx_avx2_band *band)
{
    for (size_t p = 0; p < band->pixels; p++) {
        const int32_t *sums = band->sums + p * band->vectors * 8;
        char *output = band->output + p * band->output_stride_bytes;
        size_t c = 0;
        for (; c + 8 <= band->channels; c += 8) {
            qx_store_256(output + 4 * c, qx_load_256(sums + c), false);
        }
        if (c < band->channels) {
            copy_few_bytes(output + 4 * c, (const char *)(sums + c), 4 * (band->channels - c));
        }
    }
}

void qx_avx2_finish_band(const qx_finisher *finisher, const qx_avx2_band *band)
{
    if (finisher->type == QX_I16) {
        finish_band_to_i16(finisher, band);
        return;
    }
    switch (band->head->form) {
    case QX_FORM_FLOOR:
        finish_band_in_form(QX_FORM_FLOOR, finisher, band);
        break;
    case QX_FORM_MIRRORED:
        finish_band_in_form(QX_FORM_MIRRORED, finisher, band);
        break;
    case QX_FORM_GENERAL:
        finish_band_in_form(QX_FORM_GENERAL, finisher, band);
        break;
    case QX_FORM_F32:
        finish_band_in_form(QX_FORM_F32, finisher, band);
        break;
    case QX_FORM_RAW:
        store_raw_band(band);
        break;
    }
}
