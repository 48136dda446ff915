// Mistakes in layers: their windows, their sums and their params.
#include <math.h>
#include <stdlib.h>

#include "drivers/matrix.h"
#include "groups.h"
#include "pooling.h"

static int32_t code_zero(int32_t zero_point)
{
    (void)zero_point;
    return 0;
}

static int32_t input_offset(int32_t zero_point)
{
    return -zero_point;
}

// A convolution's padding comes from code_zero.
static void fill_with_zero(evaluation *e)
{
    if (!qx_op_is_weighted(e->call->op)) {
        e->params.output_offset = 0;
    }
}

static void larger_half(evaluation *e)
{
    e->params.padding_top = e->window.along[0].padding - e->params.padding_top;
    e->params.padding_left = e->window.along[1].padding - e->params.padding_left;
}

static void undilated(evaluation *e)
{
    e->window.along[0].dilation = e->window.along[1].dilation = 1;
}

// The first tap falls where the last one should, and the others go backwards from there.
static void turn_around(qx_slide *slide, int32_t *front)
{
    *front -= (slide->taps - 1) * slide->dilation;
    slide->dilation = -slide->dilation;
}

static void flipped(evaluation *e)
{
    turn_around(&e->window.along[0], &e->params.padding_top);
    turn_around(&e->window.along[1], &e->params.padding_left);
}

static void swap(int32_t *a, int32_t *b)
{
    const int32_t kept = *a;
    *a = *b;
    *b = kept;
}

static void swap_strides(evaluation *e)
{
    swap(&e->window.along[0].stride, &e->window.along[1].stride);
}

static void swap_dilations(evaluation *e)
{
    swap(&e->window.along[0].dilation, &e->window.along[1].dilation);
}

static void use_one_stride(evaluation *e)
{
    e->window.along[1].stride = e->window.along[0].stride;
}

static void use_one_dilation(evaluation *e)
{
    e->window.along[1].dilation = e->window.along[0].dilation;
}

static void use_widths_dilation(evaluation *e)
{
    e->window.along[0].dilation = e->window.along[1].dilation;
}

static size_t interleaved_source(size_t channel, size_t input_channels, size_t channels)
{
    (void)channels;
    return channel % input_channels;
}

static int64_t whole_window(const evaluation *e, size_t i)
{
    const double size = (double)e->window.along[0].taps * e->window.along[1].taps;
    const double average = ref_note(e, i, "sum", ref_pool_of(e, i).sum) / size;
    return ref_pooled_code(e, i, e->steps->round(ref_note(e, i, "average", average)));
}

// The products of `values + raise` saturate in pairs; what `raise` adds is taken off exactly.
static int64_t sum_saturated_pairs(const double *values, double raise, const double *weights,
                                   size_t count)
{
    double sum = 0;
    for (size_t first = 0; first < count; first += 2) {
        double pair = 0;
        for (size_t i = first; i < first + 2 && i < count; i++) {
            pair += (values[i] + raise) * weights[i];
            sum -= raise * weights[i];
        }
        sum += fmax(INT16_MIN, fmin(pair, INT16_MAX));
    }
    return (int64_t)sum;
}

static int64_t pairs_of_unsigned_codes(const double *values, int32_t offset, const double *weights,
                                       size_t count)
{
    return sum_saturated_pairs(values, 128 - offset, weights, count);
}

static int64_t pairs_of_centred_codes(const double *values, int32_t offset, const double *weights,
                                      size_t count)
{
    (void)offset;
    return sum_saturated_pairs(values, 0, weights, count);
}

static int32_t low_16_bits(int64_t value)
{
    return (int32_t)((value - INT16_MIN) & UINT16_MAX) + INT16_MIN;
}

static int64_t sum_in_16_bits(const double *values, int32_t offset, const double *weights,
                              size_t count)
{
    (void)offset;
    return low_16_bits(ref_dot_product(values, weights, count));
}

static int64_t sum_without_tail(const double *values, int32_t offset, const double *weights,
                                size_t count)
{
    (void)offset;
    return ref_dot_product(values, weights, count - count % 4);
}

static int64_t total_in_16_bits(const ref_steps *steps, int32_t products, int32_t bias,
                                ref_pair pair)
{
    return steps->rescale(low_16_bits((int64_t)products + bias), pair);
}

static int64_t bias_after_rescale(const ref_steps *steps, int32_t products, int32_t bias,
                                  ref_pair pair)
{
    return (int64_t)steps->rescale(products, pair) + bias;
}

