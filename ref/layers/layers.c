// The table of layers, and the steps that they share.
#include "layers.h"

#include <stdlib.h>

#include "core/operations.h"

static const struct {
    qx_status (*derive)(const evaluation *e, qx_params *params, int32_t *lists);
    qx_status (*compute)(const evaluation *e, const qx_params *params);
} layers[QX_OP_COUNT] = {
    [QX_OP_FULLY_CONNECTED] = {ref_weighted_params, ref_weighted},
    [QX_OP_CONV2D] = {ref_weighted_params, ref_weighted},
    [QX_OP_DEPTHWISE_CONV2D] = {ref_weighted_params, ref_weighted},
    [QX_OP_ADD] = {ref_binary_params, ref_binary},
    [QX_OP_SUB] = {ref_binary_params, ref_binary},
    [QX_OP_MUL] = {ref_binary_params, ref_binary},
    [QX_OP_AVERAGE_POOL2D] = {ref_pool_params, ref_pool},
    [QX_OP_MAX_POOL2D] = {ref_pool_params, ref_pool},
    [QX_OP_MEAN] = {ref_mean_params, ref_mean},
    [QX_OP_SOFTMAX] = {ref_curve_params, ref_softmax},
    [QX_OP_LOGISTIC] = {ref_curve_params, ref_logistic_or_tanh},
    [QX_OP_TANH] = {ref_curve_params, ref_logistic_or_tanh},
    [QX_OP_PAD] = {ref_move_params, ref_pad},
    [QX_OP_TRANSPOSE] = {ref_move_params, ref_transpose},
    [QX_OP_RESHAPE] = {ref_move_params, ref_reshape},
    [QX_OP_CONCATENATION] = {ref_move_params, ref_concatenation},
};

qx_status ref_layer_params(const evaluation *e, qx_params *params, int32_t *lists)
{
    *params = (qx_params){.size = sizeof *params};
    QX_TRY(layers[e->call->op].derive(e, params, lists));
    qx_clear_other_params(e->call->op, params);
    if (e->steps->alter_params != NULL) {
        e->steps->alter_params(params, lists);
    }
    return QX_OK;
}

qx_status ref_op_layer(const evaluation *e)
{
    int32_t *lists = calloc(qx_param_list_words(e->call) + 1, sizeof *lists);
    qx_params params;
    qx_status status = lists != NULL ? ref_layer_params(e, &params, lists) : QX_ERROR_MEMORY;
    if (status == QX_OK && qx_elements_of(&e->out[0]) != 0) {
        status = layers[e->call->op].compute(e, &params);
    }
    free(lists);
    return status;
}

static qx_status check_activations(const evaluation *e, const qx_tensor *tensor,
                                   const char *subject)
{
    QX_TRY(ref_check_encoding(e, tensor, subject));
    if (tensor->type == QX_I16 && tensor->quantization.count != 0 &&
        qx_zero_point_of(tensor, 0) != 0) {
        return ref_refuse(e, QX_ERROR_ZERO_POINT, subject, "is i16, so its zero point must be 0");
    }
    return QX_OK;
}

static int32_t zero_point_of(const qx_tensor *tensor)
{
    return tensor->quantization.count != 0 ? qx_zero_point_of(tensor, 0) : 0;
}

qx_status ref_begin_params(const evaluation *e, size_t inputs, qx_params *params)
{
    for (size_t i = 0; i < inputs; i++) {
        QX_TRY(check_activations(e, &e->in[i], i == 0 ? "input" : "a later input"));
    }
    params->input_offset = -zero_point_of(&e->in[0]);
    params->input2_offset = inputs > 1 ? -zero_point_of(&e->in[1]) : 0;

    const qx_tensor *output = &e->out[0];
    ref_range bounds = ref_range_of(output->type, false);
    if (output->type != QX_I32) {
        QX_TRY(check_activations(e, output, "output"));
        params->output_offset = zero_point_of(output);
        if ((qx_operation_of(e->call->op)->attributes & QX_BIT(QX_ATTR_ACTIVATION)) != 0) {
            QX_TRY(ref_activation_bounds(e, output, &bounds));
        }
    }
    params->activation_min = (int32_t)bounds.min;
    params->activation_max = (int32_t)bounds.max;
    return QX_OK;
}

void ref_set_front_padding(const evaluation *e, const qx_window *window, qx_params *params)
{
    params->padding_top = e->steps->front_padding(window->along[0].padding);
    params->padding_left = e->steps->front_padding(window->along[1].padding);
}

void ref_finish(const evaluation *e, const qx_params *params, size_t element, double steps)
{
    const ref_range bounds = {params->activation_min, params->activation_max};
    if (e->steps->encode != NULL) {
        ref_store_code(&e->out[0], element,
                       e->steps->encode(e->steps, steps, params->output_offset, bounds));
        return;
    }
    const double code =
        e->steps->offset(ref_note(e, element, "rescaled", steps), params->output_offset);
    ref_rule(e, code < INT32_MIN || code > INT32_MAX, "adding the zero point never wraps");
    const int64_t clamped = e->steps->clamp(ref_note(e, element, "plus zero point", code), bounds);
    ref_note(e, element, "clamped", (double)clamped);
    ref_store_code(&e->out[0], element, clamped);
}

int32_t ref_wrap32(const evaluation *e, int64_t sum)
{
    ref_rule(e, sum != ref_sat32(sum), "a 32-bit accumulator wraps");
    const int64_t low = (int64_t)((uint64_t)sum & UINT32_MAX);
    return (int32_t)(low > INT32_MAX ? low - (INT64_C(1) << 32) : low);
}

void ref_coordinates(const qx_shape *shape, size_t element, size_t at[QX_MAX_RANK])
{
    for (size_t d = shape->rank; d-- > 0; element /= shape->dims[d]) {
        at[d] = element % shape->dims[d];
    }
}

size_t ref_element_at(const qx_shape *shape, const size_t at[QX_MAX_RANK])
{
    size_t element = 0;
    for (size_t d = 0; d < shape->rank; d++) {
        element = element * shape->dims[d] + at[d];
    }
    return element;
}
