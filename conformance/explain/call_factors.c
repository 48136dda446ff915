// The factors of a whole call, from its operation's traits, roles and attributes.
#include <math.h>

#include "core/layers.h"
#include "core/stated.h"
#include "factors.h"

static double dim_from_end(const qx_tensor *tensor, size_t from_end)
{
    const qx_shape *shape = &tensor->shape;
    return from_end <= shape->rank ? (double)shape->dims[shape->rank - from_end] : 1;
}

static bool has_second_operand(qx_op op)
{
    return qx_op_is(op, QX_WEIGHTED | QX_BROADCASTS | QX_CONTRACTS);
}

int32_t operand_zero_point(const qx_call *call, size_t operand)
{
    if (qx_is_stated_by_params(call)) {
        const qx_params *params = call->params;
        const int64_t offset = operand == 0                  ? params->input_offset
                               : qx_op_is_weighted(call->op) ? params->filter_offset
                                                             : params->input2_offset;
        return operand == 2 ? params->output_offset : (int32_t)-offset;
    }
    const qx_tensor *tensor = operand == 2 ? call->outputs : &call->inputs[operand];
    for (size_t c = 0; c < tensor->quantization.count; c++) {
        if (qx_zero_point_of(tensor, c) != 0) {
            return qx_zero_point_of(tensor, c);
        }
    }
    return 0;
}

static void read_type(factor_reader *r, const char *role, qx_type type, qx_types possible)
{
    for (qx_type each = QX_F64; each <= QX_BOOL; each++) {
        if (qx_type_in(each, possible) && possible != QX_ONLY(each)) {
            read_flag(r, LABEL(r, "when the %s is %s", role, qx_type_name(each)),
                      LABEL(r, "when the %s is not %s", role, qx_type_name(each)), type == each);
        }
    }
}

static void read_types(factor_reader *r, const qx_call *call)
{
    const qx_type input = call->inputs->type;
    read_flag(r, "with an 8-bit input", NULL, qx_type_in(input, QX_BYTE_TYPES));
    read_type(r, "input", input, qx_input_operand(call->op, 0)->types);
    r->derived = qx_op_is_layer(call->op); // it mostly follows the input's
    read_type(r, "output", call->outputs->type, qx_output_operand(call->op, 0)->types);
    r->derived = false;
    if (qx_op_is_weighted(call->op)) {
        const qx_tensor *bias = qx_bias_of(call);
        read_type(r, "filter", call->inputs[1].type, qx_input_operand(call->op, 1)->types);
        read_flag(r, "with a bias", "without a bias", bias != NULL);
        read_flag(r, "with a 64-bit accumulator", "with a 32-bit accumulator",
                  qx_weighted_shape_of(call).wide);
    } else {
        read_flag(r, "when the input and the output have one type",
                  "when the input's type and the output's differ", input == call->outputs->type);
    }
}

static void read_zero_point(factor_reader *r, const char *whose, int32_t zero_point)
{
    read_flag(r, LABEL(r, "when the %s's zero point is not 0", whose),
              LABEL(r, "when the %s's zero point is 0", whose), zero_point != 0);
    read_flag(r, LABEL(r, "when the %s's zero point is negative", whose), NULL, zero_point < 0);
    read_flag(r, LABEL(r, "when the %s's zero point is positive", whose), NULL, zero_point > 0);
}

static bool have_one_scale(const qx_tensor *a, const qx_tensor *b)
{
    return a->quantization.scales != NULL && b->quantization.scales != NULL &&
           a->quantization.count == 1 && b->quantization.count == 1 &&
           a->quantization.scales[0] == b->quantization.scales[0];
}

