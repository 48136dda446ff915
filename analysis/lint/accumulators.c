// The exact range of a weighted layer's accumulators. Each product is at its extreme when its input
// is at an end of its range, and inputs are independent, so the extremes of a window add up.
#include "analysis/lint.h"
#include "core/layers.h"

int64_t weight_at(const qx_call *call, size_t channel, size_t position)
{
    const qx_tensor *filter = &call->inputs[1];
    const size_t *dims = filter->shape.dims;
    const size_t row = filter->shape.rank == 4 ? dims[1] * dims[2] * dims[3] : dims[1];
    const size_t index = qx_op_is(call->op, QX_CHANNELWISE) ? position * dims[3] + channel
                                                            : channel * row + position;
    const bool offset = filter->type == QX_U8 && filter->quantization.count != 0;
    return qx_load_element(filter->type, filter->data, index) -
           (offset ? (uint8_t)qx_zero_point_of(filter, 0) : 0);
}

// The taps from `first` up to `end` lie inside the input.
typedef struct tap_span {
    size_t first;
    size_t end;
} tap_span;

// How many steps reach or pass a distance, up to a limit.
static int64_t steps_to(int64_t distance, int64_t step, int64_t limit)
{
    const int64_t steps = distance <= 0 ? 0 : (distance + step - 1) / step;
    return steps < limit ? steps : limit;
}

// The span changes only at positions where a tap enters or leaves the input, so those give them
// all.
static tap_span *spans_of(const qx_slide *slide, arena *memory)
{
    const int64_t front = slide->front;
    const int64_t last = slide->output > 0 ? slide->output - 1 : 0;
    tap_span *spans = arena_take(memory, 2 * (size_t)slide->taps + 1, sizeof *spans);
    for (int64_t i = 0; i <= 2 * (int64_t)slide->taps; i++) {
        const int64_t edge = front + (i % 2 != 0 ? slide->input : 0) - i / 2 * slide->dilation;
        const int64_t position = i / 2 == slide->taps ? 0 : steps_to(edge, slide->stride, last);
        const int64_t start = position * slide->stride - front;
        spans[i] = (tap_span){(size_t)steps_to(-start, slide->dilation, slide->taps),
                              (size_t)steps_to(slide->input - start, slide->dilation, slide->taps)};
    }
    return spans;
}

// Entry (y, x) of a table is the sum over the taps above and to the left of it.
typedef struct tap_sums {
    size_t height;
    size_t width;
    size_t depth; // weights in a tap
    int64_t *low;
    int64_t *high;
} tap_sums;

static void sum_taps(const qx_call *call, size_t channel, code_range centred, const tap_sums *sums)
{
    const size_t pitch = sums->width + 1;
    for (size_t tap = 0; tap < sums->height * sums->width; tap++) {
        const size_t above = tap / sums->width * pitch + tap % sums->width;
        int64_t low = sums->low[above + 1] + sums->low[above + pitch] - sums->low[above];
        int64_t high = sums->high[above + 1] + sums->high[above + pitch] - sums->high[above];
        for (size_t k = 0; k < sums->depth; k++) {
            const int64_t weight = weight_at(call, channel, tap * sums->depth + k);
            low += weight * (weight < 0 ? centred.high : centred.low);
            high += weight * (weight < 0 ? centred.low : centred.high);
        }
        sums->low[above + pitch + 1] = low;
        sums->high[above + pitch + 1] = high;
    }
}

static int64_t sum_within(const int64_t *table, size_t pitch, tap_span rows, tap_span columns)
{
    return table[rows.end * pitch + columns.end] - table[rows.end * pitch + columns.first] -
           table[rows.first * pitch + columns.end] + table[rows.first * pitch + columns.first];
}

static int64_t saturating_sum(int64_t a, int64_t b)
{
    int64_t sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? INT64_MIN : INT64_MAX) : sum;
}

code_range *accumulator_ranges(const qx_call *call, code_range input, arena *memory)
{
    const qx_weighted_shape shape = qx_weighted_shape_of(call);
    const qx_slide *along = shape.window.along;
    const tap_span *rows = spans_of(&along[0], memory);
    const tap_span *columns = spans_of(&along[1], memory);
    tap_sums sums = {.height = (size_t)along[0].taps, .width = (size_t)along[1].taps};
    sums.depth = qx_op_is(call->op, QX_CHANNELWISE) ? 1 : shape.input_channels;
    const size_t pitch = sums.width + 1;
    sums.low = arena_take(memory, (sums.height + 1) * pitch, sizeof *sums.low);
    sums.high = arena_take(memory, (sums.height + 1) * pitch, sizeof *sums.high);
    const qx_tensor *bias = qx_bias_of(call);
    code_range *ranges = arena_take(memory, shape.channels, sizeof *ranges);
    for (size_t c = 0; c < shape.channels; c++) {
        sum_taps(call, c, input, &sums);
        code_range range = {INT64_MAX, INT64_MIN};
        for (size_t y = 0; y <= 2 * sums.height; y++) {
            for (size_t x = 0; x <= 2 * sums.width; x++) {
                const int64_t low = sum_within(sums.low, pitch, rows[y], columns[x]);
                const int64_t high = sum_within(sums.high, pitch, rows[y], columns[x]);
                range.low = low < range.low ? low : range.low;
                range.high = high > range.high ? high : range.high;
            }
        }
        const int64_t offset = bias != NULL ? qx_load_element(bias->type, bias->data, c) : 0;
        ranges[c] =
            (code_range){saturating_sum(range.low, offset), saturating_sum(range.high, offset)};
    }
    return ranges;
}
