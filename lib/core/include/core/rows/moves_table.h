// The rows of the layers that only move elements.
// clang-format off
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

QX_LAYER(SPLIT, split, qx_check_split, (CODE(49), OPTIONS(35, SKIP), INPUT_BECOMES(0, AXIS)),
    INPUTS({"input", F32 | I8 | U8 | I16 | I32 | I64}),
    OUTPUTS({"output", F32 | I8 | U8 | I16 | I32 | I64, QX_REPEATED}),
    ATTRS(QX_ATTR_AXIS), TRAITS(QX_ONLY_MOVES))

QX_LAYER(GATHER, gather, qx_check_gather, (CODE(36), OPTIONS(23, OPTION(AXIS), OPTION(BATCH_DIMS))),
    INPUTS({"input", F32 | I8 | U8 | I16 | I32 | I64 | BOOL}, {"indices", I32 | I64, QX_INDICES}),
    OUTPUTS({"output", F32 | I8 | U8 | I16 | I32 | I64 | BOOL}),
    ATTRS(QX_ATTR_AXIS, QX_ATTR_BATCH_DIMS), TRAITS(QX_ONLY_MOVES))
// clang-format on
