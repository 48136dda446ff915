// concatenation: the inputs, one after the other along an axis.
#include "layer.h"

static qx_status check_like_output(const evaluation *e, const qx_tensor *input)
{
    const qx_tensor *output = &e->out[0];
    const size_t count = output->quantization.count;
    if (input->quantization.count != count ||
        (count != 0 && ref_scale_of(input, 0) != ref_scale_of(output, 0))) {
        return ref_refuse(e, QX_ERROR_SCALE, "input", "must have the output's scale");
    }
    if (count != 0 && qx_zero_point_of(input, 0) != qx_zero_point_of(output, 0)) {
        return ref_refuse(e, QX_ERROR_ZERO_POINT, "input", "must have the output's zero point");
    }
    return QX_OK;
}

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_prepare_move(e));
    for (size_t k = 0; e->out[0].type == QX_I8 && k < e->call->input_count; k++) {
        QX_TRY(check_like_output(e, &e->in[k]));
    }
    e->layout = qx_layout_of(&e->out[0], true, (int32_t)qx_axis_of(e->call));
    return QX_OK;
}

static int64_t element(const evaluation *e, size_t i)
{
    const size_t axis = qx_axis_of(e->call);
    const size_t inner = e->layout.inner;
    const size_t outer = i / inner / e->layout.channels;
    size_t along = ref_channel_of(&e->layout, i);
    const qx_tensor *input = e->in;
    while (along >= input->shape.dims[axis]) {
        along -= input->shape.dims[axis];
        input++;
    }
    return ref_code(input, (outer * input->shape.dims[axis] + along) * inner + i % inner);
}

const ref_definition ref_concatenation_definition = {.prepare = prepare, .element = element};
