// The knobs that set a call's shapes.
#include "shape_knobs.h"

#include "core/layers.h"

// The settings of choices, in words.
static const qx_names broadcast = {(const char *const[]){"whole", "broadcast"}, 2};
static const qx_names reduced = {(const char *const[]){"kept", "reduced"}, 2};
static const qx_names order = {(const char *const[]){"rising", "falling"}, 2};

static size_t *last_dim(qx_tensor *tensor)
{
    return &tensor->shape.dims[tensor->shape.rank - 1];
}

static void add_size(knob_list *knobs, const char *name, size_t value,
                     void (*set)(draft *, size_t, int64_t), size_t which)
{
    add_knob(knobs,
             (knob){name, KNOB_SIZE, (int64_t)value, 1, 1, MOST_OF_A_SIZE, NULL, set, which});
}

void make_room_for_window(draft *d)
{
    const bool filters = qx_op_is_weighted(d->call.op);
    if (!qx_op_is(d->call.op, QX_WINDOWED) || qx_op_is(d->call.op, QX_SCATTERS) ||
        d->attrs->padding != QX_PADDING_VALID) {
        return;
    }
    for (size_t side = 0; side < 2; side++) {
        const uint64_t taps =
            filters ? d->in[1].shape.dims[1 + side] : (uint64_t)d->attrs->window[side];
        const uint64_t span = (taps - 1) * (uint64_t)(filters ? d->attrs->dilation[side] : 1) + 1;
        size_t *length = &d->in->shape.dims[1 + side];
        *length = *length < span && span <= MOST_OF_A_SIZE ? (size_t)span : *length;
    }
}

enum {
    BATCH,
    HEIGHT,
    WIDTH,
    INPUT_CHANNELS,
    OUTPUT_CHANNELS,
    FILTER_HEIGHT,
    FILTER_WIDTH,
    GROUPS
};

static void set_channels(draft *d, size_t count)
{
    *last_dim(d->out) = count;
    if (qx_op_is_weighted(d->call.op)) {
        *(qx_op_is(d->call.op, QX_CHANNELWISE) ? last_dim(&d->in[1]) : d->in[1].shape.dims) = count;
        if (qx_bias_of(&d->call) != NULL) {
            d->in[2].shape = (qx_shape){1, {count}};
        }
    }
}

// For a channelwise layer, OUTPUT_CHANNELS stands for the depth multiplier. Where there are
// groups, both counts of channels are one group's.
static void set_layer_size(draft *d, size_t which, int64_t value)
{
    const size_t size = (size_t)value;
    const bool channelwise = qx_op_is(d->call.op, QX_CHANNELWISE);
    if (!qx_op_is(d->call.op, QX_WINDOWED)) {
        const qx_weighted_shape shape = qx_weighted_shape_of(&d->call);
        d->in->shape = (qx_shape){2, {shape.batch, shape.input_channels}};
        d->out->shape = (qx_shape){2, {shape.batch, shape.channels}};
    }
    const size_t depth = *last_dim(d->in);
    const size_t groups =
        qx_op_is_weighted(d->call.op) && !channelwise ? depth / *last_dim(&d->in[1]) : 1;
    if (which == BATCH) {
        d->in->shape.dims[0] = d->out->shape.dims[0] = size;
    } else if (which == HEIGHT || which == WIDTH) {
        d->in->shape.dims[which] = size;
    } else if (which == GROUPS) {
        *last_dim(d->in) = depth / groups * size;
        set_channels(d, *last_dim(d->out) / groups * size);
    } else if (which == INPUT_CHANNELS) {
        *last_dim(d->in) = size * groups;
        if (channelwise) {
            set_channels(d, *last_dim(d->out) / depth * size);
        } else {
            *last_dim(&d->in[1]) = size;
        }
    } else if (which == OUTPUT_CHANNELS) {
        set_channels(d, (channelwise ? depth : groups) * size);
    } else {
        d->in[1].shape.dims[1 + which - FILTER_HEIGHT] = size;
        make_room_for_window(d);
    }
}

