// What a case is good for.
#include "case_features.h"

#include "core/elements.h"
#include "core/layers.h"

#define FEATURE_IF(name, condition) ((condition) ? QX_BIT(FEATURE_##name) : 0U)

bool binds_every_port(const vector_case *vector)
{
    return vector->error == QX_OK && !case_rests_on_project_rule(vector);
}

bool is_plain_i8(const qx_call *call)
{
    const qx_types others = QX_ONLY(QX_U8) | QX_ONLY(QX_I4) | QX_ONLY(QX_I16);
    bool has_i8 = call->outputs->type == QX_I8;
    for (size_t i = 0; i < call->input_count; i++) {
        if (qx_type_in(call->inputs[i].type, others)) {
            return false;
        }
        has_i8 |= call->inputs[i].type == QX_I8;
    }
    const bool i8_to_i8 = qx_type_in(QX_I8, qx_input_operand(call->op, 0)->types) &&
                          qx_type_in(QX_I8, qx_output_operand(call->op, 0)->types);
    return has_i8 && (!i8_to_i8 || call->outputs->type == QX_I8);
}

bool may_catch(const vector_case *vector, const ref_mistake *mistake)
{
    return ref_mistake_applies(mistake, vector->call.op, vector->call.profile) &&
           (mistake->project_rule || !case_rests_on_project_rule(vector));
}

bool parts_from(const vector_case *vector, qx_profile other)
{
    if (!binds_every_port(vector) || other == vector->call.profile) {
        return false;
    }
    arena memory = {0};
    qx_call call = vector->call;
    call.profile = other;
    const vector_case rival = case_of_call(&call, &memory);
    bool differs = false;
    for (size_t i = 0; rival.error == QX_OK && i < call.output_count; i++) {
        const size_t bytes = qx_tensor_bytes(&call.outputs[i]);
        differs |=
            bytes != 0 && memcmp(call.outputs[i].data, rival.call.outputs[i].data, bytes) != 0;
    }
    arena_clear(&memory);
    return differs;
}

size_t bytes_of_call(const qx_call *call)
{
    size_t bytes = call->params != NULL ? sizeof *call->params + 8 * call->params->channels : 0;
    for (size_t i = 0; i < call->input_count + call->output_count; i++) {
        const qx_tensor *tensor =
            i < call->input_count ? &call->inputs[i] : &call->outputs[i - call->input_count];
        bytes += 8 * tensor->quantization.count + qx_tensor_bytes(tensor);
    }
    return bytes;
}

bool fits_smoke(const qx_call *call)
{
    const size_t tensors = call->input_count + call->output_count;
    return bytes_of_call(call) + (tensors > 8 ? 256 * (tensors - 8) : 0) <= 6144;
}

// 1 where the rank is too small.
static size_t from_end(const qx_tensor *tensor, size_t place)
{
    return place < tensor->shape.rank ? tensor->shape.dims[tensor->shape.rank - 1 - place] : 1;
}

static bool outputs_vary(const qx_tensor *output)
{
    const size_t count = qx_elements_of(output);
    size_t changes = 0;
    for (size_t i = 1; i < count; i++) {
        changes += qx_load_element(output->type, output->data, i) !=
                   qx_load_element(output->type, output->data, i - 1);
    }
    return 4 * changes > count;
}

// Whether an output that no bound holds stands for such an accumulator. A multiplier is below
// 2^shift.
static bool has_large_accumulator(const qx_call *call)
{
    const qx_params *params = call->params;
    for (size_t i = 0; i < qx_elements_of(call->outputs); i++) {
        const int64_t code = qx_load_element(QX_I8, call->outputs->data, i);
        const int64_t steps = code - params->output_offset;
        const int32_t shift = params->shifts[i % params->channels];
        if (code > params->activation_min && code < params->activation_max && shift < -16 &&
            (steps < 0 ? -steps : steps) << -shift > 1 << 24) {
            return true;
        }
    }
    return false;
}

