// From a layer's scales to its params.
#include "core/operations.h"
#include "encoding.h"
#include "fixed_point.h"
#include "layer.h"
#include "params/conv.h"

static float scale_of(const qx_tensor *tensor, size_t channel)
{
    return tensor->quantization.scales[tensor->quantization.count == 1 ? 0 : channel];
}

static qx_status refuse_scale(const qx_call *call, const char *subject, const char *cause)
{
    return qx_refuse(call->reason, QX_ERROR_SCALE, subject, cause);
}

static qx_status zero_point_of(const qx_call *call, const qx_tensor *tensor, const char *subject,
                               int32_t *zero_point)
{
    QX_TRY(qx_check_encodings_of(tensor, subject, call->reason));
    *zero_point = tensor->quantization.count != 0 ? qx_zero_point_of(tensor, 0) : 0;
    if (tensor->type == QX_I16 && *zero_point != 0) {
        return qx_refuse(call->reason, QX_ERROR_ZERO_POINT, subject,
                         "is i16, so its zero point must be 0");
    }
    return QX_OK;
}

// XNNPACK adds the zero point in f32, and only then rounds.
static qx_status derive_f32_bounds(const qx_call *call, int32_t range[2])
{
    const qx_encoding output = qx_encoding_of(&call->outputs[0]);
    const qx_encoding whole_steps = {.type = output.type, .scale = 1};
    float ends[2];
    QX_TRY(qx_activation_range_f32(call->attrs->activation, &ends[0], &ends[1]));
    for (size_t side = 0; side < 2; side++) {
        const bool open = ends[side] == FLT_MAX || ends[side] == -FLT_MAX;
        const float steps =
            open ? ends[side] : ends[side] / output.scale + (float)output.zero_point;
        int64_t code = 0;
        QX_TRY(qx_quantize_value(QX_PROFILE_ONNX, steps, &whole_steps, &code));
        range[side] = (int32_t)code;
    }
    return QX_OK;
}

static qx_status derive_offsets_and_bounds(const qx_call *call, qx_params *params)
{
    for (size_t i = 0; i < qx_running_inputs(call); i++) {
        int32_t zero_point = 0;
        QX_TRY(
            zero_point_of(call, &call->inputs[i], i == 0 ? "input" : "a later input", &zero_point));
        *(i == 0 ? &params->input_offset : &params->input2_offset) = -zero_point;
    }
    const qx_tensor *output = &call->outputs[0];
    int32_t range[2] = {(int32_t)qx_type_min(output->type), (int32_t)qx_type_max(output->type)};
    if (output->type != QX_I32) {
        QX_TRY(zero_point_of(call, output, "output", &params->output_offset));
    }
    if (output->type != QX_I32 &&
        (qx_operation_of(call->op)->attributes & QX_BIT(QX_ATTR_ACTIVATION)) != 0) {
        QX_TRY(
            qx_profile_scales_in_f32(call->profile)
                ? derive_f32_bounds(call, range)
                : qx_derive_activation_range(call->attrs->activation, output, range, call->reason));
    }
    params->activation_min = range[0];
    params->activation_max = range[1];
    return QX_OK;
}

static void set_front_padding(qx_window window, qx_params *params)
{
    params->padding_top = window.along[0].padding / 2;
    params->padding_left = window.along[1].padding / 2;
}

// A single channel's axis changes nothing, but conv_multiplier takes none.
static qx_status derive_shared_multiplier(const qx_call *call, double *real)
{
    qx_tensor filter = call->inputs[1];
    qx_tensor bias = qx_bias_of(call) != NULL ? *qx_bias_of(call) : (qx_tensor){0};
    filter.quantization.per_channel = false;
    bias.quantization.per_channel = false;
    const qx_conv_tensors conv = {&call->inputs[0], &filter, &bias, &call->outputs[0]};
    return qx_derive_conv_multiplier(&conv, real, call->reason);
}

