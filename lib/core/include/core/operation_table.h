// The table of operations. Every other list of them is made from this one, Meson's too, so an
// operation that lacks a part doesn't build.
//
// Define QX_OPERATION to get every row, or QX_LAYER, QX_CONVERSION or QX_FUNCTION to get those
// alone, and then include this file. A row is
//
//     KIND(ID, name, shape rule, (.tflite mapping), signature...)
//
// where QX_OP_<ID> is its number in call.h. A layer derives params and runs from them. Models also
// hold conversions; the functions work out what a layer needs. The shape rules are declared in
// shape_rules.h. operations.c spells out the signature's words, and graph/mapping.c the mapping's.
#ifndef QX_OPERATION
#define QX_OPERATION(...)
#endif
#ifndef QX_LAYER
#define QX_LAYER QX_OPERATION
#endif
#ifndef QX_CONVERSION
#define QX_CONVERSION QX_OPERATION
#endif
#ifndef QX_FUNCTION
#define QX_FUNCTION QX_OPERATION
#endif

// clang-format off
QX_CONVERSION(QUANTIZE, quantize, qx_check_quantize, (CODE(114)),
    INPUTS({"input", F32}), OUTPUTS({"output", INTEGERS}),
    ATTRS(QX_ATTR_NARROW), TRAITS(QX_ELEMENTWISE))

QX_FUNCTION(QUANTIZE_SYMMETRIC, quantize_symmetric, qx_check_quantize_symmetric, (),
    INPUTS({"input", F32}), OUTPUTS({"output", I4 | I8 | U8 | I16}, {"scales", F32}),
    ATTRS(QX_ATTR_AXIS))

QX_FUNCTION(CHOOSE_SCALE, choose_scale, qx_check_choose_scale, (),
    INPUTS({"range", F32}, {"description", I4 | I8 | U8 | I16, QX_SHAPE_ONLY}),
    OUTPUTS({"scale", F32}, {"zero point", I32}),
    ATTRS(QX_ATTR_NARROW))

QX_CONVERSION(DEQUANTIZE, dequantize, qx_check_dequantize, (CODE(6)),
    INPUTS({"input", INTEGERS | F16 | BF16}), OUTPUTS({"output", F32}),
    ATTRS(QX_ATTR_SCALE_F64), TRAITS(QX_ELEMENTWISE))

QX_CONVERSION(REQUANTIZE, requantize, qx_check_requantize, (CODE(114)),
    INPUTS({"input", I8 | U8 | I16 | I32}), OUTPUTS({"output", I8 | U8 | I16 | I32}),
    TRAITS(QX_ELEMENTWISE))

QX_FUNCTION(QUANTIZE_MULTIPLIER, quantize_multiplier, qx_check_quantize_multiplier, (),
    INPUTS({"input", F64}), OUTPUTS({"multipliers", I32}, {"shifts", I32}),
    TRAITS(QX_ELEMENTWISE))

QX_FUNCTION(RESCALE, rescale, qx_check_rescale, (),
    INPUTS({"accumulators", I32 | I64}, {"multipliers", I32}, {"shifts", I32}),
    OUTPUTS({"output", I32}),
    TRAITS(QX_ELEMENTWISE))

QX_FUNCTION(ACTIVATION_RANGE, activation_range, qx_check_activation_range, (),
    INPUTS({"output", F32 | I8 | U8 | I16, QX_SHAPE_ONLY}), OUTPUTS({"range", F32 | I32}),
    ATTRS(QX_ATTR_ACTIVATION))

QX_FUNCTION(CONV_MULTIPLIER, conv_multiplier, qx_check_conv_multiplier, (),
    INPUTS({"input", INTEGERS, QX_SHAPE_ONLY}, {"filter", INTEGERS, QX_SHAPE_ONLY},
           {"bias", INTEGERS, QX_SHAPE_ONLY | QX_OPTIONAL}, {"output", INTEGERS, QX_SHAPE_ONLY}),
    OUTPUTS({"multiplier", F64}))

QX_FUNCTION(CONV_PARAMS, conv_params, qx_check_conv_params, (),
    INPUTS({"input", I8 | U8 | I16, QX_SHAPE_ONLY}, {"filter", INTEGERS, QX_SHAPE_ONLY},
           {"bias", INTEGERS, QX_SHAPE_ONLY | QX_OPTIONAL}, {"output", I8 | U8 | I16, QX_SHAPE_ONLY}),
    OUTPUTS({"multipliers", I32}, {"shifts", I32}, {"range", I32}),
    ATTRS(QX_ATTR_ACTIVATION, QX_ATTR_CHANNELS))

