// The table of attributes and params: the fields of qx_attrs and qx_params in call.h. Define
// QX_ATTRIBUTE or QX_PARAM, and then include this file.
//
// A row's position is its number in frames and in recordings' hashes, so only ever append.
#ifndef QX_ATTRIBUTE
#define QX_ATTRIBUTE(...)
#endif
#ifndef QX_PARAM
#define QX_PARAM(...)
#endif

// QX_ATTRIBUTE(ID, field, the rest of its qx_attribute)
// clang-format off
QX_ATTRIBUTE(NARROW, narrow, .kind = QX_KIND_BOOL)
QX_ATTRIBUTE(AXIS, axis, .kind = QX_KIND_I32, .presence_offset = offsetof(qx_attrs, has_axis))
QX_ATTRIBUTE(SCALE_F64, scale_f64, .kind = QX_KIND_F64,
             .presence_offset = offsetof(qx_attrs, has_scale_f64))
QX_ATTRIBUTE(ACTIVATION, activation, .kind = QX_KIND_NAME, .names = &qx_activation_names)
QX_ATTRIBUTE(CHANNELS, channels, .kind = QX_KIND_I32, .required = true)
QX_ATTRIBUTE(PADDING, padding, .kind = QX_KIND_NAME, .names = &qx_padding_names, .required = true)
QX_ATTRIBUTE(STRIDE, stride, .kind = QX_KIND_PAIR)
QX_ATTRIBUTE(DILATION, dilation, .kind = QX_KIND_PAIR)
QX_ATTRIBUTE(WINDOW, window, .kind = QX_KIND_PAIR, .required = true)
QX_ATTRIBUTE(ACCUMULATOR, accumulator, .kind = QX_KIND_NAME, .names = &qx_accumulator_names)
QX_ATTRIBUTE(BETA, beta, .kind = QX_KIND_F32, .required = true)
QX_ATTRIBUTE(AXES, axes, .kind = QX_KIND_LIST, .required = true)
QX_ATTRIBUTE(PADDINGS, paddings, .kind = QX_KIND_PAIRS, .required = true)
QX_ATTRIBUTE(PERM, perm, .kind = QX_KIND_LIST, .required = true)
QX_ATTRIBUTE(ALPHA, alpha, .kind = QX_KIND_F32, .required = true)
QX_ATTRIBUTE(BATCH_DIMS, batch_dims, .kind = QX_KIND_I32)
QX_ATTRIBUTE(RANK, rank, .kind = QX_KIND_I32)
QX_ATTRIBUTE(ADJ_X, adj_x, .kind = QX_KIND_BOOL)
QX_ATTRIBUTE(ADJ_Y, adj_y, .kind = QX_KIND_BOOL)
QX_ATTRIBUTE(BEGIN_MASK, begin_mask, .kind = QX_KIND_I32)
QX_ATTRIBUTE(END_MASK, end_mask, .kind = QX_KIND_I32)
QX_ATTRIBUTE(ELLIPSIS_MASK, ellipsis_mask, .kind = QX_KIND_I32)
QX_ATTRIBUTE(NEW_AXIS_MASK, new_axis_mask, .kind = QX_KIND_I32)
QX_ATTRIBUTE(SHRINK_AXIS_MASK, shrink_axis_mask, .kind = QX_KIND_I32)
QX_ATTRIBUTE(BLOCK_SIZE, block_size, .kind = QX_KIND_I32, .required = true)
QX_ATTRIBUTE(MODE, mode, .kind = QX_KIND_NAME, .names = &qx_mode_names, .required = true)
QX_ATTRIBUTE(OFFSET, offset, .kind = QX_KIND_BOOL)
QX_ATTRIBUTE(ALIGN_CORNERS, align_corners, .kind = QX_KIND_BOOL)
QX_ATTRIBUTE(HALF_PIXEL_CENTERS, half_pixel_centers, .kind = QX_KIND_BOOL)
QX_ATTRIBUTE(CELL_CLIP, cell_clip, .kind = QX_KIND_F32)
QX_ATTRIBUTE(TIME_MAJOR, time_major, .kind = QX_KIND_BOOL)

// QX_PARAM(ID, field, whether it is a list with an entry for each output channel)
QX_PARAM(INPUT_OFFSET, input_offset, false)
QX_PARAM(INPUT2_OFFSET, input2_offset, false)
QX_PARAM(FILTER_OFFSET, filter_offset, false)
QX_PARAM(OUTPUT_OFFSET, output_offset, false)
QX_PARAM(ACTIVATION_MIN, activation_min, false)
QX_PARAM(ACTIVATION_MAX, activation_max, false)
QX_PARAM(PADDING_TOP, padding_top, false)
QX_PARAM(PADDING_LEFT, padding_left, false)
QX_PARAM(LEFT_SHIFT, left_shift, false)
QX_PARAM(INPUT_MULTIPLIER, input_multiplier, false)
QX_PARAM(INPUT_SHIFT, input_shift, false)
QX_PARAM(INPUT2_MULTIPLIER, input2_multiplier, false)
QX_PARAM(INPUT2_SHIFT, input2_shift, false)
QX_PARAM(OUTPUT_MULTIPLIER, output_multiplier, false)
QX_PARAM(OUTPUT_SHIFT, output_shift, false)
QX_PARAM(CUTOFF, cutoff, false)
QX_PARAM(MULTIPLIERS, multipliers, true)
QX_PARAM(SHIFTS, shifts, true)
QX_PARAM(F32_MULTIPLIERS, f32_multipliers, true)
QX_PARAM(ALPHA_MULTIPLIER, alpha_multiplier, false)
QX_PARAM(ALPHA_SHIFT, alpha_shift, false)
QX_PARAM(STATE_OFFSET, state_offset, false)
QX_PARAM(F32_INPUT_SCALE, f32_input_scale, false)
QX_PARAM(F32_OUTPUT_SCALE, f32_output_scale, false)
QX_PARAM(FORGET_MULTIPLIER, forget_multiplier, false)
QX_PARAM(FORGET_SHIFT, forget_shift, false)
QX_PARAM(UPDATE_MULTIPLIER, update_multiplier, false)
QX_PARAM(UPDATE_SHIFT, update_shift, false)
QX_PARAM(CELL_MIN, cell_min, false)
QX_PARAM(CELL_MAX, cell_max, false)
QX_PARAM(CELL_SCALE_POWER, cell_scale_power, false)
// clang-format on

#undef QX_ATTRIBUTE
#undef QX_PARAM
