// The rows of the layers that keep a state.
// clang-format off
QX_LAYER(SVDF, svdf, qx_check_svdf, (CODE(27), OPTIONS(6, OPTION(RANK))),
    INPUTS({"input", I8}, {"feature weights", I8, QX_CONSTANT},
           {"time weights", I8 | I16, QX_CONSTANT}, {"bias", I32, QX_CONSTANT | QX_OPTIONAL},
           {"state", I8 | I16, QX_STATE}),
    OUTPUTS({"output", I8}, {"next state", I8 | I16, QX_STATE}),
    ATTRS(QX_ATTR_RANK), PARAMS(OFFSETS, QX_PARAM_STATE_OFFSET, PAIR(INPUT), PAIR(OUTPUT)))
// A node has room for peepholes (9 to 11), a projection (16, 17) and layer normalization (from 20).
QX_LAYER(UNIDIRECTIONAL_SEQUENCE_LSTM, unidirectional_sequence_lstm, qx_check_lstm,
    (CODE(44), OPTIONS(71, SKIP, OPTION(CELL_CLIP), SKIP, OPTION(TIME_MAJOR)),
     INPUTS_ARE_ABSENT(0xf30e00)),
    INPUTS({"input", I8 | I16},
           {"input gate weights", I8, QX_CONSTANT},
           {"forget gate weights", I8, QX_CONSTANT},
           {"cell gate weights", I8, QX_CONSTANT},
           {"output gate weights", I8, QX_CONSTANT},
           {"input gate recurrent weights", I8, QX_CONSTANT},
           {"forget gate recurrent weights", I8, QX_CONSTANT},
           {"cell gate recurrent weights", I8, QX_CONSTANT},
           {"output gate recurrent weights", I8, QX_CONSTANT},
           {"input gate bias", I32 | I64, QX_CONSTANT},
           {"forget gate bias", I32 | I64, QX_CONSTANT},
           {"cell gate bias", I32 | I64, QX_CONSTANT},
           {"output gate bias", I32 | I64, QX_CONSTANT},
           {"hidden state", I8 | I16, QX_STATE}, {"cell state", I16, QX_STATE}),
    OUTPUTS({"output", I8 | I16}, {"next hidden state", I8 | I16, QX_STATE},
            {"next cell state", I16, QX_STATE}),
    ATTRS(QX_ATTR_CELL_CLIP, QX_ATTR_TIME_MAJOR),
    PARAMS(OFFSETS, QX_PARAM_MULTIPLIERS, QX_PARAM_SHIFTS, PAIR(FORGET), PAIR(UPDATE), PAIR(OUTPUT),
           QX_PARAM_CELL_MIN, QX_PARAM_CELL_MAX, QX_PARAM_CELL_SCALE_POWER))
// clang-format on
