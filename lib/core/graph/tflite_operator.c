// The operators of a .tflite file that qexact has, and their options.
#include "core/names.h"
#include "core/operations.h"
#include "tflite.h"

enum {
    OPERATOR_OPTIONS_KIND = 3,
    OPERATOR_OPTIONS = 4,
    OPERATOR_CUSTOM_OPTIONS = 5
};

typedef enum option {
    OPTION_NO_ATTRIBUTE, // read_other_fields has those that matter
    OPTION_PADDING,
    OPTION_STRIDE_WIDTH,
    OPTION_STRIDE_HEIGHT,
    OPTION_DILATION_WIDTH,
    OPTION_DILATION_HEIGHT,
    OPTION_WINDOW_WIDTH,
    OPTION_WINDOW_HEIGHT,
    OPTION_ACTIVATION,
    OPTION_NO_ACTIVATION,
    OPTION_BIAS_TYPE,
    OPTION_WEIGHT_LAYOUT,
    OPTION_ASYMMETRIC_INPUT,
    OPTION_BETA,
    OPTION_AXIS,
} option;

typedef struct builtin {
    uint8_t code;
    uint8_t op;
    uint8_t options_kind; // 0 if no option matters
    uint8_t options[7];   // by field id
} builtin;

#define SLIDING OPTION_PADDING, OPTION_STRIDE_WIDTH, OPTION_STRIDE_HEIGHT
#define DILATING OPTION_DILATION_WIDTH, OPTION_DILATION_HEIGHT
#define POOLING SLIDING, OPTION_WINDOW_WIDTH, OPTION_WINDOW_HEIGHT, OPTION_ACTIVATION

// clang-format off
static const builtin builtins[] = {
    {0, QX_OP_ADD, 11, {OPTION_ACTIVATION}},
    {1, QX_OP_AVERAGE_POOL2D, 5, {POOLING}},
    {2, QX_OP_CONCATENATION, 10, {OPTION_AXIS, OPTION_NO_ACTIVATION}},
    {3, QX_OP_CONV2D, 1, {SLIDING, OPTION_ACTIVATION, DILATING, OPTION_BIAS_TYPE}},
    {4, QX_OP_DEPTHWISE_CONV2D, 2, {SLIDING, OPTION_NO_ATTRIBUTE, OPTION_ACTIVATION, DILATING}},
    {6, QX_OP_DEQUANTIZE, 0, {0}},
    {9, QX_OP_FULLY_CONNECTED, 8, {OPTION_ACTIVATION, OPTION_WEIGHT_LAYOUT, OPTION_NO_ATTRIBUTE,
                                   OPTION_ASYMMETRIC_INPUT, OPTION_BIAS_TYPE}},
    {14, QX_OP_LOGISTIC, 0, {0}},
    {17, QX_OP_MAX_POOL2D, 5, {POOLING}},
    {18, QX_OP_MUL, 21, {OPTION_ACTIVATION}},
    {22, QX_OP_RESHAPE, 17, {0}},
    {25, QX_OP_SOFTMAX, 9, {OPTION_BETA}},
    {28, QX_OP_TANH, 0, {0}},
    {34, QX_OP_PAD, 0, {0}},
    {39, QX_OP_TRANSPOSE, 0, {0}},
    {40, QX_OP_MEAN, 27, {0}},
    {41, QX_OP_SUB, 28, {OPTION_ACTIVATION}},
    {114, QX_OP_QUANTIZE, 0, {0}},
};
// clang-format on

// Returns what qexact lacks, or NULL.
static const char *read_byte_option(option which, uint8_t value, bool hybrid, qx_attrs *attrs)
{
    enum {
        TYPE_I32 = 2
    };
    switch (which) {
    case OPTION_PADDING:
        attrs->padding = value == 0 ? QX_PADDING_SAME : QX_PADDING_VALID;
        return value > 1 ? "has a padding that is neither same nor valid" : NULL;
    case OPTION_ACTIVATION:
        if (value > QX_ACTIVATION_RELU6) {
            return "has a fused activation that qexact lacks";
        }
        attrs->activation = (qx_activation)value;
        return NULL;
    case OPTION_BIAS_TYPE:
        attrs->accumulator = value == TYPE_I32 ? QX_ACCUMULATOR_I32 : QX_ACCUMULATOR_I64;
        return NULL;
    case OPTION_NO_ACTIVATION:
        return value != 0 ? "has a fused activation, which a concatenation can't take" : NULL;
    case OPTION_WEIGHT_LAYOUT:
        return value != 0 ? "has shuffled weights, which qexact lacks" : NULL;
    default:
        return value != 0 && hybrid ? "quantizes its input asymmetrically, which qexact lacks"
                                    : NULL;
    }
}

