// Which elements an output is made from, rightly or by a wrong rule.
#include "probe_model.h"

static layer_form form_of_elementwise(const qx_call *call)
{
    const qx_op op = call->op;
    if (!qx_type_in(call->outputs->type, QX_SMALL_TYPES | QX_ONLY(QX_I32))) {
        return FORM_ELEMENT;
    }
    if (qx_operation_of(op)->is_conversion) {
        return call->outputs->quantization.count == 0  ? FORM_ELEMENT
               : call->inputs->type == QX_F32          ? FORM_QUOTIENT
               : call->inputs->quantization.count == 1 ? FORM_SCALED
                                                       : FORM_ELEMENT;
    }
    if (call->params == NULL || !qx_op_has_param(op, QX_PARAM_OUTPUT_MULTIPLIER)) {
        return FORM_ELEMENT;
    }
    if (call->input_count == 2) {
        return qx_op_has_param(op, QX_PARAM_LEFT_SHIFT) ? FORM_ADDITION : FORM_PRODUCT;
    }
    return qx_op_has_param(op, QX_PARAM_INPUT_MULTIPLIER) ? FORM_ELEMENT : FORM_SCALED;
}

static layer_form form_of(const qx_call *call)
{
    const qx_op op = call->op;
    if (call->output_count != 1 || !is_operand(call, 0) || qx_elements_of(call->outputs) == 0) {
        return FORM_UNKNOWN;
    }
    if (qx_op_is(op, QX_ELEMENTWISE)) {
        return form_of_elementwise(call);
    }
    if (call->params == NULL || !qx_type_in(call->inputs->type, QX_ACTIVATION_TYPES)) {
        return FORM_UNKNOWN;
    }
    if (qx_op_is_weighted(op)) {
        return FORM_WEIGHTED;
    }
    if (qx_op_is(op, QX_CONTRACTS)) {
        return FORM_PRODUCT;
    }
    if (qx_op_is(op, QX_WINDOWED)) {
        return qx_op_is(op, QX_AVERAGES) ? FORM_AVERAGE : FORM_LARGEST;
    }
    if (qx_op_is(op, QX_REDUCES)) {
        return FORM_REDUCTION;
    }
    return qx_op_is(op, QX_ROWWISE) && call->inputs->shape.rank != 0 ? FORM_ROW : FORM_UNKNOWN;
}

// A conversion works from its scales, so these stand in for its params.
static void derive_conversion(layer_view *view)
{
    const qx_call *call = view->call;
    const ref_range range = ref_range_of(call->outputs->type, call->attrs->narrow);
    view->params.activation_min = (int32_t)range.min;
    view->params.activation_max = (int32_t)range.max;
    view->params.input_offset = -zero_point_in(call, 0);
    view->params.output_offset = zero_point_in(call, THE_OUTPUT);
    view->channels = call->outputs->quantization.count;
    if (view->form == FORM_SCALED) {
        const ref_pair pair = view->steps->quantize_multiplier(
            (double)call->inputs->quantization.scales[0] / call->outputs->quantization.scales[0]);
        view->params.output_multiplier = pair.multiplier;
        view->params.output_shift = pair.shift;
    }
}

layer_view view_of(const qx_call *call, arena *memory)
{
    qx_call *own = arena_copy(memory, call, 1, sizeof *call);
    attach_params(own, memory);
    layer_view view = {.call = own,
                       .form = form_of(own),
                       .steps = ref_steps_for(qx_method_of_call(own)),
                       .channels = 1,
                       .depth = 1,
                       .terms = 1,
                       .sign = 1};
    if (view.form == FORM_UNKNOWN) {
        return view;
    }
    for (size_t i = 0; i < 2 && i < call->input_count; i++) {
        view.counts[i] = qx_elements_of(&call->inputs[i]);
    }
    if (own->params != NULL) {
        view.params = *own->params;
    }
    if ((view.form & (FORM_SCALED | FORM_QUOTIENT)) != 0 &&
        !qx_op_has_param(call->op, QX_PARAM_ACTIVATION_MIN)) {
        if (own->params == NULL) {
            derive_conversion(&view);
        } else {
            view.params.activation_min = (int32_t)qx_type_min(call->outputs->type);
            view.params.activation_max = (int32_t)qx_type_max(call->outputs->type);
        }
    }
    view.windowed = qx_op_is(call->op, QX_WINDOWED);
    if (view.form == FORM_WEIGHTED) {
        const qx_weighted_shape shape = qx_weighted_shape_of(own);
        view.wide = shape.wide;
        view.channels = shape.channels;
        view.terms = view.depth =
            qx_op_is(call->op, QX_CHANNELWISE) ? 1 : shape.input_channels / shape.groups;
    } else if (qx_op_is(call->op, QX_CONTRACTS)) {
        view.wide = call->inputs->type == QX_I16;
        view.terms = view.depth = qx_matmul_shape_of(own).depth;
    } else if (view.form == FORM_REDUCTION) {
        view.terms = view.depth = qx_reduced_count(own);
    } else if (view.form == FORM_ROW) {
        view.terms = view.depth = call->inputs->shape.dims[call->inputs->shape.rank - 1];
    }
    if (view.windowed) {
        view.window = qx_window_of(own);
        view.channels = call->outputs->shape.dims[3];
        view.terms *= (size_t)view.window.along[0].taps * (size_t)view.window.along[1].taps;
    }
    return view;
}

