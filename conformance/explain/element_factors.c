// The factors of one output element: where it is, and the values that the reference passes through.
#include <math.h>

#include "core/layers.h"
#include "factors.h"
#include "ref/ref.h"

// What a loop over blocks leaves over.
static void read_tails(factor_reader *r, const char *things, size_t position, size_t count)
{
    r->of_tail = true;
    read_flag(r, LABEL(r, "in the last of the %s", things), NULL, position + 1 == count);
    for (size_t lanes = 2; lanes <= 32; lanes *= 2) {
        read_flag(r, LABEL(r, "in the last n mod %zu %s", lanes, things),
                  LABEL(r, "outside the last n mod %zu %s", lanes, things),
                  position >= count / lanes * lanes);
    }
    r->of_tail = false;
}

static void read_place_in_image(factor_reader *r, const qx_call *call, size_t pixel)
{
    const qx_window window = qx_window_of(call);
    const size_t width = (size_t)window.along[1].output;
    const size_t pixels = (size_t)window.along[0].output * width;
    const size_t at[2] = {pixel % pixels / width, pixel % width};
    static const char *const words[2][3] = {{"row", "top", "bottom"}, {"column", "left", "right"}};
    bool at_border = false;
    int64_t farthest = 0;
    read_count(r, "images", (double)(size_t)(pixel / pixels));
    for (size_t side = 0; side < 2; side++) {
        const qx_slide *slide = &window.along[side];
        const int64_t first = (int64_t)at[side] * slide->stride - slide->front;
        // A window that scatters has no place on the input.
        const bool before = !window.scatters && first < 0;
        const bool behind = !window.scatters &&
                            first + (int64_t)(slide->taps - 1) * slide->dilation >= slide->input;
        at_border = at_border || before || behind;
        farthest = !window.scatters && first > farthest ? first : farthest;
        read_count(r, LABEL(r, "output %ss", words[side][0]), (double)at[side]);
        read_flag(r, LABEL(r, "where the window hangs over the %s edge", words[side][1]), NULL,
                  before);
        read_flag(r, LABEL(r, "where the window hangs over the %s edge", words[side][2]), NULL,
                  behind);
        read_flag(r, LABEL(r, "in the last output %s", words[side][0]), NULL,
                  at[side] + 1 == (size_t)slide->output);
    }
    read_flag(r, "at borders, where the window hangs over the input",
              window.scatters ? NULL : "where the window lies inside the input", at_border);
    r->derived = true;
    read_bits(r, "the window's first row or column", (double)farthest);
    read_count(r, "pixels of an image", (double)(pixel % pixels));
    read_tails(r, "pixels of an image", pixel % pixels, pixels);
    r->derived = false;
}

// Where an element lies against the input. A count from the output's start would not do: what is
// behind an empty input is at 0.
static void read_place_in_padding(factor_reader *r, const qx_call *call, size_t element)
{
    static const char *const axes[] = {"last axis", "axis before the last",
                                       "third axis from the end", "fourth axis from the end"};
    const qx_shape *shape = &call->outputs->shape;
    bool outside = false;
    for (size_t k = 0; k < QX_MAX_RANK; k++) {
        bool before = false;
        bool behind = false;
        if (k < shape->rank) {
            const size_t axis = shape->rank - 1 - k;
            const int64_t at =
                (int64_t)(element % shape->dims[axis]) - call->attrs->paddings.values[2 * axis];
            element /= shape->dims[axis];
            before = at < 0;
            behind = at >= (int64_t)call->inputs->shape.dims[axis];
        }
        outside = outside || before || behind;
        if (k < QX_COUNT_OF(axes)) {
            read_flag(r, LABEL(r, "in the padding in front of the %s", axes[k]), NULL, before);
            read_flag(r, LABEL(r, "in the padding behind the %s", axes[k]), NULL, behind);
        }
    }
    read_flag(r, "in the padding", "outside the padding", outside);
}