static void read_encodings(factor_reader *r, const qx_call *call)
{
    const int32_t input = operand_zero_point(call, 0);
    const int32_t output = operand_zero_point(call, 2);
    read_zero_point(r, "input", input);
    read_zero_point(r, "output", output);
    if (has_second_operand(call->op)) {
        read_zero_point(r, qx_op_is_weighted(call->op) ? "filter" : "second input",
                        operand_zero_point(call, 1));
    }
    if (qx_op_is(call->op, QX_BROADCASTS)) {
        read_flag(r, "when the inputs' zero points differ", NULL,
                  input != operand_zero_point(call, 1));
        read_flag(r, "when the inputs' scales are equal", "when the inputs' scales differ",
                  have_one_scale(&call->inputs[0], &call->inputs[1]));
    }
    if (!qx_op_is_weighted(call->op)) {
        read_flag(r, "when the input's zero point and the output's differ", NULL, input != output);
        read_flag(r, "when the input's scale is the output's", NULL,
                  have_one_scale(call->inputs, call->outputs));
    }
    bool per_channel = call->outputs->quantization.count > 1;
    for (size_t i = 0; i < call->input_count; i++) {
        per_channel = per_channel || call->inputs[i].quantization.count > 1;
    }
    const qx_params *params = call->params;
    bool left = params != NULL && params->output_shift > 0;
    for (size_t c = 0; params != NULL && params->shifts != NULL && c < params->channels; c++) {
        left = left || params->shifts[c] > 0;
        per_channel = per_channel || params->shifts[c] != params->shifts[0] ||
                      params->multipliers[c] != params->multipliers[0];
    }
    read_flag(r, "with a scale for each channel", "with one scale for all channels", per_channel);
    r->of_data = true; // since scales are fitted to the data
    read_flag(r, "with a left shift", NULL, left);
    r->of_data = false;
}

static void read_attributes(factor_reader *r, const qx_call *call)
{
    for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
        const qx_attribute *about = &qx_attributes[attr];
        if (!qx_op_has_attr(call->op, attr) || attr == QX_ATTR_ACCUMULATOR) {
            continue;
        }
        int32_t words[QX_ATTR_MAX_WORDS] = {0};
        qx_attr_get(call->attrs, attr, words);
        for (size_t i = 0; about->kind == QX_KIND_NAME && i < about->names->count; i++) {
            const char *value = qx_name_of(about->names, (int32_t)i);
            read_flag(r, LABEL(r, "when the %s is %s", about->name, value),
                      i != 0 ? NULL
                      : attr == QX_ATTR_ACTIVATION
                          ? "with a fused activation"
                          : LABEL(r, "when the %s is not %s", about->name, value),
                      words[0] == (int32_t)i);
        }
        if (about->kind == QX_KIND_BOOL) {
            read_flag(r, LABEL(r, "with %s", about->name), LABEL(r, "without %s", about->name),
                      words[0] != 0);
        } else if (about->kind == QX_KIND_I32) {
            read_count(r, LABEL(r, "the attribute %s", about->name), words[0]);
        } else if (about->kind == QX_KIND_F32 || about->kind == QX_KIND_F64) {
            read_flag(r, NULL, LABEL(r, "when %s is not its default", about->name),
                      qx_attr_is_default(call->attrs, attr));
        }
    }
}

