// Walks a tensor by channel.
#include "channels.h"

#include "../encoding.h"
#include "../inlining.h"

// From this length on, a call for each run costs less than a tile.
#define LONG_RUN (QX_TILE_LANES / 4)

static void walk_runs(const qx_layout *layout, const qx_region *region, const qx_visitor *visitor,
                      const void *job)
{
    const size_t run = region->begin / layout->inner;
    size_t channel = run % layout->channels;
    for (size_t start = run * layout->inner; start < region->end; start += layout->inner) {
        if (channel >= region->first_channel && channel < region->end_channel) {
            const size_t first = start > region->begin ? start : region->begin;
            visitor->run(job, first, qx_smaller(start + layout->inner, region->end) - first,
                         channel);
        }
        channel = channel + 1 < layout->channels ? channel + 1 : 0;
    }
}

// The tile lies over the tensor again every `period` elements.
static void walk_tile(const qx_tile *tile, size_t period, const qx_region *region,
                      const qx_visitor *visitor, const void *job)
{
    const size_t width = tile->repeats * tile->channels * tile->inner;
    size_t start = region->begin / period * period + tile->first_channel * tile->inner;
    if (start + width <= region->begin) {
        start += period;
    }
    if (start >= region->end) {
        return;
    }
    visitor->open_tile(job, tile);
    for (; start < region->end; start += period) {
        const size_t lane = start < region->begin ? region->begin - start : 0;
        visitor->lanes(job, start + lane, qx_smaller(width, region->end - start) - lane,
                       tile->reals + lane, tile->zero_points + lane);
    }
    if (visitor->close_tile != NULL) {
        visitor->close_tile(job, tile);
    }
}

// How many things of `lanes` lanes to put in a tile: a multiple of 32 or 8 leaves no ragged end.
static size_t fit_in_tile(size_t lanes)
{
    const size_t most = QX_TILE_LANES / lanes;
    return most >= 32 ? most / 32 * 32 : most >= 8 ? most / 8 * 8 : most;
}

static QX_NOINLINE void walk_tiles(const qx_layout *layout, const qx_region *region,
                                   const qx_visitor *visitor, const void *job)
{
    _Alignas(QX_TILE_LANES / 4 < 64 ? 4 : 64) float reals[QX_TILE_LANES + QX_SPREAD_SLACK];
    _Alignas(QX_TILE_LANES / 4 < 64 ? 4 : 64) int32_t zero_points[QX_TILE_LANES + QX_SPREAD_SLACK];
    qx_tile tile = {.channels = region->end_channel - region->first_channel,
                    .inner = layout->inner,
                    .repeats = 1,
                    .reals = reals,
                    .zero_points = zero_points};
    const size_t row = layout->channels * layout->inner;
    if (row <= QX_TILE_LANES && tile.channels == layout->channels) {
        tile.repeats = qx_smaller(fit_in_tile(row), layout->outer);
        walk_tile(&tile, tile.repeats * row, region, visitor, job);
        return;
    }
    const size_t step = fit_in_tile(layout->inner);
    for (size_t channel = region->first_channel; channel < region->end_channel; channel += step) {
        tile.first_channel = channel;
        tile.channels = qx_smaller(step, region->end_channel - channel);
        walk_tile(&tile, row, region, visitor, job);
    }
}

void qx_walk_channels(const qx_layout *layout, const qx_region *region, const qx_visitor *visitor,
                      const void *job)
{
    if (layout->channels == 1) {
        visitor->run(job, region->begin, region->end - region->begin, 0);
    } else if (layout->inner >= LONG_RUN) {
        walk_runs(layout, region, visitor, job);
    } else {
        walk_tiles(layout, region, visitor, job);
    }
}

static void fill_lanes(const qx_context *context, const qx_tile *tile, const void *words,
                       void *lanes)
{
    const size_t row_bytes = tile->channels * tile->inner * 4;
    const size_t bytes = row_bytes * tile->repeats;
    if (words == NULL) {
        memset(lanes, 0, bytes);
        return;
    }
    const char *first = (const char *)words + tile->first_channel * 4;
    if (tile->inner == 1) {
        memcpy(lanes, first, row_bytes);
    } else {
        QX_KERNEL(context, spread)(first, tile->channels, tile->inner, lanes);
    }
    for (size_t filled = row_bytes; filled < bytes; filled *= 2) {
        memcpy((char *)lanes + filled, lanes, qx_smaller(filled, bytes - filled));
    }
}

void qx_fill_tile(const qx_context *context, const qx_channel_encoding *encoding,
                  const qx_tile *tile)
{
    fill_lanes(context, tile, encoding->scales, tile->reals);
    fill_lanes(context, tile, encoding->zero_points, tile->zero_points);
}

qx_status qx_count_layout(const qx_layout *layout, size_t *count)
{
    if (layout == NULL) {
        return QX_ERROR_ARGUMENT;
    }
    if (layout->channels > (size_t)PTRDIFF_MAX / sizeof(float)) {
        return QX_ERROR_OVERFLOW;
    }
    const qx_shape shape = {.rank = 3, .dims = {layout->outer, layout->channels, layout->inner}};
    return qx_element_count(&shape, count);
}

QX_SPECIALIZED uint32_t any_word_outside(const char *words, size_t count, uint32_t lowest,
                                         uint32_t span)
{
    uint32_t outside = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t word = 0;
        memcpy(&word, words + 4 * i, 4);
        outside |= word - lowest > span ? UINT32_MAX : 0;
    }
    return outside;
}

// There may be as many channels as elements, so this has to keep up with the kernels.
static bool words_are_within(const void *words, size_t count, uint32_t lowest, uint32_t highest)
{
    const size_t block = 4 * QX_BLOCK;
    const char *next = words;
    uint32_t outside = 0;
    for (; count >= block; count -= block, next += 4 * block) {
        outside |= any_word_outside(next, block, lowest, highest - lowest);
    }
    return (outside | any_word_outside(next, count, lowest, highest - lowest)) == 0;
}

qx_status qx_check_channel_encoding(const qx_channel_encoding *encoding, size_t channels)
{
    if (encoding == NULL || (encoding->scales == NULL && channels != 0)) {
        return QX_ERROR_ARGUMENT;
    }
    if (!qx_type_in(encoding->type, QX_INTEGER_TYPES)) {
        return QX_ERROR_TYPE;
    }
    // The bits of the valid scales are one interval, from the least subnormal up.
    if (!words_are_within(encoding->scales, channels, 1, qx_bits_of_f32(FLT_MAX))) {
        return QX_ERROR_SCALE;
    }
    const bool wide = qx_type_in(encoding->type, QX_WIDE_TYPES);
    if (encoding->zero_points != NULL &&
        !words_are_within(encoding->zero_points, channels,
                          wide ? 0 : (uint32_t)qx_type_min(encoding->type),
                          wide ? 0 : (uint32_t)qx_type_max(encoding->type))) {
        return QX_ERROR_ZERO_POINT;
    }
    return qx_float_mode_is_standard() ? QX_OK : QX_ERROR_FLOAT_MODE;
}