size_t channel_of(const layer_view *view, size_t element)
{
    const qx_tensor *output = view->call->outputs;
    if (view->form == FORM_QUOTIENT && output->quantization.per_channel) {
        element /= qx_layout_of(output, true, output->quantization.axis).inner;
    }
    return element % view->channels;
}

bool skips_or_pads(const layer_view *view)
{
    bool found = false;
    for (size_t d = 0; view->windowed && d < 2; d++) {
        const qx_slide *slide = &view->window.along[d];
        found = found || slide->stride > 1 || slide->dilation > 1 || slide->padding != 0;
    }
    return found;
}

// Of two attributes: 1 for both, swapped, the height's for both, or the width's.
static void confuse(int32_t *height, int32_t *width, int32_t way)
{
    const int32_t both[4][2] = {{1, 1}, {*width, *height}, {*height, *height}, {*width, *width}};
    *height = both[way][0];
    *width = both[way][1];
}

static qx_window window_under(const layer_view *view, fault wrong)
{
    qx_window window = view->window;
    qx_slide *rows = &window.along[0];
    qx_slide *columns = &window.along[1];
    if (wrong.kind == CONFUSES_STRIDES) {
        confuse(&rows->stride, &columns->stride, wrong.a);
    } else if (wrong.kind == CONFUSES_DILATIONS) {
        confuse(&rows->dilation, &columns->dilation, wrong.a);
    } else if (wrong.kind == SWAPS_WINDOW) {
        confuse(&rows->taps, &columns->taps, 1);
    } else if (wrong.kind == CONFUSES_PADDINGS && wrong.a != 0) {
        confuse(&rows->front, &columns->front, wrong.a);
    } else if (wrong.kind == CONFUSES_PADDINGS) {
        rows->front = columns->front = 0;
    } else if (wrong.kind == PADS_WRONG_SIDE) {
        rows->front = rows->padding - rows->front;
        columns->front = columns->padding - columns->front;
    }
    return window;
}

static term windowed_term(const layer_view *view, size_t element, size_t k, fault wrong)
{
    const qx_window window = window_under(view, wrong);
    const size_t height = (size_t)window.along[0].taps;
    const size_t width = (size_t)window.along[1].taps;
    const size_t channel = element % view->channels;
    const size_t pixel = element / view->channels;
    const size_t lines = pixel / (size_t)window.along[1].output;
    const size_t at[2] = {lines % (size_t)window.along[0].output,
                          pixel % (size_t)window.along[1].output};
    size_t tap[2] = {k / view->depth / width, k / view->depth % width};
    term found = {0};
    size_t place = wrong.kind == READS_FIRST_IMAGE ? 0 : lines / (size_t)window.along[0].output;
    for (size_t d = 0; d < 2; d++) {
        const qx_slide *slide = &window.along[d];
        int64_t position = (int64_t)at[d] * slide->stride - slide->front;
        if (wrong.kind == POSITION_WRAPS) {
            const int64_t half = INT64_C(1) << (wrong.a - 1);
            position = position < 0 ? position : (position + half) % (2 * half) - half;
        }
        position += (int64_t)tap[d] * slide->dilation;
        if (window.scatters) {
            const int64_t start = (int64_t)at[d] + slide->front - (int64_t)tap[d];
            position = start % slide->stride == 0 ? start / slide->stride : -1;
        }
        found.outside |= (position < 0 ? 1U : position >= slide->input ? 2U : 0U) << 2 * d;
        place = place * (size_t)slide->input + (size_t)position;
        if (wrong.kind == FLIPS_FILTER && (wrong.a >> d & 1) != 0) {
            tap[d] = (size_t)slide->taps - 1 - tap[d];
        }
    }
    const size_t inputs = view->call->inputs->shape.dims[3];
    const size_t weight =
        wrong.kind == TRANSPOSES_FILTER ? tap[1] * height + tap[0] : tap[0] * width + tap[1];
    if (qx_op_is(view->call->op, QX_CHANNELWISE)) {
        found.x =
            place * inputs +
            (wrong.kind == CHANNEL_MODULO ? channel % inputs : channel * inputs / view->channels);
        found.w = weight * view->channels + channel;
    } else {
        const size_t group = channel / (view->channels / (inputs / view->depth));
        found.x = place * inputs + group * view->depth + k % view->depth;
        found.w = (channel * height * width + weight) * view->depth + k % view->depth;
    }
    return found;
}

