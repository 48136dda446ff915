// Cases of strided_slice.
#include <stdlib.h>

#include "relatives/copies.h"

static int32_t some_entries(gen_builder *b, size_t count, size_t one_in)
{
    uint32_t mask = 0;
    for (size_t k = 0; k < count; k++) {
        mask |= gen_one_in(&b->random, one_in) ? QX_BIT(k) : 0;
    }
    return (int32_t)mask;
}

static bool has_bit(int32_t mask, size_t k)
{
    return ((uint32_t)mask & QX_BIT(k)) != 0;
}

// Draws entry k's stride, and returns how many of the indices it picks.
static size_t draw_entry(gen_builder *b, size_t k, size_t length)
{
    static const int strides[] = {1, 2, -1, 1, 3, -2, 1, -3};
    // The runtimes can't count an offset backwards to the first element.
    const int drawn = strides[gen_below(&b->random, QX_COUNT_OF(strides))];
    const int stride = has_bit(b->attrs.shrink_axis_mask, k) ? 1
                       : b->attrs.offset                     ? abs(drawn)
                                                             : drawn;
    gen_put(&b->inputs[3], k, stride);
    const size_t most = (length + (size_t)abs(stride) - 1) / (size_t)abs(stride);
    return has_bit(b->attrs.begin_mask & b->attrs.end_mask, k)
               ? most
               : most - gen_below(&b->random, most / 2 + 1);
}

// The entries are drawn, as `count` of them fit with the new axes and the ellipsis that are set.
static void describe_entries(gen_builder *b, qx_type type, qx_shape shape, size_t count,
                             size_t whole)
{
    gen_input(b, gen_activations(b, type, shape));
    for (size_t i = 0; i < 3; i++) {
        gen_add_indices(b, count);
    }
    b->attrs.begin_mask = some_entries(b, count, 4);
    b->attrs.end_mask = some_entries(b, count, 4);
    qx_shape output = {0};
    size_t d = 0;
    for (size_t k = 0; k < count; k++) {
        gen_put(&b->inputs[3], k, 1);
        if (has_bit(b->attrs.ellipsis_mask, k)) {
            for (; whole != 0; whole--) {
                output.dims[output.rank++] = shape.dims[d++];
            }
        } else if (has_bit(b->attrs.new_axis_mask, k)) {
            output.dims[output.rank++] = 1;
        } else if (b->number != 0 && shape.dims[d] != 0 && shape.dims[d] < 8 &&
                   gen_one_in(&b->random, 6)) {
            b->attrs.shrink_axis_mask |= (int32_t)QX_BIT(k);
            d++;
        } else {
            output.dims[output.rank++] = draw_entry(b, k, shape.dims[d++]);
        }
    }
    while (d < shape.rank) {
        output.dims[output.rank++] = shape.dims[d++];
    }
    gen_add_like_input(b, output, true);
}

// A position in the stride's direction as an entry may hold it: from the front or the back, and
// beyond the last index anywhere outside.
static int64_t spelled(gen_builder *b, int64_t position, int64_t length, bool backwards)
{
    const int64_t index = backwards ? length - 1 - position : position;
    if (position == length) {
        const int64_t beyond =
            gen_one_in(&b->random, 4) ? INT32_MAX : length + gen_int(&b->random, 0, 2);
        return backwards ? -1 - beyond : beyond;
    }
    if (position == 0 && gen_one_in(&b->random, 4)) {
        return backwards ? length + 2 : -length - 2;
    }
    return gen_one_in(&b->random, 3) ? index - length : index;
}