static void read_place(factor_reader *r, const qx_call *call, size_t element)
{
    const qx_tensor *output = call->outputs;
    const size_t length = output->shape.rank != 0 ? output->shape.dims[output->shape.rank - 1] : 1;
    const bool has_channels = qx_op_is(call->op, QX_WEIGHTED | QX_WINDOWED);
    r->derived = has_channels || qx_op_is(call->op, QX_ROWWISE);
    read_count(r, "output elements", (double)element);
    read_tails(r, "elements", element, qx_elements_of(output));
    if (qx_op_has_attr(call->op, QX_ATTR_PADDINGS) && !has_channels &&
        qx_op_is(call->op, QX_ONLY_MOVES)) {
        read_place_in_padding(r, call, element);
        return;
    }
    r->derived = !r->derived;
    const char *things = has_channels ? "channels" : "elements of a row";
    read_count(r, things, (double)(element % length));
    read_tails(r, things, element % length, length);
    read_flag(r, LABEL(r, "in the odd %s, counted from 0", things),
              LABEL(r, "in the even %s, counted from 0", things), element % length % 2 != 0);
    if (qx_op_is(call->op, QX_WINDOWED)) {
        read_place_in_image(r, call, element / length);
    } else {
        read_count(r, "rows", (double)(size_t)(element / length));
    }
    r->derived = false;
}

// The first of the names that the trace has.
static double step_of(const ref_trace *trace, const char *const *names)
{
    for (; *names != NULL; names++) {
        for (size_t i = 0; i < trace->count; i++) {
            if (strcmp(trace->steps[i].name, *names) == 0) {
                return trace->steps[i].value;
            }
        }
    }
    return NAN;
}

#define STEP(trace, ...) step_of(trace, (const char *const[]){__VA_ARGS__, NULL})

static double where_known(double value, bool holds)
{
    return isnan(value) ? value : holds;
}

static double off_a_tie(double value)
{
    return fabs(value - floor(value) - 0.5);
}

static void read_rounding(factor_reader *r, const qx_call *call, const ref_trace *trace)
{
    const double value = STEP(trace, "quotient", "exact product", "average", "product");
    const double shift = STEP(trace, "shift");
    // Double rounding has a tie of its own in each of its two steps.
    const double scale = exp2(shift);
    const bool second_tie = off_a_tie(STEP(trace, "after the multiply") * scale) == 0;
    const bool tie =
        off_a_tie(value) == 0 || second_tie || (scale < 1 && off_a_tie(value / scale) == 0);
    const bool near = tie || off_a_tie(value) <= fmin(0x1p-20 * fmax(1, fabs(value)), 0.05);
    if (qx_type_in((qx_type)QX_I8, qx_output_operand(call->op, 0)->types) ||
        qx_type_in((qx_type)QX_I32, qx_output_operand(call->op, 0)->types)) {
        read_flag(r, "at ties", NULL, where_known(value, tie));
        read_flag(r, "at or next to ties", NULL, where_known(value, near));
    }
    // A quotient that underflows keeps its sign.
    read_flag(r, "for negative values", NULL, where_known(value, signbit(value) != 0));
    read_flag(r, "for positive values", NULL, where_known(value, value > 0));
    read_flag(r, "where the shift is to the left", NULL, where_known(shift, shift > 0));
    read_bits(r, "the rounded result, before its zero point,", STEP(trace, "rescaled", "rounded"));
}

static void read_clamp(factor_reader *r, const qx_call *call, size_t element,
                       const ref_trace *trace)
{
    const qx_tensor *output = call->outputs;
    const bool codes = qx_type_in(output->type, QX_INTEGER_TYPES);
    const double want = (double)qx_load_element(output->type, output->data, element);
    const double least = codes ? (double)qx_type_min(output->type) : (double)NAN;
    const double most = codes ? (double)qx_type_max(output->type) : (double)NAN;
    const double unclamped = STEP(trace, "plus zero point", "unclamped", "pooled");
    read_flag(r, "where the result is clamped", NULL, where_known(unclamped, unclamped != want));
    read_flag(r, "where the result is clamped from below", NULL,
              where_known(unclamped, unclamped < want));
    read_flag(r, "where the result is clamped from above", NULL,
              where_known(unclamped, unclamped > want));
    read_flag(r, "where the result, before the clamp, leaves the output's type", NULL,
              where_known(unclamped, unclamped < least || unclamped > most));
    read_flag(r, "where the right result is the type's lowest code", NULL, want == least);
    read_flag(r, "where the right result is the type's highest code", NULL, want == most);
    read_flag(r, "where the right result is a negative code", NULL, codes && want < 0);
}