static qx_status derive_channels(const qx_call *call, bool wide, qx_params *params, int32_t *lists)
{
    const bool in_f32 = qx_profile_scales_in_f32(call->profile);
    const bool per_tensor = qx_has_per_tensor_multiplier(call);
    double real = 0;
    QX_TRY(per_tensor ? derive_shared_multiplier(call, &real) : QX_OK);
    // tflm-f64 keeps conv_multiplier's refusals, but not its f32 product.
    const bool shared = per_tensor && call->profile != QX_PROFILE_TFLM_F64;
    const float input = scale_of(&call->inputs[0], 0);
    const float output = scale_of(&call->outputs[0], 0);
    for (size_t c = 0; c < params->channels; c++) {
        const float filter = scale_of(&call->inputs[1], c);
        qx_pair pair = {0};
        if (in_f32) {
            const float multiplier = input * filter / output;
            if (multiplier > FLT_MAX) {
                return refuse_scale(call, "filter",
                                    "has a scale that makes the multiplier overflow");
            }
            pair.multiplier = (int32_t)qx_bits_of_f32(multiplier);
        } else {
            pair =
                qx_fix_multiplier(call->profile, shared ? real : (double)input * filter / output);
        }
        if (wide && pair.shift > 7) {
            return refuse_scale(call, "filter",
                                "has a scale that makes the multiplier 128 or more, too large for "
                                "64-bit accumulators");
        }
        if (lists != NULL) {
            lists[c] = pair.multiplier;
            lists[params->channels + c] = pair.shift;
        }
    }
    params->f32_multipliers = in_f32 ? lists : NULL;
    params->multipliers = in_f32 ? NULL : lists;
    params->shifts = in_f32 || lists == NULL ? NULL : lists + params->channels;
    return QX_OK;
}

static qx_status derive_weighted(const qx_call *call, qx_params *params, int32_t *lists)
{
    const qx_tensor *filter = &call->inputs[1];
    QX_TRY(qx_check_filter_encodings(call));
    if (call->inputs[0].type == QX_F32) {
        return QX_OK;
    }
    QX_TRY(derive_offsets_and_bounds(call, params));
    const qx_weighted_shape shape = qx_weighted_shape_of(call);
    set_front_padding(shape.window, params);
    params->filter_offset = filter->type == QX_U8 ? -qx_zero_point_of(filter, 0) : 0;
    if (call->outputs[0].type == QX_I32) {
        return QX_OK;
    }
    params->channels = shape.channels;
    return derive_channels(call, shape.wide, params, lists);
}

static void fix(const qx_call *call, double real, int32_t *multiplier, int32_t *shift)
{
    const qx_pair pair = qx_fix_multiplier(call->profile, real);
    *multiplier = pair.multiplier;
    *shift = pair.shift;
}

static qx_status derive_binary(const qx_call *call, qx_params *params)
{
    const double first = scale_of(&call->inputs[0], 0);
    const double second = scale_of(&call->inputs[1], 0);
    const double output = scale_of(&call->outputs[0], 0);
    if (call->op == QX_OP_MUL) {
        fix(call, first * second / output, &params->output_multiplier, &params->output_shift);
        return QX_OK;
    }
    params->left_shift = call->outputs[0].type == QX_I16 ? 15 : 20;
    const double twice_max = 2 * (first > second ? first : second);
    double reals[] = {first / twice_max, second / twice_max,
                      twice_max / (output * (double)(INT32_C(1) << params->left_shift))};
    const bool in_f32 = call->op == QX_OP_SUB && call->profile != QX_PROFILE_TFLM_F64;
    for (size_t i = 0; in_f32 && i < 3; i++) {
        // GCC 12 vectorizes a plain cast there and back, and then drops it.
        const volatile float rounded = (float)reals[i];
        reals[i] = rounded;
    }
    if (reals[2] >= 1) {
        return refuse_scale(call, "output", "has a scale so small that its multiplier reaches 1");
    }
    fix(call, reals[0], &params->input_multiplier, &params->input_shift);
    fix(call, reals[1], &params->input2_multiplier, &params->input2_shift);
    fix(call, reals[2], &params->output_multiplier, &params->output_shift);
    return QX_OK;
}

static qx_status derive_pool(const qx_call *call, qx_params *params)
{
    if (params->input_offset + params->output_offset != 0) {
        return qx_refuse(call->reason, QX_ERROR_ZERO_POINT, "output",
                         "must have the input's zero point");
    }
    const double gap = (double)scale_of(&call->inputs[0], 0) - scale_of(&call->outputs[0], 0);
    if (gap > 1e-6 || gap < -1e-6) {
        return refuse_scale(call, "output", "must have the input's scale, to within 1e-6");
    }
    set_front_padding(qx_pool_window_of(call), params);
    return QX_OK;
}

static qx_status derive_mean(const qx_call *call, qx_params *params)
{
    const uint64_t size = qx_mean_size(call);
    const qx_pair pair = qx_fix_multiplier(call->profile, (double)scale_of(&call->inputs[0], 0) /
                                                              scale_of(&call->outputs[0], 0));
    int32_t bits = 0;
    while (size >> (bits + 1) != 0 && bits < 32 && pair.shift - bits > -31) {
        bits++;
    }
    params->output_multiplier = (int32_t)(((uint64_t)pair.multiplier << bits) / size);
    params->output_shift = pair.shift - bits;
    return QX_OK;
}