static int64_t bias_rescaled_apart(const ref_steps *steps, int32_t products, int32_t bias,
                                   ref_pair pair)
{
    return (int64_t)steps->rescale(products, pair) + steps->rescale(bias, pair);
}

static int64_t read_zero(const qx_tensor *old, size_t element)
{
    (void)old;
    (void)element;
    return 0;
}

static void drop_bias(ref_misreading *copy)
{
    if (qx_bias_of(&copy->call) != NULL) {
        ref_recode_input(copy, 2, copy->inputs[2].type, read_zero);
    }
}

static int64_t read_within_127(const qx_tensor *old, size_t element)
{
    const int64_t weight = qx_load_element(old->type, old->data, element);
    return weight + (weight == INT8_MIN);
}

static void clip_weights(ref_misreading *copy)
{
    ref_recode_input(copy, 1, copy->inputs[1].type, read_within_127);
}

static bool reads_images(qx_op op)
{
    return qx_op_is(op, QX_WEIGHTED | QX_WINDOWED);
}

static int64_t read_first_image(const qx_tensor *old, size_t element)
{
    const size_t image = qx_layout_of(old, old->shape.rank > 1, 0).inner;
    return qx_load_element(old->type, old->data, element % image);
}

static void stay_on_first_image(ref_misreading *copy)
{
    ref_recode_input(copy, 0, copy->inputs[0].type, read_first_image);
}

static void drop_activation(ref_misreading *copy)
{
    copy->attrs.activation = QX_ACTIVATION_NONE;
}

static void drop_beta(ref_misreading *copy)
{
    copy->attrs.beta = 1;
}

// Where an element comes from, once axis 1 has been moved to the end.
static size_t before_the_move(const qx_tensor *tensor, size_t element)
{
    const qx_layout around = qx_layout_of(tensor, true, 1);
    const size_t row = element / around.channels;
    return (row / around.inner * around.channels + element % around.channels) * around.inner +
           row % around.inner;
}

static int64_t read_along_axis_1(const qx_tensor *old, size_t element)
{
    return qx_load_element(old->type, old->data, before_the_move(old, element));
}

static bool has_another_axis(const qx_tensor *tensor)
{
    return tensor->shape.rank > 2 && qx_elements_of(tensor) != 0;
}

static void move_axis_1_last(ref_misreading *copy)
{
    qx_tensor *input = &copy->inputs[0];
    if (has_another_axis(input)) {
        const size_t length = input->shape.dims[1];
        const qx_shape rows = {2, {qx_elements_of(input) / length, length}};
        ref_recode_input(copy, 0, input->type, read_along_axis_1);
        copy->output = copy->call.outputs[0];
        copy->call.outputs = &copy->output;
        input->shape = copy->output.shape = rows;
    }
}

static void move_axis_1_back(const qx_call *call)
{
    const qx_tensor *output = call->outputs;
    const size_t bytes = qx_bytes_of(output->type, qx_elements_of(output));
    void *rows = has_another_axis(output) ? malloc(bytes + 1) : NULL;
    if (rows != NULL) {
        memcpy(rows, output->data, bytes);
        for (size_t i = 0; i < qx_elements_of(output); i++) {
            qx_store_element(output->type, output->data, before_the_move(output, i),
                             qx_load_element(output->type, rows, i));
        }
    }
    free(rows);
}

static void use_real_numbers(ref_misreading *copy)
{
    copy->call.profile = QX_PROFILE_EXACT;
}

static void drop_input_offset(evaluation *e)
{
    e->params.input_offset = e->params.input2_offset = 0;
}

static void negate_input_offset(evaluation *e)
{
    e->params.input_offset = -e->params.input_offset;
    e->params.input2_offset = -e->params.input2_offset;
}

static void drop_filter_offset(evaluation *e)
{
    e->params.filter_offset = 0;
}

static void drop_output_offset(evaluation *e)
{
    e->params.output_offset = 0;
}

static void repeat_first_multiplier(evaluation *e)
{
    for (size_t c = 0; c < e->params.channels; c++) {
        e->lists[c] = e->lists[0];
        e->lists[e->params.channels + c] = e->lists[e->params.channels];
    }
}

static void swap_operand_pairs(evaluation *e)
{
    swap(&e->params.input_multiplier, &e->params.input2_multiplier);
    swap(&e->params.input_shift, &e->params.input2_shift);
}

#define WIDEN_FIRST                                                                                \
    "Widen to 16 bits before multiplying and sum in 32, or use a dot product with 32-bit lanes."