QX_FUNCTION(BROADCAST_SHAPE, broadcast_shape, qx_check_broadcast_shape, (),
    INPUTS({"input", NUMBERS, QX_SHAPE_ONLY}, {"input2", NUMBERS, QX_SHAPE_ONLY}),
    OUTPUTS({"output", I32}))

QX_LAYER(FULLY_CONNECTED, fully_connected, qx_check_weighted,
    (CODE(9), OPTIONS(8, OPTION(ACTIVATION), WEIGHTS_FORMAT, SKIP, ASYMMETRIC_INPUTS, BIAS_TYPE)),
    INPUTS({"input", F32 | I8 | U8 | I16}, {"filter", I4 | I8 | U8, QX_CONSTANT},
           {"bias", F32 | I32 | I64, QX_CONSTANT | QX_OPTIONAL}),
    OUTPUTS({"output", F32 | I8 | U8 | I16 | I32}),
    ATTRS(QX_ATTR_ACTIVATION, QX_ATTR_ACCUMULATOR), PARAMS(WEIGHTED_PARAMS), TRAITS(QX_WEIGHTED))

QX_LAYER(CONV2D, conv2d, qx_check_weighted,
    (CODE(3), OPTIONS(1, SLIDING, OPTION(ACTIVATION), WIDTH_HEIGHT(DILATION), BIAS_TYPE)),
    CONVOLUTION, TRAITS(QX_WEIGHTED | QX_WINDOWED))

QX_LAYER(DEPTHWISE_CONV2D, depthwise_conv2d, qx_check_weighted,
    (CODE(4), OPTIONS(2, SLIDING, SKIP, OPTION(ACTIVATION), WIDTH_HEIGHT(DILATION))),
    CONVOLUTION, TRAITS(QX_WEIGHTED | QX_WINDOWED | QX_CHANNELWISE))

QX_LAYER(ADD, add, qx_check_binary, (CODE(0), OPTIONS(11, OPTION(ACTIVATION))),
    BINARY(I8 | I16), ATTRS(QX_ATTR_ACTIVATION), PARAMS(SUM_PARAMS),
    TRAITS(QX_ELEMENTWISE | QX_BROADCASTS))

QX_LAYER(SUB, sub, qx_check_binary, (CODE(41), OPTIONS(28, OPTION(ACTIVATION))),
    BINARY(I8 | I16), ATTRS(QX_ATTR_ACTIVATION), PARAMS(SUM_PARAMS),
    TRAITS(QX_ELEMENTWISE | QX_BROADCASTS))

QX_LAYER(MUL, mul, qx_check_binary, (CODE(18), OPTIONS(21, OPTION(ACTIVATION))),
    BINARY(I8 | I16), ATTRS(QX_ATTR_ACTIVATION),
    PARAMS(OFFSETS, QX_PARAM_INPUT2_OFFSET, BOUNDS, PAIR(OUTPUT)),
    TRAITS(QX_ELEMENTWISE | QX_BROADCASTS))

QX_LAYER(AVERAGE_POOL2D, average_pool2d, qx_check_pool,
    (CODE(1), OPTIONS(5, SLIDING, WIDTH_HEIGHT(WINDOW), OPTION(ACTIVATION))),
    POOLING, TRAITS(QX_WINDOWED | QX_CHANNELWISE | QX_AVERAGES))

QX_LAYER(MAX_POOL2D, max_pool2d, qx_check_pool,
    (CODE(17), OPTIONS(5, SLIDING, WIDTH_HEIGHT(WINDOW), OPTION(ACTIVATION))),
    POOLING, TRAITS(QX_WINDOWED | QX_CHANNELWISE))

QX_LAYER(MEAN, mean, qx_check_mean, (CODE(40), OPTIONS(27, SKIP), INPUT_BECOMES(1, AXES)),
    UNARY(I8 | I16), ATTRS(QX_ATTR_AXES), PARAMS(OFFSETS, BOUNDS, PAIR(OUTPUT)),
    TRAITS(QX_REDUCES | QX_AVERAGES))

QX_LAYER(SOFTMAX, softmax, qx_check_rowwise, (CODE(25), OPTIONS(9, OPTION(BETA))),
    UNARY(I8), ATTRS(QX_ATTR_BETA), PARAMS(PAIR(INPUT), QX_PARAM_CUTOFF), TRAITS(QX_ROWWISE))