static void read_window(factor_reader *r, const qx_call *call)
{
    const qx_window window = qx_window_of(call);
    const qx_slide *down = &window.along[0];
    const qx_slide *across = &window.along[1];
    const bool filters = qx_op_is_weighted(call->op);
    const char *what = filters ? "filter" : "window";
    static const char *const words[2][3] = {{"height", "top", "bottom"},
                                            {"width", "left", "right"}};
    for (size_t side = 0; side < 2; side++) {
        const qx_slide *slide = &window.along[side];
        const char *name = words[side][0];
        r->derived = false;
        read_count(r, LABEL(r, "the %s's %s", what, name), slide->taps);
        read_count(r, LABEL(r, "the stride along the %s", name), slide->stride);
        read_count(r, LABEL(r, "the dilation along the %s", name), slide->dilation);
        read_length(r, LABEL(r, "the input's %s", name), slide->input);
        read_count(r, LABEL(r, "the %s padding", words[side][1]), slide->front);
        read_count(r, LABEL(r, "the %s padding", words[side][2]), slide->padding - slide->front);
        r->derived = true;
        read_length(r, LABEL(r, "the output's %s", name), slide->output);
        read_flag(r, LABEL(r, "when the %s's %s, dilated, is above the input's", what, name), NULL,
                  (int64_t)(slide->taps - 1) * slide->dilation >= slide->input);
        read_flag(r, LABEL(r, "when the %s and %s padding differ", words[side][1], words[side][2]),
                  NULL, slide->front != slide->padding - slide->front);
    }
    read_count(r, LABEL(r, "the number of taps in the %s", what),
               (double)down->taps * across->taps);
    read_length(r, "the number of pixels in an output image",
                (double)down->output * across->output);
    read_count(r, "the number of pixels in an input image", (double)down->input * across->input);
    read_count(r, "the longer side of the input", fmax(down->input, across->input));
    read_flag(r, "with a stride above 1", NULL, down->stride > 1 || across->stride > 1);
    read_flag(r, "with a dilation above 1", NULL, down->dilation > 1 || across->dilation > 1);
    read_flag(r, window.scatters ? "when padding crops the output" : "when the input is padded",
              window.scatters ? "when padding crops nothing" : "when the input is not padded",
              down->padding != 0 || across->padding != 0);
    read_flag(r, "with unequal strides", NULL, down->stride != across->stride);
    read_flag(r, "with unequal dilations", NULL, down->dilation != across->dilation);
    read_flag(r, "when the top and left padding differ", NULL, down->front != across->front);
    read_flag(r, LABEL(r, "when the %s is not square", what), NULL, down->taps != across->taps);
    read_flag(r, "when the input's height and width differ", NULL, down->input != across->input);
    read_flag(r, "when an output image has another number of pixels than an input image", NULL,
              (int64_t)down->input * across->input != (int64_t)down->output * across->output);
    r->derived = false;
}

static void read_layer_sizes(factor_reader *r, const qx_call *call)
{
    const double channels = dim_from_end(call->outputs, 1);
    const bool weighted = qx_op_is_weighted(call->op);
    const qx_weighted_shape shape = weighted ? qx_weighted_shape_of(call) : (qx_weighted_shape){0};
    read_length(r, "the batch size",
                weighted ? (double)shape.batch : (double)call->inputs->shape.dims[0]);
    read_length(r, weighted ? "the number of output channels" : "the number of channels", channels);
    if (!weighted) {
        return;
    }
    read_length(r, "the number of input channels", (double)shape.input_channels);
    if (!qx_op_is(call->op, QX_CHANNELWISE)) {
        static const char *const nouns[] = {"the batch size", "the number of input channels",
                                            "the number of output channels"};
        read_equalities(r, nouns, (size_t[]){shape.batch, shape.input_channels, shape.channels});
    }
    if (qx_op_is(call->op, QX_CHANNELWISE)) {
        read_length(r, "the depth multiplier", channels / (double)shape.input_channels);
    } else if (qx_op_has_attr(call->op, QX_ATTR_DILATION)) {
        read_flag(r, "with more than one group", NULL, shape.groups > 1);
    }
    r->derived = true;
    const double weights = (double)qx_elements_of(&call->inputs[1]);
    read_count(r, "the number of weights", weights);
    if (qx_op_is(call->op, QX_WINDOWED) && !qx_op_is(call->op, QX_CHANNELWISE)) {
        read_length(r,
                    shape.window.scatters ? "the number of weights in a channel"
                                          : "the number of products in a sum",
                    weights / channels);
    }
    r->derived = false;
}