static void add_layer_sizes(knob_list *knobs, const draft *d)
{
    const bool weighted = qx_op_is_weighted(d->call.op);
    const bool windowed = qx_op_is(d->call.op, QX_WINDOWED);
    const bool channelwise = qx_op_is(d->call.op, QX_CHANNELWISE);
    const size_t *input = d->in->shape.dims;
    const qx_weighted_shape shape =
        weighted ? qx_weighted_shape_of(&d->call)
                 : (qx_weighted_shape){.batch = input[0], .input_channels = input[3], .groups = 1};
    add_size(knobs, "the batch size", shape.batch, set_layer_size, BATCH);
    // A port that knows nothing of groups is asked none unless its failure has them.
    if (shape.groups > 1) {
        add_size(knobs, "the number of groups", shape.groups, set_layer_size, GROUPS);
        add_size(knobs, "the number of output channels in a group", shape.channels / shape.groups,
                 set_layer_size, OUTPUT_CHANNELS);
    } else if (weighted) {
        add_size(knobs, channelwise ? "the depth multiplier" : "the number of output channels",
                 shape.channels / (channelwise ? shape.input_channels : 1), set_layer_size,
                 OUTPUT_CHANNELS);
    }
    add_size(knobs,
             shape.groups > 1 ? "the number of input channels in a group"
             : weighted       ? "the number of input channels"
                              : "the number of channels",
             shape.input_channels / shape.groups, set_layer_size, INPUT_CHANNELS);
    if (weighted && windowed) {
        add_size(knobs, "the filter's height", d->in[1].shape.dims[1], set_layer_size,
                 FILTER_HEIGHT);
        add_size(knobs, "the filter's width", d->in[1].shape.dims[2], set_layer_size, FILTER_WIDTH);
    }
    if (windowed) {
        add_size(knobs, "the input's height", input[1], set_layer_size, HEIGHT);
        add_size(knobs, "the input's width", input[2], set_layer_size, WIDTH);
    }
}

enum {
    ROWS,
    DEPTH,
    COLUMNS
};

static void set_matrix_size(draft *d, size_t which, int64_t value)
{
    if (which != COLUMNS) {
        *(last_dim(&d->in[0]) - ((which == ROWS) != d->attrs->adj_x)) = (size_t)value;
    }
    if (which != ROWS) {
        *(last_dim(&d->in[1]) - ((which == DEPTH) != d->attrs->adj_y)) = (size_t)value;
    }
}

static void add_matrix_sizes(knob_list *knobs, const draft *d)
{
    const qx_matmul_shape shape = qx_matmul_shape_of(&d->call);
    add_size(knobs, "the number of rows", shape.rows, set_matrix_size, ROWS);
    add_size(knobs, "the number of products in a sum", shape.depth, set_matrix_size, DEPTH);
    add_size(knobs, "the number of columns", shape.columns, set_matrix_size, COLUMNS);
}

// The tensor whose axes the others line up with, at their ends.
static const qx_shape *frame_of(const draft *d)
{
    return qx_op_is(d->call.op, QX_BROADCASTS | QX_CONTRACTS) ? &d->out->shape : &d->in->shape;
}

static qx_tensor *tensor_at(draft *d, size_t i)
{
    return i < d->call.input_count ? &d->in[i] : &d->out[i - d->call.input_count];
}

static bool lines_up(draft *d, size_t i, size_t from_end)
{
    const qx_tensor *tensor = tensor_at(d, i);
    return tensor->type != QX_ABSENT && from_end <= tensor->shape.rank &&
           (i >= d->call.input_count || !qx_input_is(d->call.op, i, QX_INDICES));
}

static void set_axis_length(draft *d, size_t from_end, int64_t value)
{
    const size_t old = frame_of(d)->dims[frame_of(d)->rank - from_end];
    for (size_t i = 0; i < d->call.input_count + d->call.output_count; i++) {
        qx_shape *shape = &tensor_at(d, i)->shape;
        // An output of a reduction or a move gets its shape when the call is settled.
        const bool follows = i < d->call.input_count || !qx_op_is(d->call.op, QX_REDUCES);
        if (follows && lines_up(d, i, from_end) && shape->dims[shape->rank - from_end] == old) {
            shape->dims[shape->rank - from_end] = (size_t)value;
        }
    }
}