static size_t reduced_element(const qx_call *call, size_t element, size_t k)
{
    const uint32_t reduced = qx_reduced_dims(call);
    const qx_shape *shape = &call->inputs->shape;
    size_t place = 0;
    size_t stride = 1;
    for (size_t d = shape->rank; d-- > 0; stride *= shape->dims[d]) {
        size_t *rest = (reduced >> d & 1) != 0 ? &k : &element;
        place += *rest % shape->dims[d] * stride;
        *rest /= shape->dims[d];
    }
    return place;
}

static size_t broadcast_element(const qx_call *call, size_t input, size_t element)
{
    const qx_shape *own = &call->inputs[input].shape;
    const qx_shape *whole = &call->outputs->shape;
    size_t place = 0;
    size_t stride = 1;
    for (size_t d = 1; d <= own->rank && d <= whole->rank; d++) {
        const size_t size = own->dims[own->rank - d];
        place += size == 1 ? 0 : element % whole->dims[whole->rank - d] * stride;
        element /= whole->dims[whole->rank - d];
        stride *= size;
    }
    return place;
}

static size_t broadcast_matrix(const qx_call *call, size_t input, size_t batch)
{
    qx_tensor stacks[2] = {call->inputs[input], *call->outputs};
    stacks[0].shape.rank -= 2;
    stacks[1].shape.rank -= 2;
    return broadcast_element(&(qx_call){.inputs = stacks, .outputs = &stacks[1]}, 0, batch);
}

static term contracted_term(const qx_call *call, size_t element, size_t k)
{
    const qx_matmul_shape n = qx_matmul_shape_of(call);
    const size_t column = element % n.columns;
    const size_t row = element / n.columns % n.rows;
    const size_t batch = element / n.columns / n.rows;
    return (term){.x = broadcast_matrix(call, 0, batch) * n.rows * n.depth +
                       (call->attrs->adj_x ? k * n.rows + row : row * n.depth + k),
                  .w = broadcast_matrix(call, 1, batch) * n.depth * n.columns +
                       (call->attrs->adj_y ? column * n.depth + k : k * n.columns + column)};
}

term term_of(const layer_view *view, size_t element, size_t k, fault wrong)
{
    const qx_call *call = view->call;
    term found = {0};
    if (view->windowed) {
        found = windowed_term(view, element, k, wrong);
    } else if (view->form == FORM_WEIGHTED) {
        const size_t row = wrong.kind == READS_FIRST_IMAGE ? 0 : element / view->channels;
        found.x = row * view->depth + k;
        found.w = wrong.kind == TRANSPOSES_FILTER ? k * view->channels + element % view->channels
                                                  : element % view->channels * view->depth + k;
    } else if (qx_op_is(call->op, QX_CONTRACTS)) {
        found = contracted_term(call, element, k);
    } else if (view->form == FORM_REDUCTION) {
        found.x = reduced_element(call, element, k);
    } else if (view->form == FORM_ROW) {
        found.x = element - element % view->depth + k;
    } else if (wrong.kind == REPEATS_OPERANDS) {
        found.x = element % view->counts[0];
        found.w = element % view->counts[1];
    } else {
        found.x = broadcast_element(call, 0, element);
        found.w = call->input_count > 1 ? broadcast_element(call, 1, element) : 0;
    }
    found.x %= wrong.kind == INPUT_INDEX_WRAPS ? (size_t)1 << wrong.a : SIZE_MAX;
    found.w %= wrong.kind == FILTER_INDEX_WRAPS ? (size_t)1 << wrong.a : SIZE_MAX;
    found.w ^= wrong.kind == SWAPS_HALF_BYTES && call->inputs[1].type == QX_I4;
    return found;
}

bool *elements_read(const layer_view *view, size_t element, size_t input, arena *memory)
{
    const qx_call *call = view->call;
    if (view->form == FORM_UNKNOWN || (input > 1 && !is_bias(call, input))) {
        return NULL;
    }
    const size_t count = qx_elements_of(&call->inputs[input]);
    bool *read = arena_take(memory, count + 1, sizeof *read);
    for (size_t k = 0; k < view->terms && input <= 1; k++) {
        const term each = term_of(view, element, k, (fault){0});
        const size_t place = input == 1 ? each.w : each.outside == 0 ? each.x : count;
        read[place < count ? place : count] = true;
    }
    if (input == THE_BIAS && channel_of(view, element) < count) {
        read[channel_of(view, element)] = true;
    }
    return read;
}