static void read_moves(factor_reader *r, const qx_call *call)
{
    const qx_shape *shape = &call->inputs->shape;
    const size_t rank = shape->rank;
    if (qx_op_has_attr(call->op, QX_ATTR_PERM)) {
        const int32_t *perm = call->attrs->perm.values;
        bool identity = true;
        bool undoes_itself = true;
        for (size_t d = 0; d < rank; d++) {
            identity = identity && perm[d] == (int32_t)d;
            undoes_itself = undoes_itself && perm[(size_t)perm[d] % rank] == (int32_t)d;
        }
        double stride = 1;
        for (size_t d = rank; d > 0 && (int32_t)d - 1 != perm[rank - 1]; d--) {
            stride *= (double)shape->dims[d - 1];
        }
        read_flag(r, "when perm is the identity", "when perm is not the identity", identity);
        read_flag(r, NULL, "when perm is not its own inverse", undoes_itself);
        read_flag(r, "when perm moves the last axis", "when perm keeps the last axis",
                  rank != 0 && perm[rank - 1] != (int32_t)rank - 1);
        read_count(r, "the input's stride along the output's last axis", stride);
    }
    static const char *const axes[] = {"last axis", "axis before the last",
                                       "third axis from the end", "fourth axis from the end"};
    for (size_t k = 0; k < QX_COUNT_OF(axes); k++) {
        if (qx_op_has_attr(call->op, QX_ATTR_PADDINGS)) {
            const int32_t *pair = &call->attrs->paddings.values[k < rank ? 2 * (rank - 1 - k) : 0];
            const bool has = k < rank;
            read_flag(r, LABEL(r, "when the %s is padded", axes[k]), NULL,
                      has && (pair[0] != 0 || pair[1] != 0));
            read_flag(r, LABEL(r, "when the %s is padded in front", axes[k]), NULL,
                      has && pair[0] != 0);
            read_flag(r, LABEL(r, "when the %s is padded behind", axes[k]), NULL,
                      has && pair[1] != 0);
            read_flag(r, LABEL(r, "when the two paddings of the %s differ", axes[k]), NULL,
                      has && pair[0] != pair[1]);
        }
        if (qx_op_is(call->op, QX_REDUCES)) {
            read_flag(r, LABEL(r, "when the %s is reduced", axes[k]),
                      LABEL(r, "when the %s is not reduced", axes[k]),
                      k < rank && (qx_reduced_dims(call) & QX_BIT(rank - 1 - k)) != 0);
        }
        if (k != 0) {
            read_count(r, LABEL(r, "the length of the input's %s", axes[k]),
                       k < rank ? dim_from_end(call->inputs, k + 1) : (double)NAN);
        }
    }
}

static void read_tensor_sizes(factor_reader *r, const qx_call *call)
{
    const qx_tensor *input = call->inputs;
    const double elements = (double)qx_elements_of(input);
    const double results = (double)qx_elements_of(call->outputs);
    if (qx_op_is(call->op, QX_ELEMENTWISE)) {
        read_length(r, "the number of elements", results);
    }
    if (qx_op_is(call->op, QX_REDUCES)) {
        read_length(r, "the number of elements in each result", (double)qx_reduced_count(call));
    }
    if (qx_op_is(call->op, QX_BROADCASTS)) {
        const double second = (double)qx_elements_of(&call->inputs[1]);
        read_flag(r, "when the first input is a single element", NULL, elements == 1);
        read_flag(r, "when the second input is a single element",
                  "when the second input has several elements", second == 1);
        read_flag(r, "when the first input is broadcast", NULL, elements < results);
        read_flag(r, "when the second input is broadcast", NULL, second < results);
        read_flag(r, "when an input is broadcast", "when neither input is broadcast",
                  elements < results || second < results);
    }
    const bool rowwise = qx_op_is(call->op, QX_ROWWISE);
    read_length(r, rowwise ? "the length of a row" : "the length of the input's last axis",
                dim_from_end(input, 1));
    read_count(r, "the input's rank", (double)input->shape.rank);
    read_count(r, "the number of inputs", (double)call->input_count);
    read_count(r, "the number of outputs", (double)call->output_count);
    read_moves(r, call);
    r->derived = !rowwise;
    read_count(r, rowwise ? "the number of rows" : "the number of rows along the last axis",
               elements / dim_from_end(input, 1));
    r->derived = true;
    read_count(r, "the length of the output's last axis", dim_from_end(call->outputs, 1));
    if (qx_op_has_attr(call->op, QX_ATTR_AXIS) && qx_op_is_layer(call->op)) {
        read_flag(r, "along the last axis", "along an axis other than the last",
                  qx_axis_of(call) + 1 == input->shape.rank);
        read_flag(r, "along the first axis", "along an axis other than the first",
                  qx_axis_of(call) == 0);
    }
    const qx_quantization *to = &call->outputs->quantization;
    const qx_quantization *codes = to->per_channel ? to : &input->quantization;
    read_flag(r, "when the channels are not along the last axis", NULL,
              codes->per_channel && (size_t)codes->axis + 1 != input->shape.rank);
}