static const char *read_option(qx_flat *flat, qx_flat_table options, size_t id, option which,
                               bool hybrid, qx_attrs *attrs)
{
    switch (which) {
    case OPTION_NO_ATTRIBUTE:
        return NULL;
    case OPTION_STRIDE_WIDTH:
    case OPTION_STRIDE_HEIGHT:
        attrs->stride[which == OPTION_STRIDE_WIDTH] =
            (int32_t)qx_flat_scalar(flat, options, id, 4, 0);
        return NULL;
    case OPTION_DILATION_WIDTH:
    case OPTION_DILATION_HEIGHT:
        attrs->dilation[which == OPTION_DILATION_WIDTH] =
            (int32_t)qx_flat_scalar(flat, options, id, 4, 1);
        return NULL;
    case OPTION_WINDOW_WIDTH:
    case OPTION_WINDOW_HEIGHT:
        attrs->window[which == OPTION_WINDOW_WIDTH] =
            (int32_t)qx_flat_scalar(flat, options, id, 4, 0);
        return NULL;
    case OPTION_BETA:
        attrs->beta = qx_f32_of_bits((uint32_t)qx_flat_scalar(flat, options, id, 4, 0));
        return NULL;
    case OPTION_AXIS:
        attrs->has_axis = true;
        attrs->axis = (int32_t)qx_flat_scalar(flat, options, id, 4, 0);
        return NULL;
    default:
        return read_byte_option(which, (uint8_t)qx_flat_scalar(flat, options, id, 1, 0), hybrid,
                                attrs);
    }
}

static const builtin *builtin_of(int32_t code)
{
    for (size_t i = 0; i < QX_COUNT_OF(builtins); i++) {
        if (builtins[i].code == code) {
            return &builtins[i];
        }
    }
    return NULL;
}

// No option says so: each filter covers only a part of the input's channels.
static bool is_grouped_convolution(const qx_graph *graph, const qx_node *node)
{
    const qx_graph_tensor *input = qx_graph_tensor_at(graph, node->inputs, 0);
    const qx_graph_tensor *filter = qx_graph_tensor_at(graph, node->inputs, 1);
    if (node->op != QX_OP_CONV2D || input == NULL || filter == NULL ||
        input->tensor.shape.rank != 4 || filter->tensor.shape.rank != 4) {
        return false;
    }
    const size_t channels = input->tensor.shape.dims[3];
    const size_t covered = filter->tensor.shape.dims[3];
    return covered != 0 && covered < channels && channels % covered == 0;
}

// A reshape's second input, if that is a list, or else `listed`. A size of -1 fits any.
static bool fits_new_shape(qx_flat *flat, qx_flat_vector listed, const qx_graph_tensor *second,
                           const qx_shape *shape)
{
    const bool given =
        second != NULL && second->tensor.type == QX_I32 && second->tensor.shape.rank == 1;
    if (given ? second->tensor.data == NULL : listed.at == 0) {
        return true;
    }
    bool fits = (given ? second->tensor.shape.dims[0] : listed.count) == shape->rank;
    for (size_t d = 0; fits && d < shape->rank; d++) {
        const int32_t size = given ? ((const int32_t *)second->tensor.data)[d]
                                   : (int32_t)qx_flat_load(flat, listed.at + 4 * d, 4);
        fits = size == -1 || (size_t)size == shape->dims[d];
    }
    return fits;
}