static void fill_entry(gen_builder *b, size_t k, int64_t length, int64_t count)
{
    if (gen_code(&b->inputs[3], k) == 0) {
        gen_put_index(b, 3, k, 1);
    }
    const int64_t stride = gen_code(&b->inputs[3], k);
    const int64_t step = stride < 0 ? -stride : stride;
    const int64_t span = (count - 1) * step + 1;
    const int64_t latest = length - span;
    if (count == 0 || step == 0 || latest < 0) {
        return;
    }
    const bool from_first = has_bit(b->attrs.begin_mask, k);
    const bool to_last = has_bit(b->attrs.end_mask, k);
    const int64_t earliest = to_last ? gen_limited(latest - step + 1, 0, latest) : 0;
    const int64_t begin = from_first ? 0 : gen_between(&b->random, earliest, latest);
    const int64_t end =
        gen_between(&b->random, begin + span, gen_limited(begin + count * step, 0, length));
    // What a mask hides would give another answer.
    gen_put_index(b, 1, k, from_first ? 1 : spelled(b, begin, length, stride < 0));
    gen_put_index(b, 2, k,
                  b->attrs.offset ? end - begin
                  : to_last       ? 0
                                  : spelled(b, end, length, stride < 0));
}

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    describe_entries(b, type, shape, shape.rank, 0);
}

static void fill(gen_builder *b, gen_style style)
{
    gen_fill_whole_ranges(b, style);
    const qx_slicing slicing = qx_slicing_of(&b->call);
    for (size_t d = 0; d < b->inputs->shape.rank; d++) {
        if (slicing.entries[d] != QX_NO_ENTRY) {
            fill_entry(b, slicing.entries[d], (int64_t)b->inputs->shape.dims[d],
                       (int64_t)slicing.lengths[d]);
        }
    }
}

static void masks(gen_builder *b)
{
    const qx_shape shape = gen_small_shape(b, 2 + gen_turn(b, 3), 300);
    const size_t whole = gen_turn(b, 3);
    const bool has_ellipsis = gen_turn(b, 2) == 0;
    const size_t named = shape.rank - (whole < shape.rank || has_ellipsis ? whole : 1);
    const size_t added = gen_below(&b->random, 3);
    const size_t count = named + added + has_ellipsis;
    size_t places[] = {0, 1, 2, 3, 4, 5, 6};
    gen_shuffle(&b->random, places, count);
    for (size_t i = 0; i < added; i++) {
        b->attrs.new_axis_mask |= (int32_t)QX_BIT(places[i]);
    }
    b->attrs.ellipsis_mask = has_ellipsis ? (int32_t)QX_BIT(places[added]) : 0;
    describe_entries(b, QX_I8, shape, count, whole);
    gen_finish_copy(b, "new axes, an ellipsis, and fewer entries than dimensions");
}

static void offsets(gen_builder *b)
{
    b->attrs.offset = true;
    const qx_shape shape = gen_small_shape(b, 1 + gen_turn(b, 4), 300);
    describe(b, QX_I8, shape);
    gen_finish_copy(b, "ends that count from the beginnings");
}

// x[:, -kept:], as a streaming network drops its oldest frames.
static void histories(gen_builder *b)
{
    const size_t kept = 2 + 3 * gen_turn(b, 3);
    qx_shape shape = {4, {1, kept + 1 + 2 * gen_turn(b, 2), 1, 40}};
    gen_input(b, gen_activations(b, gen_layer_type(b), shape));
    for (size_t i = 0; i < 3; i++) {
        gen_add_indices(b, 4);
    }
    b->attrs.begin_mask = 13;
    b->attrs.end_mask = 15;
    shape.dims[1] = kept;
    gen_add_like_input(b, shape, true);
    gen_finish_copy(b, "the newest frames of a history");
}

static const char *two_ellipses(gen_builder *b)
{
    b->attrs.ellipsis_mask = 5;
    return "two entries are an ellipsis";
}

static const gen_family families[] = {
    {GEN_TFLM, "masks", masks, 36, 1},
    {GEN_TFLM, "offsets", offsets, 8, 0},
    {GEN_TFLM, "histories", histories, 6, 0},
    {0},
};

const gen_operation gen_strided_slice_operation = {
    .families = {families, gen_copy_families, gen_index_families},
    .describe = describe,
    .scales = GEN_UNREAD_SCALES,
    .faults = {two_ellipses},
    .fill = fill,
};