static uint32_t window_features(const qx_call *call)
{
    const qx_attrs *attrs = call->attrs;
    const qx_tensor *input = call->inputs;
    const bool slides = from_end(call->outputs, 1) > 1 && from_end(call->outputs, 2) > 1;
    const bool dilates = qx_op_is_weighted(call->op) && from_end(&call->inputs[1], 1) > 1 &&
                         from_end(&call->inputs[1], 2) > 1;
    return FEATURE_IF(WIDTH_OVER_64, from_end(input, 1) > 64) |
           FEATURE_IF(WIDTH_OVER_256, from_end(input, 1) > 256) |
           FEATURE_IF(HEIGHT_OVER_256, from_end(input, 2) > 256) |
           FEATURE_IF(UNEQUAL_STRIDES, slides && attrs->stride[0] != attrs->stride[1]) |
           FEATURE_IF(UNEQUAL_DILATIONS, dilates && attrs->dilation[0] != attrs->dilation[1]) |
           FEATURE_IF(DEPTH_MULTIPLIER, qx_op_is(call->op, QX_CHANNELWISE) &&
                                            from_end(input, 0) > 1 &&
                                            from_end(call->outputs, 0) > from_end(input, 0)) |
           FEATURE_IF(PADDING, call->params->padding_top + call->params->padding_left > 0);
}

static uint32_t layer_features(const qx_call *call)
{
    const qx_op op = call->op;
    const bool weighted = qx_op_is_weighted(op);
    const bool mixes = (weighted && !qx_op_is(op, QX_CHANNELWISE)) || qx_op_is(op, QX_REDUCES);
    const bool binary = qx_op_is(op, QX_BROADCASTS);
    const int32_t offset = qx_zero_point_of(call->outputs, 0);
    bool negative = call->attrs->has_axis && call->attrs->axis < 0;
    for (size_t i = 0; i < call->attrs->axes.count; i++) {
        negative |= call->attrs->axes.values[i] < 0;
    }
    return (qx_op_is(op, QX_WINDOWED) ? window_features(call) : 0) |
           FEATURE_IF(DEPTH_OVER_64, mixes && from_end(call->inputs, 0) > 64) |
           FEATURE_IF(DEPTH_OVER_256, mixes && from_end(call->inputs, 0) > 256) |
           FEATURE_IF(ACCUMULATOR_OVER_2_24, weighted && has_large_accumulator(call)) |
           FEATURE_IF(ACTIVATION, call->attrs->activation != QX_ACTIVATION_NONE) |
           FEATURE_IF(BROADCAST, binary && qx_elements_of(&call->inputs[0]) !=
                                               qx_elements_of(&call->inputs[1])) |
           FEATURE_IF(NEGATIVE_AXIS, negative) |
           FEATURE_IF(OUTPUT_ZERO_POINT_AT_END,
                      (weighted || binary) && (offset == INT8_MIN || offset == INT8_MAX));
}

uint32_t features_of(const vector_case *vector)
{
    const qx_call *call = &vector->call;
    const qx_tensor *output = call->outputs;
    if (call->profile != QX_PROFILE_TFLM || !binds_every_port(vector) || !is_plain_i8(call) ||
        !qx_op_reads_data(call->op, 0) || !outputs_vary(output)) {
        return 0;
    }
    const qx_tensor *codes = call->inputs->type == QX_I8 ? call->inputs : output;
    const qx_tensor *scaled = qx_op_is_weighted(call->op) ? &call->inputs[1] : codes;
    const int32_t zero_point = codes->quantization.count != 0 ? qx_zero_point_of(codes, 0) : 0;
    const size_t channels = from_end(output, 0);
    return (qx_op_is_layer(call->op) ? layer_features(call) : 0) |
           FEATURE_IF(BATCH, output->shape.rank > 1 && output->shape.dims[0] > 1) |
           FEATURE_IF(CHANNELS_OVER_64, channels > 64) |
           FEATURE_IF(CHANNELS_OVER_256, channels > 256) |
           FEATURE_IF(SCALES_OVER_256, scaled->quantization.count > 256) |
           FEATURE_IF(LONG_TAIL, channels > 16 && channels % 16 == 15) |
           FEATURE_IF(RANK_OVER_4, output->shape.rank > 4 || call->inputs->shape.rank > 4) |
           FEATURE_IF(LOWEST_ZERO_POINT, zero_point == INT8_MIN) |
           FEATURE_IF(HIGHEST_ZERO_POINT, zero_point == INT8_MAX);
}