#define BIAS_FIRST "Start the accumulator from the bias."
#define ADD_THE_OFFSET                                                                             \
    "Add the offset, which is minus the zero point, to every code before using it."
#define KEEP_BOTH "Keep one for each direction, or decline calls in which they differ."
#define HEIGHT_FIRST "Attributes are [height, width], though .tflite files store the width first."

static const ref_mistake mistakes[] = {
    {"padding-with-zero", "The port pads with code 0, not with the zero point.",
     "Pad with the zero point, or skip the taps outside the input.",
     ALL_AND(ref_op_convolves, QX_OP_PAD, QX_OP_SPACE_TO_BATCH_ND), .faults.outside = code_zero,
     .alter = fill_with_zero, .likelihood = REF_COMMON},
    {"padding-with-the-offset", "The port pads with the input's offset, not with its zero point.",
     "Pad with minus the offset, or skip the taps outside the input.", ALL(ref_op_convolves),
     .faults.outside = input_offset, .likelihood = REF_RARE},
    {"padding-on-the-wrong-side", "The port puts the odd position of uneven padding in front.",
     "The front gets half of the padding, rounded down.", ALL(ref_op_slides), .alter = larger_half,
     .likelihood = REF_COMMON},
    {"dilation-ignored", "The port reads neighbouring input positions whatever the dilation.",
     "Tap i is i * dilation positions from the first.", ALL(ref_op_dilates),
     .altered = REF_DILATIONS, .alter = undilated, .likelihood = REF_COMMON},
    {"strides-swapped", "The port takes the height's stride for the width's.", HEIGHT_FIRST,
     ALL(ref_op_convolves), .altered = REF_STRIDES, .alter = swap_strides},
    {"dilations-swapped", "The port takes the height's dilation for the width's.", HEIGHT_FIRST,
     ALL(ref_op_dilates), .altered = REF_DILATIONS, .alter = swap_dilations},
    {"one-stride-for-both", "The port uses the height's stride along the width too.", KEEP_BOTH,
     ALL(ref_op_convolves), .altered = REF_STRIDES, .alter = use_one_stride},
    {"one-dilation-for-both", "The port uses the height's dilation along the width too.", KEEP_BOTH,
     ALL(ref_op_dilates), .altered = REF_DILATIONS, .alter = use_one_dilation},
    {"width-dilation-for-both", "The port uses the width's dilation along the height too.",
     KEEP_BOTH, ALL(ref_op_dilates), .altered = REF_DILATIONS, .alter = use_widths_dilation},
    // After those, since it turns around the window that they leave.
    {"filter-flipped", "The port turns the filter around, as a mathematical convolution does.",
     "A layer correlates: the first tap goes with its window's first position.",
     ALL(ref_op_convolves), .alter = flipped, .likelihood = REF_COMMON},
    {"depth-multiplier-order", "The port has output channel c read input channel c % channels.",
     "It reads input channel c / depth_multiplier.", ONLY(QX_OP_DEPTHWISE_CONV2D),
     .faults.source_channel = interleaved_source},
    {"pair-sums-saturate",
     "The port sums pairs of unsigned-by-signed products in 16 bits with saturation, as pmaddubsw "
     "does.",
     WIDEN_FIRST, ALL(ref_op_multiplies_matrices), .faults.accumulate = pairs_of_unsigned_codes},
    {"centred-pair-sums-saturate",
     "The port subtracts the zero point, and then sums pairs of products in 16 bits with "
     "saturation.",
     WIDEN_FIRST, ALL(qx_op_is_weighted), .faults.accumulate = pairs_of_centred_codes,
     .likelihood = REF_RARE},
    {"16-bit-accumulator", "The port sums its products in 16 bits, which wrap.", WIDEN_FIRST,
     ALL(qx_op_is_weighted), .faults.accumulate = sum_in_16_bits},
    {"16-bit-accumulator-with-bias",
     "The port sums the bias and its products in 16 bits, which wrap.", WIDEN_FIRST,
     ALL(qx_op_is_weighted), ref_in_fixed_point, .faults.scale_sum = total_in_16_bits,
     .likelihood = REF_RARE},
    {"depth-tail-dropped", "The port leaves the last n mod 4 products out of each sum.",
     "Finish the products that don't fill an unrolled step.", ALL(ref_op_multiplies_matrices),
     .faults.accumulate = sum_without_tail},
    {"weights-clipped-to-127", "The port takes a weight of -128 for -127.",
     "Check for -128 when packing, and use a path that can hold it.", ALL(qx_op_is_weighted),
     .misread = clip_weights, .likelihood = REF_RARE},
    {"bias-dropped", "The port ignores the bias.", BIAS_FIRST, ALL(qx_op_is_weighted),
     .misread = drop_bias, .likelihood = REF_COMMON},
    {"bias-added-late", "The port adds the bias after rescaling.", BIAS_FIRST,
     ALL(qx_op_is_weighted), ref_in_fixed_point, .faults.scale_sum = bias_after_rescale},
    {"bias-rescaled-apart",
     "The port rescales the bias and the sum of products separately, and so rounds both.",
     BIAS_FIRST, ALL(qx_op_is_weighted), ref_in_fixed_point,
     .faults.scale_sum = bias_rescaled_apart, .likelihood = REF_RARE},
    {"first-multiplier-for-all", "The port uses channel 0's multiplier and shift in every channel.",
     "Index both by output channel.", ALL(qx_op_is_weighted), .alter = repeat_first_multiplier,
     .likelihood = REF_COMMON},
    {"first-image-for-all", "The port never moves its input pointer to the next image of a batch.",
     "Advance the input by one image for each.", ALL(reads_images), .misread = stay_on_first_image},
    {"input-offset-dropped", "The port ignores a layer's input zero point.", ADD_THE_OFFSET,
     ALL(ref_op_has_input_offset), .altered = REF_INPUT_OFFSETS, .alter = drop_input_offset,
     .likelihood = REF_COMMON},
    {"input-offset-negated", "The port adds a layer's input zero point where it must subtract it.",
     ADD_THE_OFFSET, ALL(ref_op_finishes), .altered = REF_INPUT_OFFSETS,
     .alter = negate_input_offset},
    {"filter-offset-dropped", "The port ignores the weights' zero point.", ADD_THE_OFFSET,
     ALL(qx_op_is_weighted), .alter = drop_filter_offset},
    {"output-offset-dropped", "The port ignores a layer's output zero point.",
     "Add it after rescaling and before clamping.", ALL(ref_op_finishes),
     .alter = drop_output_offset, .likelihood = REF_COMMON},
    {"activation-ignored", "The port clamps to the type's range, not to the fused activation's.",
     "Clamp to activation_min and activation_max.", ALL(ref_op_fuses_activation),
     .misread = drop_activation, .likelihood = REF_COMMON},
    {"operand-multipliers-swapped", "The port rescales each operand with the other's multiplier.",
     "Keep each pair with its operand, also when swapping them to broadcast.",
     ONLY(QX_OP_ADD, QX_OP_SUB, QX_OP_SQUARED_DIFFERENCE), .alter = swap_operand_pairs,
     .likelihood = REF_RARE},
    {"pooling-counts-padding", "The port divides an average by the whole window, padding included.",
     "Divide by the number of taps inside the input.", ONLY(QX_OP_AVERAGE_POOL2D),
     .faults.element = whole_window, .likelihood = REF_COMMON},
    {"average-truncates", "The port truncates a pool's average, as integer division does.",
     "Add half the count, with the sum's sign, before dividing.", ONLY(QX_OP_AVERAGE_POOL2D),
     .steps.round = trunc, .likelihood = REF_COMMON},
    {"average-ties-up", "The port rounds a pool's negative ties up.",
     "Add half the count, with the sum's sign, before dividing.", ONLY(QX_OP_AVERAGE_POOL2D),
     .steps.round = ref_up},
    {"beta-ignored", "The port computes softmax as if beta were 1.",
     "Multiply the input's scale by beta.", ONLY(QX_OP_SOFTMAX), .misread = drop_beta},
    {"softmax-along-axis-1", "The port takes softmax along axis 1, as if the channels came first.",
     "A row is the last dimension, whatever the rank.", ONLY(QX_OP_SOFTMAX),
     .misread = move_axis_1_last, .miswrite = move_axis_1_back},
    {"real-arithmetic",
     "The port computes the layer in real numbers and rounds once, which is more accurate than the "
     "runtime, but not the same.",
     "Follow the profile's fixed-point steps.",
     ALL_AND(ref_op_finishes, QX_OP_L2_NORMALIZATION, QX_OP_SOFTMAX, QX_OP_LOG_SOFTMAX,
             QX_OP_LOGISTIC, QX_OP_TANH),
     ref_in_fixed_point, .misread = use_real_numbers, .likelihood = REF_COMMON},
};

const ref_group ref_layer_mistakes = {"layers", mistakes, QX_COUNT_OF(mistakes)};