static qx_status derive_curve(const qx_call *call, qx_params *params)
{
    const bool is_tanh = call->op == QX_OP_TANH;
    if (scale_of(&call->outputs[0], 0) != (is_tanh ? 1.0F / 128 : 1.0F / 256)) {
        return refuse_scale(call, "output", "must have scale 1/256, or 1/128 for tanh");
    }
    if (params->output_offset != (is_tanh ? 0 : -128)) {
        return qx_refuse(call->reason, QX_ERROR_ZERO_POINT, "output",
                         "must have zero point -128, or 0 for tanh");
    }
    const double scale = scale_of(&call->inputs[0], 0);
    double real = scale * 0x1p27;
    int64_t reach = INT64_C(15) << 27;
    if (call->op == QX_OP_SOFTMAX) {
        const double cap = call->profile == QX_PROFILE_TFLM ? INT32_MAX : INT32_MAX / 2;
        real = scale * call->attrs->beta * 0x1p26;
        if (!(real > 1)) {
            return refuse_scale(call, "input",
                                "has a scale whose product with beta isn't above 2^-26");
        }
        real = real < cap ? real : cap;
        reach = INT64_C(31) << 26;
    }
    fix(call, real, &params->input_multiplier, &params->input_shift);
    const int32_t shift = params->input_shift;
    params->cutoff = shift < 0 ? INT32_MAX : shift > 31 ? 0 : (int32_t)(reach >> shift);
    return QX_OK;
}

static qx_status derive_concatenation(const qx_call *call, qx_params *params)
{
    const qx_tensor *output = &call->outputs[0];
    for (size_t i = 0; output->type == QX_I8 && i < call->input_count; i++) {
        const qx_tensor *input = &call->inputs[i];
        const bool scaled = input->quantization.count != 0;
        if (input->quantization.count != output->quantization.count ||
            (scaled && scale_of(input, 0) != scale_of(output, 0))) {
            return refuse_scale(call, "input", "must have the output's scale");
        }
        if (scaled && qx_zero_point_of(input, 0) != params->output_offset) {
            return qx_refuse(call->reason, QX_ERROR_ZERO_POINT, "input",
                             "must have the output's zero point");
        }
    }
    return QX_OK;
}

qx_status qx_derive_checked_params(const qx_call *call, qx_params *params, int32_t *lists)
{
    QX_TRY(qx_check_layer_is_built(call));
    static qx_status (*const derive_rest[QX_OP_COUNT])(const qx_call *, qx_params *) = {
        [QX_OP_ADD] = derive_binary,      [QX_OP_SUB] = derive_binary,
        [QX_OP_MUL] = derive_binary,      [QX_OP_AVERAGE_POOL2D] = derive_pool,
        [QX_OP_MAX_POOL2D] = derive_pool, [QX_OP_MEAN] = derive_mean,
        [QX_OP_SOFTMAX] = derive_curve,   [QX_OP_LOGISTIC] = derive_curve,
        [QX_OP_TANH] = derive_curve,      [QX_OP_CONCATENATION] = derive_concatenation,
    };
    *params = (qx_params){.size = sizeof *params};
    QX_TRY(qx_op_is_weighted(call->op) ? derive_weighted(call, params, lists)
                                       : derive_offsets_and_bounds(call, params));
    QX_TRY(derive_rest[call->op] != NULL ? derive_rest[call->op](call, params) : QX_OK);
    qx_clear_other_params(call->op, params);
    return QX_OK;
}

qx_status qx_derive_params(const qx_call *call, qx_params *params, int32_t *lists, size_t capacity)
{
    QX_TRY(qx_check_call_frame(call, false));
    if (params == NULL || params->size < sizeof *params) {
        return qx_refuse(call->reason, QX_ERROR_ARGUMENT, "params", "must have their size set");
    }
    if (!qx_op_is_layer(call->op) || call->profile == QX_PROFILE_EXACT) {
        return qx_refuse(call->reason, QX_UNSUPPORTED, "call",
                         "isn't a layer in a runtime's profile");
    }
    QX_TRY(qx_operation_of(call->op)->check(call));
    // A refusal writes nothing, so a dry run comes first.
    qx_params derived;
    QX_TRY(qx_derive_checked_params(call, &derived, NULL));
    if (derived.channels != 0 && (lists == NULL || capacity < qx_param_list_words(call))) {
        return qx_refuse(call->reason, QX_ERROR_MEMORY, "lists",
                         "need room for twice the output's channels");
    }
    return qx_derive_checked_params(call, params, lists);
}