// `which` is twice the axis's distance from the end, plus the input's number.
static void set_broadcast(draft *d, size_t which, int64_t value)
{
    qx_shape *shape = &d->in[which % 2].shape;
    const qx_shape *frame = frame_of(d);
    qx_shape full = *frame;
    for (size_t k = 1; k <= full.rank; k++) {
        full.dims[full.rank - k] = k <= shape->rank ? shape->dims[shape->rank - k] : 1;
    }
    const size_t axis = full.rank - which / 2;
    full.dims[axis] = value != 0 ? 1 : frame->dims[axis];
    *shape = full;
}

// Renumbers a list of axes for one that goes (`step` is -1) or comes (1) at `axis`.
static void renumber(qx_list *list, int32_t rank, int32_t axis, int32_t step)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const int32_t each = list->values[i] < 0 ? list->values[i] + rank : list->values[i];
        if (step > 0 || each != axis) {
            list->values[kept++] = each >= axis ? each + step : each;
        }
    }
    list->count = kept;
}

static void splice_list(qx_list *list, size_t at, size_t count, bool adds)
{
    int32_t *place = &list->values[at];
    const size_t after = list->count - at - (adds ? 0 : count);
    memmove(adds ? place + count : place, adds ? place : place + count, after * sizeof *place);
    memset(adds ? place : place + after, 0, count * sizeof *place);
    list->count = adds ? list->count + count : list->count - count;
}

static void splice_axis(qx_tensor *tensor, size_t axis, bool adds)
{
    qx_shape *shape = &tensor->shape;
    size_t *place = &shape->dims[axis];
    const size_t after = shape->rank - axis - !adds;
    memmove(place + adds, place + !adds, after * sizeof *place);
    shape->rank = adds ? shape->rank + 1 : shape->rank - 1;
    if (adds) {
        *place = 1;
    }
    if (tensor->quantization.per_channel && tensor->quantization.axis + adds > (int32_t)axis) {
        tensor->quantization.axis += adds ? 1 : -1;
    }
}

// One axis more, of length 1 and in front; or one less, the first of the shortest.
static void step_rank(draft *d, bool adds)
{
    const qx_shape frame = *frame_of(d);
    size_t axis = 0;
    for (size_t k = 0; !adds && k < frame.rank; k++) {
        axis = frame.dims[k] < frame.dims[axis] ? k : axis;
    }
    for (size_t i = 0; i < d->call.input_count + d->call.output_count; i++) {
        qx_tensor *tensor = tensor_at(d, i);
        if (lines_up(d, i, frame.rank - axis) && tensor->shape.rank <= frame.rank) {
            splice_axis(tensor, tensor->shape.rank - (frame.rank - axis), adds);
        }
    }
    const int32_t step = adds ? 1 : -1;
    qx_attrs *attrs = d->attrs;
    renumber(&attrs->axes, (int32_t)frame.rank, (int32_t)axis, step);
    if (qx_op_has_attr(d->call.op, QX_ATTR_PERM)) {
        renumber(&attrs->perm, (int32_t)frame.rank, (int32_t)axis, step);
        if (adds) {
            splice_list(&attrs->perm, 0, 1, true);
        }
    }
    if (qx_op_has_attr(d->call.op, QX_ATTR_PADDINGS) && attrs->paddings.count == 2 * frame.rank) {
        splice_list(&attrs->paddings, 2 * axis, 2, adds);
    }
    attrs->axis += attrs->has_axis && attrs->axis + adds > (int32_t)axis ? step : 0;
}

static void set_rank(draft *d, size_t unused, int64_t rank)
{
    (void)unused;
    for (int64_t now = (int64_t)frame_of(d)->rank; now != rank; now += now < rank ? 1 : -1) {
        step_rank(d, now < rank);
    }
}

// Exchanges two neighbours in perm.
static void swap_in_perm(draft *d, size_t first, int64_t unused)
{
    (void)unused;
    int32_t *pair = &d->attrs->perm.values[first];
    const int32_t held = pair[0];
    pair[0] = pair[1];
    pair[1] = held;
}

static void set_reduced(draft *d, size_t axis, int64_t value)
{
    const uint32_t dims = (qx_reduced_dims(&d->call) & ~QX_BIT(axis)) | (uint32_t)value << axis;
    qx_list *axes = &d->attrs->axes;
    axes->count = 0;
    for (int32_t k = 0; k < QX_MAX_RANK; k++) {
        if ((dims & QX_BIT(k)) != 0) {
            axes->values[axes->count++] = k;
        }
    }
}