static void read_sums(factor_reader *r, const qx_call *call, size_t element, const ref_trace *trace)
{
    if (qx_op_is_weighted(call->op)) {
        const qx_tensor *bias = qx_bias_of(call);
        const size_t channel = element % qx_weighted_shape_of(call).channels;
        const double term =
            bias != NULL ? (double)qx_load_element(bias->type, bias->data, channel) : 0;
        const double accumulator = STEP(trace, "accumulator");
        read_flag(r, "where the bias is not 0", NULL, term != 0);
        read_flag(r, "where the bias is negative", NULL, term < 0);
        read_bits(r, "the bias", term);
        read_bits(r, "the sum of products", accumulator - term);
        read_bits(r, "the accumulator, with its bias,", accumulator);
    } else if (qx_op_is(call->op, QX_WINDOWED | QX_REDUCES)) {
        read_bits(r, qx_op_is(call->op, QX_WINDOWED) ? "the window's sum" : "the sum",
                  STEP(trace, "sum"));
    } else if (qx_op_is(call->op, QX_ELEMENTWISE)) {
        read_bits(r, "the product", STEP(trace, "product"));
    }
}

// The code of an input that an element comes from; NAN for a float.
static double code_under(const qx_call *call, const qx_tensor *input, size_t element)
{
    const qx_shape *shape = &call->outputs->shape;
    if (!qx_type_in(input->type, QX_INTEGER_TYPES) || input->data == NULL ||
        qx_elements_of(input) == 0 || input->shape.rank > shape->rank) {
        return NAN;
    }
    size_t index = 0;
    size_t stride = 1;
    for (size_t k = 1; k <= input->shape.rank; k++) {
        const size_t length = input->shape.dims[input->shape.rank - k];
        index += element % shape->dims[shape->rank - k] % length * stride;
        element /= shape->dims[shape->rank - k];
        stride *= length;
    }
    return (double)qx_load_element(input->type, input->data, index);
}

static void read_ends(factor_reader *r, const char *whose, const qx_tensor *input, double code)
{
    const bool known = !isnan(code);
    read_flag(r, LABEL(r, "where the %s's code is its type's lowest", whose), NULL,
              known && code == (double)qx_type_min(input->type));
    read_flag(r, LABEL(r, "where the %s's code is its type's highest", whose), NULL,
              known && code == (double)qx_type_max(input->type));
}

static void read_operands(factor_reader *r, const qx_call *call, size_t element)
{
    const double code = code_under(call, call->inputs, element);
    if (qx_op_is(call->op, QX_BROADCASTS)) {
        const double second = code_under(call, &call->inputs[1], element);
        const double centred[2] = {code - operand_zero_point(call, 0),
                                   second - operand_zero_point(call, 1)};
        read_ends(r, "first input", &call->inputs[0], code);
        read_ends(r, "second input", &call->inputs[1], second);
        read_bits(r, "the first input's code less its zero point", centred[0]);
        read_bits(r, "the second input's code less its zero point", centred[1]);
        read_bits(r, "an input's code less its zero point",
                  fabs(centred[0] + 0.5) > fabs(centred[1] + 0.5) ? centred[0] : centred[1]);
    } else if (qx_op_is(call->op, QX_ELEMENTWISE | QX_ROWWISE)) {
        read_flag(r, "where the input's code is negative", NULL, where_known(code, code < 0));
        read_flag(r, "where the input's code is above 127", NULL, where_known(code, code > 127));
        read_ends(r, "input", call->inputs, code);
        read_bits(r, "the input's code", code);
        read_bits(r, "the input's code less its zero point",
                  call->inputs->quantization.count > 1 ? (double)NAN
                                                       : code - operand_zero_point(call, 0));
    }
    if (qx_op_is(call->op, QX_ROWWISE)) {
        const size_t length = call->inputs->shape.dims[call->inputs->shape.rank - 1];
        double largest = code;
        double smallest = code;
        for (size_t i = element - element % length, end = i + length; i < end; i++) {
            const double each = (double)qx_load_element(call->inputs->type, call->inputs->data, i);
            largest = fmax(largest, each);
            smallest = fmin(smallest, each);
        }
        read_bits(r, "a code less the largest of its row", code - largest);
        read_bits(r, "the row's smallest code less its largest", smallest - largest);
    }
}

void read_element_factors(factor_reader *r, const qx_call *call, size_t element, bool traced)
{
    ref_trace trace = {.element = element};
    if (traced) {
        // This writes nothing, so the outputs can stay the case's own.
        (void)ref_compute(call, &(ref_run){.trace = &trace, .traced_only = true});
    }
    read_place(r, call, element);
    r->of_data = true;
    read_sums(r, call, element, &trace);
    read_rounding(r, call, &trace);
    read_clamp(r, call, element, &trace);
    read_operands(r, call, element);
    r->of_data = false;
}
