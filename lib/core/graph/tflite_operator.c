// The operators of a .tflite file that qexact has, and their options.
#include "core/names.h"
#include "core/operations.h"
#include "tflite.h"

enum {
    OPERATOR_OPTIONS_KIND = 3,
    OPERATOR_OPTIONS = 4
};

typedef enum option {
    OPTION_IGNORED, // the tensors' shapes say the same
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
    {4, QX_OP_DEPTHWISE_CONV2D, 2, {SLIDING, OPTION_IGNORED, OPTION_ACTIVATION, DILATING}},
    {6, QX_OP_DEQUANTIZE, 0, {0}},
    {9, QX_OP_FULLY_CONNECTED, 8, {OPTION_ACTIVATION, OPTION_WEIGHT_LAYOUT, OPTION_IGNORED,
                                   OPTION_ASYMMETRIC_INPUT, OPTION_BIAS_TYPE}},
    {14, QX_OP_LOGISTIC, 0, {0}},
    {17, QX_OP_MAX_POOL2D, 5, {POOLING}},
    {18, QX_OP_MUL, 21, {OPTION_ACTIVATION}},
    {22, QX_OP_RESHAPE, 0, {0}},
    {25, QX_OP_SOFTMAX, 9, {OPTION_BETA}},
    {28, QX_OP_TANH, 0, {0}},
    {34, QX_OP_PAD, 0, {0}},
    {39, QX_OP_TRANSPOSE, 0, {0}},
    {40, QX_OP_MEAN, 0, {0}},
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
    case OPTION_IGNORED:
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

void qx_tflite_operator(qx_flat *flat, qx_flat_table table, const qx_graph *graph, qx_node *node,
                        qx_attrs *attrs)
{
    const uint64_t kind = qx_flat_scalar(flat, table, OPERATOR_OPTIONS_KIND, 1, 0);
    const qx_flat_table options =
        kind != 0 ? qx_flat_child(flat, table, OPERATOR_OPTIONS) : (qx_flat_table){0};
    const builtin *known = builtin_of(node->builtin_code);
    if (known == NULL) {
        node->op = QX_OP_RESERVED;
        node->lacking = "is one that qexact lacks";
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
    if (is_grouped_convolution(graph, node)) {
        node->lacking = "is a grouped convolution, which qexact lacks";
    }
    const bool hybrid = qx_node_is_hybrid(graph, node);
    for (size_t id = 0; id < QX_COUNT_OF(known->options); id++) {
        const char *lacking =
            read_option(flat, options, id, (option)known->options[id], hybrid, attrs);
        node->lacking = lacking != NULL ? lacking : node->lacking;
    }
}