QX_LAYER(LOGISTIC, logistic, qx_check_unary, (CODE(14)),
    UNARY(I8), PARAMS(QX_PARAM_INPUT_OFFSET, PAIR(INPUT), QX_PARAM_CUTOFF), TRAITS(QX_ELEMENTWISE))

QX_LAYER(TANH, tanh, qx_check_unary, (CODE(28)),
    UNARY(I8), PARAMS(QX_PARAM_INPUT_OFFSET, PAIR(INPUT), QX_PARAM_CUTOFF), TRAITS(QX_ELEMENTWISE))

QX_LAYER(PAD, pad, qx_check_pad, (CODE(34), INPUT_BECOMES(1, PADDINGS)),
    UNARY(I8 | I16), ATTRS(QX_ATTR_PADDINGS), PARAMS(QX_PARAM_OUTPUT_OFFSET), TRAITS(QX_ONLY_MOVES))

QX_LAYER(TRANSPOSE, transpose, qx_check_transpose, (CODE(39), INPUT_BECOMES(1, PERM)),
    UNARY(I8 | I16), ATTRS(QX_ATTR_PERM), TRAITS(QX_ONLY_MOVES))

QX_LAYER(RESHAPE, reshape, qx_check_reshape, (CODE(22), OPTIONS(17, SKIP), INPUT_IS_DROPPED(1)),
    UNARY(I8 | I16), TRAITS(QX_ONLY_MOVES | QX_KEEPS_BYTES))

QX_LAYER(CONCATENATION, concatenation, qx_check_concatenation,
    (CODE(2), OPTIONS(10, OPTION(AXIS), NO_ACTIVATION)),
    INPUTS({"input", I8 | I16, QX_REPEATED}), OUTPUTS({"output", I8 | I16}),
    ATTRS(QX_ATTR_AXIS), TRAITS(QX_ONLY_MOVES))

QX_LAYER(LEAKY_RELU, leaky_relu, qx_check_unary, (CODE(98), OPTIONS(75, OPTION(ALPHA))),
    UNARY(I8 | I16), ATTRS(QX_ATTR_ALPHA), PARAMS(OFFSETS, PAIR(OUTPUT), PAIR(ALPHA)),
    TRAITS(QX_ELEMENTWISE))

QX_LAYER(HARD_SWISH, hard_swish, qx_check_unary, (CODE(117)),
    UNARY(I8), PARAMS(OFFSETS, PAIR(INPUT), PAIR(OUTPUT)), TRAITS(QX_ELEMENTWISE))

QX_LAYER(SPLIT, split, qx_check_split, (CODE(49), OPTIONS(35, SKIP), INPUT_BECOMES(0, AXIS)),
    INPUTS({"input", F32 | I8 | U8 | I16 | I32 | I64}),
    OUTPUTS({"output", F32 | I8 | U8 | I16 | I32 | I64, QX_REPEATED}),
    ATTRS(QX_ATTR_AXIS), TRAITS(QX_ONLY_MOVES))

QX_LAYER(GATHER, gather, qx_check_gather, (CODE(36), OPTIONS(23, OPTION(AXIS), OPTION(BATCH_DIMS))),
    INPUTS({"input", F32 | I8 | U8 | I16 | I32 | I64 | BOOL}, {"indices", I32 | I64, QX_INDICES}),
    OUTPUTS({"output", F32 | I8 | U8 | I16 | I32 | I64 | BOOL}),
    ATTRS(QX_ATTR_AXIS, QX_ATTR_BATCH_DIMS), TRAITS(QX_ONLY_MOVES))

QX_LAYER(SVDF, svdf, qx_check_svdf, (CODE(27), OPTIONS(6, OPTION(RANK))),
    INPUTS({"input", I8}, {"feature weights", I8, QX_CONSTANT},
           {"time weights", I8 | I16, QX_CONSTANT}, {"bias", I32, QX_CONSTANT | QX_OPTIONAL},
           {"state", I8 | I16, QX_STATE}),
    OUTPUTS({"output", I8}, {"next state", I8 | I16, QX_STATE}),
    ATTRS(QX_ATTR_RANK), PARAMS(OFFSETS, QX_PARAM_STATE_OFFSET, PAIR(INPUT), PAIR(OUTPUT)))
// clang-format on

#undef QX_OPERATION
#undef QX_LAYER
#undef QX_CONVERSION
#undef QX_FUNCTION
