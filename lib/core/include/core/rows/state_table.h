// The rows of the layers that keep a state.
// clang-format off
QX_LAYER(SVDF, svdf, qx_check_svdf, (CODE(27), OPTIONS(6, OPTION(RANK))),
    INPUTS({"input", I8}, {"feature weights", I8, QX_CONSTANT},
           {"time weights", I8 | I16, QX_CONSTANT}, {"bias", I32, QX_CONSTANT | QX_OPTIONAL},
           {"state", I8 | I16, QX_STATE}),
    OUTPUTS({"output", I8}, {"next state", I8 | I16, QX_STATE}),
    ATTRS(QX_ATTR_RANK), PARAMS(OFFSETS, QX_PARAM_STATE_OFFSET, PAIR(INPUT), PAIR(OUTPUT)))
// clang-format on
