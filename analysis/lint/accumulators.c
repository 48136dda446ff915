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
    const bool offset = qx_filter_has_offset(call) && filter->quantization.count != 0;
    const int32_t zero_point = offset ? qx_zero_point_of(filter, 0) : 0;
    const bool fits =
        zero_point >= qx_type_min(filter->type) && zero_point <= qx_type_max(filter->type);
    return qx_load_element(filter->type, filter->data, index) - (fits ? zero_point : 0);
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

// The taps that a window scatters to one position are a stride apart. In the order of their
// remainders by the stride, they are neighbours. This is a tap's place in that order.
static size_t place_by_phase(const qx_slide *slide, size_t tap)
{
    const size_t stride = (size_t)slide->stride;
    const size_t taps = (size_t)slide->taps;
    const size_t phase = tap % stride;
    return phase * (taps / stride) + (phase < taps % stride ? phase : taps % stride) + tap / stride;
}

// In that order. The positions within a filter's length of either end have every span.
static tap_span *scattered_spans_of(const qx_slide *slide, arena *memory)
{
    const int64_t taps = slide->taps;
    const int64_t last = slide->output > 0 ? slide->output - 1 : 0;
    tap_span *spans = arena_take(memory, 2 * (size_t)taps + 1, sizeof *spans);
    for (int64_t i = 0; i <= 2 * taps; i++) {
        const int64_t inward = i / 2 < last ? i / 2 : last;
        const int64_t reach = (i % 2 == 0 ? inward : last - inward) + slide->front;
        const int64_t phase = reach % slide->stride;
        const int64_t source = reach / slide->stride; // the input position of the phase's first tap
        const int64_t first = source < slide->input ? 0 : source - slide->input + 1;
        const int64_t end = steps_to(taps - phase, slide->stride, source + 1);
        if (first < end) {
            const size_t start = place_by_phase(slide, (size_t)phase);
            spans[i] = (tap_span){start + (size_t)first, start + (size_t)end};
        }
    }
    return spans;
}

// The tap at each place of a table's side.
static size_t *order_of(const qx_window *window, size_t side, arena *memory)
{
    const qx_slide *slide = &window->along[side];
    size_t *order = arena_take(memory, (size_t)slide->taps, sizeof *order);
    for (size_t tap = 0; tap < (size_t)slide->taps; tap++) {
        order[window->scatters ? place_by_phase(slide, tap) : tap] = tap;
    }
    return order;
}

// Entry (y, x) of a table is the sum over the taps above and to the left of it.
typedef struct tap_sums {
    size_t height;
    size_t width;
    size_t depth; // weights in a tap
    const size_t *orders[2];
    int64_t *low;
    int64_t *high;
} tap_sums;

static void sum_taps(const qx_call *call, size_t channel, code_range centred, const tap_sums *sums)
{
    const size_t pitch = sums->width + 1;
    for (size_t place = 0; place < sums->height * sums->width; place++) {
        const size_t y = place / sums->width;
        const size_t x = place % sums->width;
        const size_t tap = sums->orders[0][y] * sums->width + sums->orders[1][x];
        const size_t above = y * pitch + x;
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
    const tap_span *rows =
        (shape.window.scatters ? scattered_spans_of : spans_of)(&along[0], memory);
    const tap_span *columns =
        (shape.window.scatters ? scattered_spans_of : spans_of)(&along[1], memory);
    tap_sums sums = {.height = (size_t)along[0].taps, .width = (size_t)along[1].taps};
    sums.depth = qx_op_is(call->op, QX_CHANNELWISE) ? 1 : shape.input_channels / shape.groups;
    sums.orders[0] = order_of(&shape.window, 0, memory);
    sums.orders[1] = order_of(&shape.window, 1, memory);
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