// Further ones are like the last.
static void set_repeats(draft *d, size_t of_outputs, int64_t value)
{
    size_t *count = of_outputs ? &d->call.output_count : &d->call.input_count;
    qx_tensor **list = of_outputs ? &d->out : &d->in;
    qx_tensor *tensors = arena_take(d->memory, (size_t)value, sizeof *tensors);
    for (size_t i = 0; i < (size_t)value; i++) {
        tensors[i] = (*list)[i < *count ? i : *count - 1];
    }
    *count = (size_t)value;
    *list = tensors;
    d->call.inputs = d->in;
    d->call.outputs = d->out;
}

static void add_axis_choices(knob_list *knobs, const draft *d, size_t axis)
{
    const qx_shape *frame = frame_of(d);
    const size_t from_end = frame->rank - axis;
    for (size_t i = 0;
         i < 2 && qx_op_is(d->call.op, QX_BROADCASTS | QX_CONTRACTS) && frame->dims[axis] > 1;
         i++) {
        const qx_shape *shape = &d->in[i].shape;
        add_knob(knobs, (knob){arena_print(d->memory, "axis %zu of the %s input", axis,
                                           i == 0 ? "first" : "second"),
                               KNOB_CHOICE,
                               from_end > shape->rank || shape->dims[shape->rank - from_end] == 1,
                               0, 0, 1, &broadcast, set_broadcast, 2 * from_end + i});
    }
    if (qx_op_is(d->call.op, QX_REDUCES)) {
        add_knob(knobs, (knob){arena_print(d->memory, "axis %zu", axis), KNOB_CHOICE,
                               (qx_reduced_dims(&d->call) >> axis) & 1, 0, 0, 1, &reduced,
                               set_reduced, axis});
    }
    if (qx_op_has_attr(d->call.op, QX_ATTR_PERM) && from_end > 1) {
        const int32_t *pair = &d->attrs->perm.values[axis];
        add_knob(knobs,
                 (knob){arena_print(d->memory, "perm[%zu] and perm[%zu]", axis, axis + 1),
                        KNOB_CHOICE, pair[0] > pair[1], 0, 0, 1, &order, swap_in_perm, axis});
    }
}

void add_shape_knobs(knob_list *knobs, const draft *d)
{
    const qx_op op = d->call.op;
    if (qx_op_is(op, QX_WEIGHTED | QX_WINDOWED)) {
        add_layer_sizes(knobs, d);
        return;
    }
    const qx_shape *frame = frame_of(d);
    const size_t axes = frame->rank - (qx_op_is(op, QX_CONTRACTS) ? 2 : 0);
    for (size_t axis = 0; axis < axes; axis++) {
        add_axis_choices(knobs, d, axis);
    }
    for (size_t of_outputs = 0; of_outputs < 2; of_outputs++) {
        const qx_operand *last = of_outputs ? qx_output_operand(op, QX_MAX_OUTPUTS)
                                            : qx_input_operand(op, QX_MAX_INPUTS);
        const int64_t least =
            (int64_t)(of_outputs ? qx_output_counts(op) : qx_input_counts(op)).least;
        if ((last->roles & QX_REPEATED) != 0) {
            add_knob(knobs,
                     (knob){of_outputs ? "the number of outputs" : "the number of inputs",
                            KNOB_SIZE,
                            (int64_t)(of_outputs ? d->call.output_count : d->call.input_count),
                            least, least, QX_MAX_INPUTS, NULL, set_repeats, of_outputs});
        }
    }
    if (qx_op_is(op, QX_CONTRACTS)) {
        add_matrix_sizes(knobs, d);
    }
    for (size_t axis = 0; axis < axes; axis++) {
        add_size(knobs, arena_print(d->memory, "the length of axis %zu", axis), frame->dims[axis],
                 set_axis_length, frame->rank - axis);
    }
    add_knob(knobs, (knob){"the rank", KNOB_SIZE, (int64_t)frame->rank, 1, 1, QX_MAX_RANK - 2, NULL,
                           set_rank, 0});
}
