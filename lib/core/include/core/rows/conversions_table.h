// The rows of the conversions, and of the functions that work out what a layer needs.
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
// clang-format on
