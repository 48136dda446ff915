// concatenation: the inputs, one after the other along an axis.
#include <math.h>

#include "layer.h"

static float ratio_of(const evaluation *e, const qx_tensor *input)
{
    const float inverse = 1 / (float)ref_scale_of(e->out, 0);
    return (float)ref_scale_of(input, 0) * inverse;
}

// A scaled u8 code in the output's encoding. Each operation rounds to f32.
static int64_t rescaled_code(const evaluation *e, size_t i, const qx_tensor *input, int64_t code)
{
    const int32_t zx = qx_zero_point_of(input, 0);
    const int32_t zy = qx_zero_point_of(e->out, 0);
    if (ref_scale_of(input, 0) == ref_scale_of(e->out, 0) && zx == zy) {
        return code;
    }
    const float ratio = ratio_of(e, input);
    const float product = (float)code * ratio;
    const float bias = (float)-zx * ratio;
    const float sum = product + bias;
    const double steps = ref_is_exact(e)
                             ? ref_in_output_steps(e, (double)(code - zx) * ref_scale_of(input, 0))
                             : round(ref_note(e, i, "before rounding", sum));
    return (int64_t)fmin(fmax(steps + zy, 0), UINT8_MAX);
}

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
    const bool rescales = qx_concatenation_rescales(e->call);
    for (size_t k = 0; qx_type_in(e->out->type, QX_BYTE_TYPES) && k < e->call->input_count; k++) {
        if (!rescales) {
            QX_TRY(check_like_output(e, &e->in[k]));
        } else if (ratio_of(e, &e->in[k]) >= 0x1p23F) {
            return ref_refuse(e, QX_ERROR_SCALE, "input",
                              "has 2^23 times the output's scale, or more");
        }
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
    const int64_t code =
        ref_code(input, (outer * input->shape.dims[axis] + along) * inner + i % inner);
    return input->type == QX_U8 && input->quantization.count != 0 ? rescaled_code(e, i, input, code)
                                                                  : code;
}

const ref_definition ref_concatenation_definition = {.prepare = prepare, .element = element};
