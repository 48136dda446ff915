// The steps that layers share.
#include "layer.h"

#include "activation.h"

static qx_status check_activations(const evaluation *e, const qx_tensor *tensor,
                                   const char *subject)
{
    QX_TRY(ref_check_encoding(e, tensor, subject));
    if (tensor->type == QX_I16 && tensor->quantization.count != 0 &&
        qx_zero_point_of(tensor, 0) != 0 && !qx_is_offset_i16(e->call, tensor)) {
        return ref_refuse(e, QX_ERROR_ZERO_POINT, subject, "is i16, so its zero point must be 0");
    }
    return QX_OK;
}

static int32_t zero_point_of(const qx_tensor *tensor)
{
    return tensor->quantization.count != 0 ? qx_zero_point_of(tensor, 0) : 0;
}

qx_status ref_begin_params(evaluation *e, size_t inputs)
{
    e->has_bounds = qx_op_has_param(e->call->op, QX_PARAM_ACTIVATION_MIN);
    for (size_t i = 0; i < inputs; i++) {
        if (!qx_input_is(e->call->op, i, QX_CONSTANT | QX_INDICES)) {
            QX_TRY(check_activations(e, &e->in[i], qx_subject_of_input(e->call, i)));
        }
    }
    e->params.input_offset = -zero_point_of(&e->in[0]);
    e->params.input2_offset = inputs > 1 ? -zero_point_of(&e->in[1]) : 0;

    const qx_tensor *output = &e->out[0];
    ref_range bounds = ref_range_of(output->type, false);
    if (output->type != QX_I32) {
        for (size_t i = e->call->output_count; i-- > 0;) {
            QX_TRY(check_activations(e, &e->out[i], "output"));
        }
        e->params.output_offset = zero_point_of(output);
        if (qx_op_has_attr(e->call->op, QX_ATTR_ACTIVATION)) {
            QX_TRY(ref_activation_bounds(e, output, &bounds));
        }
    }
    e->params.activation_min = (int32_t)bounds.min;
    e->params.activation_max = (int32_t)bounds.max;
    return QX_OK;
}

qx_status ref_prepare_move(evaluation *e)
{
    return ref_begin_params(e, e->call->input_count);
}

void ref_set_pair(const evaluation *e, double real, int32_t *multiplier, int32_t *shift)
{
    const ref_pair pair = ref_pair_of(e, real);
    *multiplier = pair.multiplier;
    *shift = pair.shift;
}

size_t ref_broadcast_source(const evaluation *e, size_t input, size_t i)
{
    // Shapes line up at their last dimensions, and a dimension of 1 is repeated.
    const qx_shape *own = &e->in[input].shape;
    const size_t *whole = e->out[0].shape.dims + (e->out[0].shape.rank - own->rank);
    size_t element = 0;
    size_t stride = 1;
    for (size_t d = own->rank; d-- > 0 && i != 0; i /= whole[d]) {
        element += own->dims[d] == 1 ? 0 : i % whole[d] * stride;
        stride *= own->dims[d];
    }
    return element;
}

int32_t ref_operand(const evaluation *e, size_t input, size_t i)
{
    return (int32_t)ref_code(&e->in[input], ref_broadcast_source(e, input, i)) +
           (input == 0 ? e->params.input_offset : e->params.input2_offset);
}

int64_t ref_finish(const evaluation *e, size_t i, double rescaled)
{
    const double code = ref_note(e, i, "rescaled", rescaled) + e->params.output_offset;
    ref_rule(e, code < INT32_MIN || code > INT32_MAX, "adding the zero point never wraps");
    const int64_t clamped =
        e->steps->clamp(ref_note(e, i, "plus zero point", code), ref_activation_of(e));
    ref_note(e, i, "clamped", (double)clamped);
    return clamped;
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
