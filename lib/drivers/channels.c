// Walks a tensor by channel.
#include "channels.h"

#include "encoding.h"
#include "kernels/inlining.h"

// From this length on, a call for each run costs less than a tile.
#define LONG_RUN (QX_TILE_LANES / 4)
// A tile that serves fewer rows than this hardly repays its filling, and shorter runs count as
// long.
#define FEW_ROWS 4
#define LONG_RUN_IN_FEW_ROWS (LONG_RUN < 80 ? LONG_RUN : 80)
// A kernel for many runs may leave so many for lack of room after them.
#define SPARE_RUNS 1

static void walk_runs(const qx_layout *layout, const qx_region *region, const qx_visitor *visitor,
                      const void *job)
{
    if (region->begin == region->end) {
        return;
    }
    const size_t run = region->begin / layout->inner;
    size_t channel = run % layout->channels;
    for (size_t start = run * layout->inner; start < region->end; start += layout->inner) {
        if (channel >= region->first_channel && channel < region->end_channel) {
            const size_t first = start > region->begin ? start : region->begin;
            visitor->run(job, first, qx_fewer(start + layout->inner, region->end) - first, channel);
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
    if (start < region->begin) {
        const size_t lane = region->begin - start;
        visitor->lanes(job, region->begin, qx_fewer(width, region->end - start) - lane,
                       tile->reals + lane, tile->zero_points + lane);
        start += period;
    }
    if (visitor->rows != NULL && start + period + width <= region->end) {
        const qx_rows rows = {(region->end - start - width) / period + 1, width, period,
                              tile->reals, tile->zero_points};
        start += visitor->rows(job, start, &rows) * period;
    }
    for (; start < region->end; start += period) {
        visitor->lanes(job, start, qx_fewer(width, region->end - start), tile->reals,
                       tile->zero_points);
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
        tile.repeats = qx_fewer(fit_in_tile(row), layout->outer);
        walk_tile(&tile, tile.repeats * row, region, visitor, job);
        return;
    }
    const size_t step = fit_in_tile(layout->inner);
    for (tile.first_channel = region->first_channel; tile.first_channel < region->end_channel;
         tile.first_channel += tile.channels) {
        // The last two tiles share what is left, so that neither is too narrow for vectors.
        const size_t left = region->end_channel - tile.first_channel;
        tile.channels = left <= step ? left : left < step + step / 2 ? step / 2 : step;
        walk_tile(&tile, row, region, visitor, job);
    }
}

// Whether a kernel for many runs beats both a tile and a call for each run.
static bool suits_runs_kernel(const qx_layout *layout)
{
    return layout->inner >= (layout->outer < FEW_ROWS ? 13 : 64) && layout->channels >= 8;
}

// Offers the visitor each row's whole runs at once, until it declines. Returns where that was.
static size_t walk_rows_of_runs(const qx_layout *layout, const qx_region *region,
                                const qx_visitor *visitor, const void *job)
{
    const size_t inner = layout->inner;
    const size_t row = layout->channels * inner;
    for (size_t start = region->begin / row * row; start < region->end; start += row) {
        qx_region part = *region;
        part.begin = start > region->begin ? start : region->begin;
        part.end = qx_fewer(start + row, region->end);
        const size_t first_whole = (part.begin - start + inner - 1) / inner;
        const size_t first =
            first_whole > region->first_channel ? first_whole : region->first_channel;
        const size_t end = qx_fewer((part.end - start) / inner, region->end_channel);
        if (first < end) {
            walk_runs(layout,
                      &(qx_region){part.begin, start + first * inner, part.first_channel, first},
                      visitor, job);
            const size_t done =
                first + visitor->runs(job, start + first * inner, first, end - first);
            part.begin = start + done * inner;
            if (end - done > SPARE_RUNS) {
                return part.begin;
            }
        }
        walk_runs(layout, &part, visitor, job);
    }
    return region->end;
}

void qx_walk_channels(const qx_layout *layout, const qx_region *region, const qx_visitor *visitor,
                      const void *job)
{
    if (layout->channels == 1) {
        visitor->run(job, region->begin, region->end - region->begin, 0);
        return;
    }
    qx_region rest = *region;
    if (visitor->runs != NULL && suits_runs_kernel(layout)) {
        rest.begin = walk_rows_of_runs(layout, region, visitor, job);
    }
    if (layout->inner >= (layout->outer < FEW_ROWS ? LONG_RUN_IN_FEW_ROWS : LONG_RUN)) {
        walk_runs(layout, &rest, visitor, job);
    } else if (rest.begin < rest.end) {
        walk_tiles(layout, &rest, visitor, job);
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
        QX_KERNEL(context, conversion, spread)(first, tile->channels, tile->inner, lanes);
    }
    for (size_t filled = row_bytes; filled < bytes; filled *= 2) {
        memcpy((char *)lanes + filled, lanes, qx_fewer(filled, bytes - filled));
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

// Sets the top bit unless lowest <= word <= highest, for limits less than 2^31 apart.
static inline uint32_t mark_word_outside(const char *words, size_t index, uint32_t lowest,
                                         uint32_t highest)
{
    uint32_t word = 0;
    memcpy(&word, words + 4 * index, 4);
    return (word - lowest) | (highest - word);
}

// There may be as many channels as elements, so this has to keep up with the kernels.
static bool words_are_within(const void *words, size_t count, uint32_t lowest, uint32_t highest)
{
    uint32_t marks[QX_BLOCK] = {0};
    size_t next = 0;
    for (; next + QX_BLOCK <= count; next += QX_BLOCK) {
#pragma GCC unroll 16
        for (size_t i = 0; i < QX_BLOCK; i++) {
            marks[i] |= mark_word_outside(words, next + i, lowest, highest);
        }
    }
    uint32_t all = 0;
    for (size_t i = 0; i < QX_BLOCK; i++) {
        all |= marks[i];
    }
    for (; next < count; next++) {
        all |= mark_word_outside(words, next, lowest, highest);
    }
    return all >> 31 == 0;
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

qx_status qx_plan_codes(const qx_call *call, const qx_tensor *codes, const char *subject,
                        qx_layout *layout)
{
    *layout = qx_layout_of(codes, codes->quantization.per_channel, codes->quantization.axis);
    return qx_check_encodings_of(codes, subject, call->reason);
}