// The fields that become no attribute: those that repeat what the tensors say, and those that only
// LiteRT reads.
static void read_other_fields(qx_flat *flat, qx_flat_table options, const qx_graph *graph,
                              qx_node *node)
{
    enum {
        KEEP_DIMS = 0,
        NEW_SHAPE = 0,
        POT_SCALE_INT16 = 1,
        KEEP_NUM_DIMS = 2,
        DEPTH_MULTIPLIER = 3
    };
    // The file is read before the tensors are looked at, so that measuring checks it too.
    const qx_op op = node->op;
    const uint64_t multiplier =
        op == QX_OP_DEPTHWISE_CONV2D ? qx_flat_scalar(flat, options, DEPTH_MULTIPLIER, 4, 0) : 0;
    const bool keeps =
        (op == QX_OP_MEAN || op == QX_OP_FULLY_CONNECTED) &&
        qx_flat_scalar(flat, options, op == QX_OP_MEAN ? KEEP_DIMS : KEEP_NUM_DIMS, 1, 0) != 0;
    const qx_flat_vector new_shape =
        op == QX_OP_RESHAPE ? qx_flat_list(flat, options, NEW_SHAPE, 4) : (qx_flat_vector){0};
    if ((op == QX_OP_ADD || op == QX_OP_SUB) &&
        qx_flat_scalar(flat, options, POT_SCALE_INT16, 1, options.fields_at != 0) != 0) {
        node->reserved[QX_QUIRKS] |= QX_QUIRK_POT_SCALE;
    }
    const qx_graph_tensor *input = qx_graph_tensor_at(graph, node->inputs, 0);
    const qx_graph_tensor *second = qx_graph_tensor_at(graph, node->inputs, 1);
    const qx_graph_tensor *output = qx_graph_tensor_at(graph, node->outputs, 0);
    if (input == NULL || output == NULL) {
        return;
    }
    const qx_shape *from = &input->tensor.shape;
    const qx_shape *to = &output->tensor.shape;
    if (op == QX_OP_DEPTHWISE_CONV2D && from->rank == 4 && to->rank == 4 &&
        multiplier * from->dims[3] != to->dims[3]) {
        QX_MISREAD(node, "has a depth_multiplier that disagrees with its shapes: TFLite Micro "
                         "follows the field, and LiteRT the shapes");
    }
    if (op == QX_OP_DEQUANTIZE && input->tensor.quantization.per_channel) {
        QX_MISREAD(node, "has a scale for each channel, but TFLite Micro uses only the first");
    }
    if ((op == QX_OP_MEAN || op == QX_OP_TRANSPOSE) && second != NULL &&
        second->tensor.type == QX_I64) {
        QX_MISREAD(node, "has i64 axes, which the runtimes refuse or read as i32");
    }
    const bool reduces =
        op == QX_OP_MEAN && second != NULL && second->storage == QX_STORAGE_CONSTANT;
    if ((reduces && keeps != (to->rank == from->rank)) ||
        (op == QX_OP_FULLY_CONNECTED && to->rank != (keeps ? from->rank : 2)) ||
        (op == QX_OP_RESHAPE && !fits_new_shape(flat, new_shape, second, to))) {
        node->reserved[QX_QUIRKS] |= QX_QUIRK_OTHER_SHAPE;
    }
}

static const char *why_lacking(const qx_node *node)
{
    enum {
        DENSIFY = 124
    };
    const bool decodes =
        node->builtin_code == DENSIFY ||
        (node->custom_name != NULL && qx_same_text(node->custom_name, "TFLM_DECODE"));
    return decodes ? "expands compressed weights, which qexact lacks" : "is one that qexact lacks";
}

void qx_tflite_operator(qx_flat *flat, qx_flat_table table, const qx_graph *graph, qx_node *node,
                        qx_attrs *attrs)
{
    const uint64_t kind = qx_flat_scalar(flat, table, OPERATOR_OPTIONS_KIND, 1, 0);
    const qx_flat_table options =
        kind != 0 ? qx_flat_child(flat, table, OPERATOR_OPTIONS) : (qx_flat_table){0};
    const builtin *known = builtin_of(node->builtin_code);
    if (known == NULL) {
        node->op = QX_OP_RESERVED;
        node->lacking = why_lacking(node);
        return;
    }
    const qx_graph_tensor *input = qx_graph_tensor_at(graph, node->inputs, 0);
    const bool from_codes = input != NULL && qx_type_in(input->tensor.type, QX_INTEGER_TYPES);
    node->op = known->op == QX_OP_QUANTIZE && from_codes ? QX_OP_REQUANTIZE : (qx_op)known->op;
    node->profile = qx_op_profile_in_model(node->op, QX_MODEL_PROFILE);
    if (kind != 0 && known->options_kind != 0 && kind != known->options_kind) {
        node->lacking = "has the options of another operator";
        return;
    }
    if (qx_flat_list(flat, table, OPERATOR_CUSTOM_OPTIONS, 1).at != 0) {
        node->reserved[QX_QUIRKS] |= QX_QUIRK_CUSTOM_OPTIONS;
    }
    if (is_grouped_convolution(graph, node)) {
        node->lacking = "is a grouped convolution, which qexact lacks";
    }
    const bool hybrid = qx_node_is_hybrid(graph, node);
    for (size_t id = 0; id < QX_COUNT_OF(known->options); id++) {
        const char *lacking =
            read_option(flat, options, id, (option)known->options[id], hybrid, attrs);
        node->lacking = lacking != NULL ? lacking : node->lacking;
    }
    read_other_fields(flat, options, graph, node);
}
