// Stages a depthwise convolution's input; depthwise_tiles.h has the layout.
#include "depthwise_tiles.h"
#include "vectors_avx2.h"

typedef struct stage_constants {
    __m256i flip;
    __m256i shuffle;
    size_t code_bytes;
    bool spreads;
} stage_constants;

// A broadcast from memory takes no vector unit.
QX_SPECIALIZED __m256i broadcast_8_codes(const uint8_t *codes)
{
    int64_t eight = 0;
    memcpy(&eight, codes, sizeof eight);
    return _mm256_set1_epi64x(eight);
}

QX_SPECIALIZED __m256i pick_from_16_bytes(const uint8_t *codes, __m256i shuffle)
{
    const __m128i bytes = _mm_loadu_si128((const __m128i_u *)codes);
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(bytes), shuffle);
}

QX_SPECIALIZED void stage_vector(const stage_constants *constants, const uint8_t *first,
                                 const uint8_t *second, int32_t *to)
{
    if (constants->code_bytes == 2 || constants->spreads) {
        const __m256i words =
            _mm256_blend_epi16(pick_from_16_bytes(first, constants->shuffle),
                               pick_from_16_bytes(second, constants->shuffle), 0xaa);
        qx_store_256(to,
                     constants->code_bytes == 2 ? words : _mm256_xor_si256(words, constants->flip),
                     false);
        return;
    }
    const __m256i both =
        _mm256_blend_epi32(broadcast_8_codes(first), broadcast_8_codes(second), 0xcc);
    qx_store_256(to,
                 _mm256_shuffle_epi8(_mm256_xor_si256(both, constants->flip), constants->shuffle),
                 false);
}

// `vectors` is 0, or the constant number that the pixels' channels take.
QX_SPECIALIZED void stage_by_pixels(size_t vectors, const stage_constants *constants,
                                    const qx_stage_format format, const qx_stage_area area)
{
    const qx_stage_source *halves = area.halves;
    const size_t channels = vectors != 0 ? vectors * QX_STAGED_AT_ONCE : format.channels;
    for (size_t row = 0; row < area.rows; row++) {
        size_t first = row * halves[0].row_step;
        size_t second = row * halves[1].row_step;
        int32_t *to = area.to + row * format.pitch;
        for (size_t left = area.pixels; left != 0; left--) {
#pragma GCC unroll 4
            for (size_t c = 0; c < channels; c += QX_STAGED_AT_ONCE) {
                const size_t byte = c * constants->code_bytes;
                stage_vector(constants, halves[0].codes + first + byte,
                             halves[1].codes + second + byte, to + c);
            }
            first += halves[0].pixel_step;
            second += halves[1].pixel_step;
            to += format.channels;
        }
    }
}

// The last vector goes first, because it may run into the next pixel.
QX_SPECIALIZED void stage_spread(stage_constants constants, const qx_stage_format *format,
                                 const qx_stage_area *area)
{
    // Pixels that share a vector are one larger pixel.
    const size_t shared = format->spread_pixels;
    const qx_stage_format joined = {.channels = shared * format->channels, .pitch = format->pitch};
    constants.spreads = true;
    constants.flip = _mm256_set1_epi16(format->flip);
    for (size_t v = (format->channels - 1) / QX_STAGED_AT_ONCE + 1; v-- != 0;) {
        constants.shuffle = qx_load_256(format->spread[v].shuffle);
        qx_stage_area slice = *area;
        for (size_t h = 0; h < 2; h++) {
            slice.halves[h].codes += format->spread[v].first_byte;
            slice.halves[h].pixel_step *= shared;
        }
        slice.to += v * QX_STAGED_AT_ONCE;
        slice.pixels = (area->pixels + shared - 1) / shared;
        stage_by_pixels(1, &constants, joined, slice);
    }
}

static void stage_only_padding(const qx_stage_format format, const qx_stage_area area)
{
    const __m256i words = _mm256_set1_epi16((int16_t)(area.halves[0].codes[0] ^ format.flip));
    for (size_t row = 0; row < area.rows; row++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < area.pixels * format.channels; i += QX_STAGED_AT_ONCE) {
            qx_store_256(area.to + row * format.pitch + i, words, false);
        }
    }
}

QX_SPECIALIZED void stage_codes(const stage_constants constants, const qx_stage_format *format,
                                const qx_stage_area *area)
{
    const size_t pixel_bytes = format->channels * constants.code_bytes;
    if (format->spread != NULL) {
        stage_spread(constants, format, area);
    } else if (area->halves[0].pixel_step == pixel_bytes &&
               area->halves[1].pixel_step == pixel_bytes) {
        // Neighbouring pixels are one long one.
        const qx_stage_format long_pixel = {.channels = area->pixels * format->channels,
                                            .pitch = format->pitch};
        qx_stage_area joined = *area;
        joined.pixels = 1;
        stage_by_pixels(0, &constants, long_pixel, joined);
    } else if (format->channels <= QX_STAGED_AT_ONCE) {
        stage_by_pixels(1, &constants, *format, *area);
    } else if (format->channels <= 2 * (size_t)QX_STAGED_AT_ONCE) {
        stage_by_pixels(2, &constants, *format, *area);
    } else if (format->channels == 4 * (size_t)QX_STAGED_AT_ONCE) {
        stage_by_pixels(4, &constants, *format, *area);
    } else {
        stage_by_pixels(0, &constants, *format, *area);
    }
}

void qx_avx2_stage_depthwise(const qx_stage_format *format, const qx_stage_area *area)
{
    if (area->halves[0].pixel_step == 0 && area->halves[1].pixel_step == 0) {
        stage_only_padding(*format, *area);
    } else if (format->code_bytes == 1) {
        const __m256i shuffle =
            _mm256_setr_epi8(0, -1, 8, -1, 1, -1, 9, -1, 2, -1, 10, -1, 3, -1, 11, -1, 4, -1, 12,
                             -1, 5, -1, 13, -1, 6, -1, 14, -1, 7, -1, 15, -1);
        stage_codes((stage_constants){_mm256_set1_epi8((char)format->flip), shuffle, 1, false},
                    format, area);
    } else {
        const __m256i shuffle =
            _mm256_setr_epi8(0, 1, 0, 1, 2, 3, 2, 3, 4, 5, 4, 5, 6, 7, 6, 7, 8, 9, 8, 9, 10, 11, 10,
                             11, 12, 13, 12, 13, 14, 15, 14, 15);
        stage_codes((stage_constants){.shuffle = shuffle, .code_bytes = 2}, format, area);
    }
}