// The largest distance of a weight from its zero point.
static double widest_weight(const qx_call *call)
{
    const qx_tensor *filter = &call->inputs[1];
    const size_t count = filter->data != NULL ? qx_elements_of(filter) : 0;
    const double zero_point = operand_zero_point(call, 1);
    double widest = 0;
    for (size_t i = 0; i < count; i++) {
        widest =
            fmax(widest, fabs((double)qx_load_element(filter->type, filter->data, i) - zero_point));
    }
    return widest;
}

static void read_codes(factor_reader *r, const qx_call *call)
{
    const qx_tensor *input = call->inputs;
    double least = NAN;
    double most = NAN;
    const bool has_codes = input->data != NULL && qx_type_in(input->type, QX_INTEGER_TYPES);
    const size_t count = has_codes ? qx_elements_of(input) : 0;
    for (size_t i = 0; i < count; i++) {
        const double code = (double)qx_load_element(input->type, input->data, i);
        least = code >= least ? least : code;
        most = code <= most ? most : code;
    }
    const double zero_point = operand_zero_point(call, 0);
    r->of_data = true;
    read_flag(r, "when the input has a negative code", NULL, least < 0);
    read_flag(r, "when an input code less its zero point leaves -128..127", NULL,
              least - zero_point < INT8_MIN || most - zero_point > INT8_MAX);
    read_flag(r, "when the input has a code above 127", NULL, most > INT8_MAX);
    read_flag(r, "when the input has its type's lowest code", NULL,
              count != 0 && least == (double)qx_type_min(input->type));
    read_flag(r, "when the input has its type's highest code", NULL,
              count != 0 && most == (double)qx_type_max(input->type));
    if (qx_op_is_weighted(call->op)) {
        read_flag(r,
                  "when the largest input and weight, less their zero points, have a product "
                  "beyond 16 bits",
                  NULL,
                  fmax(most - zero_point, zero_point - least) * widest_weight(call) > INT16_MAX);
    }
    r->of_data = false;
}

void read_call_factors(factor_reader *r, const qx_call *call)
{
    read_types(r, call);
    read_encodings(r, call);
    read_attributes(r, call);
    if (qx_op_is(call->op, QX_WEIGHTED | QX_WINDOWED)) {
        read_layer_sizes(r, call);
    } else {
        read_tensor_sizes(r, call);
    }
    if (qx_op_is(call->op, QX_CONTRACTS)) {
        const qx_matmul_shape shape = qx_matmul_shape_of(call);
        static const char *const nouns[] = {"the number of rows", "the number of products in a sum",
                                            "the number of columns"};
        const size_t sizes[] = {shape.rows, shape.depth, shape.columns};
        for (size_t i = 0; i < QX_COUNT_OF(sizes); i++) {
            read_length(r, nouns[i], (double)sizes[i]);
        }
        read_equalities(r, nouns, sizes);
    }
    if (qx_op_is(call->op, QX_WINDOWED)) {
        read_window(r, call);
    }
    r->derived = true;
    read_count(r, "the number of input elements", (double)qx_elements_of(call->inputs));
    read_count(r, "the number of output elements", (double)qx_elements_of(call->outputs));
    r->derived = false;
    if (!qx_op_is(call->op, QX_ELEMENTWISE)) {
        read_codes(r, call);
    }
}
