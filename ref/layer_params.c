// activation_range, conv_multiplier, conv_params and broadcast_shape.
#include <float.h>
#include <math.h>

#include "evaluation.h"

void ref_activation_ends(const evaluation *e, double *min, double *max)
{
    static const double ends[][2] = {
        [QX_ACTIVATION_NONE] = {-FLT_MAX, FLT_MAX},
        [QX_ACTIVATION_RELU] = {0, FLT_MAX},
        [QX_ACTIVATION_RELU_N1_TO_1] = {-1, 1},
        [QX_ACTIVATION_RELU6] = {0, 6},
    };
    *min = ends[e->call->attrs->activation][0];
    *max = ends[e->call->attrs->activation][1];
}

// An open end leaves *bound as it is.
static qx_status quantize_end(const evaluation *e, double end, const qx_tensor *output,
                              int64_t *bound)
{
    if (fabs(end) == FLT_MAX) {
        return QX_OK;
    }
    if (e->call->profile == QX_PROFILE_XNNPACK) {
        // Here the zero point is added in f32, before the rounding.
        const double code =
            ref_fl32(ref_fl32(end / ref_scale_of(output, 0)) + qx_zero_point_of(output, 0));
        *bound = e->steps->clamp(e->steps->round(code), ref_range_of(output->type, false));
        return QX_OK;
    }
    const double steps = e->steps->round_bound(e->steps->quotient(end, ref_scale_of(output, 0)));
    if (fabs(steps) >= 0x1p31) {

        return ref_refuse(e, QX_ERROR_OVERFLOW, "output",
                          "has a scale too small for its activation's bounds");
    }
    const double code = e->steps->offset(steps, qx_zero_point_of(output, 0));
    ref_rule(e, code < INT32_MIN || code > INT32_MAX, "adding the zero point never wraps");
    *bound = e->steps->clamp(code, ref_range_of(output->type, false));
    return QX_OK;
}

qx_status ref_activation_bounds(const evaluation *e, const qx_tensor *output, ref_range *bounds)
{
    double min = 0;
    double max = 0;
    ref_activation_ends(e, &min, &max);
    *bounds = ref_range_of(output->type, false);
    QX_TRY(quantize_end(e, min, output, &bounds->min));
    return quantize_end(e, max, output, &bounds->max);
}

static void store_bounds(const qx_tensor *list, ref_range bounds)
{
    ref_store_code(list, 0, bounds.min);
    ref_store_code(list, 1, bounds.max);
}

qx_status ref_op_activation_range(const evaluation *e)
{
    if (e->in[0].type == QX_F32) {
        double min = 0;
        double max = 0;
        ref_activation_ends(e, &min, &max);
        ((float *)e->out[0].data)[0] = (float)min;
        ((float *)e->out[0].data)[1] = (float)max;
        return QX_OK;
    }
    ref_range bounds = {0};
    QX_TRY(ref_check_encoding(e, &e->in[0], "output"));
    QX_TRY(ref_activation_bounds(e, &e->in[0], &bounds));
    store_bounds(&e->out[0], bounds);
    return QX_OK;
}

qx_status ref_per_tensor_multiplier(const evaluation *e, const qx_tensor *input,
                                    const qx_tensor *filter, const qx_tensor *bias,
                                    const qx_tensor *output, double *real)
{
    // Two 24-bit significands: the product is exact in double.
    const double product = ref_scale_of(input, 0) * ref_scale_of(filter, 0);
    if (isinf(ref_fl32(product))) {
        return ref_refuse(e, QX_ERROR_SCALE, "filter",
                          "has a scale whose product with the input's overflows");
    }
    if (bias != NULL && bias->type != QX_ABSENT) {
        QX_TRY(ref_check_encoding(e, bias, "bias"));
        if (fabs(product - ref_scale_of(bias, 0)) / ref_scale_of(output, 0) > 0.02) {
            return ref_refuse(e, QX_ERROR_BIAS_SCALE, "bias",
                              "has a scale that isn't the input's times the filter's");
        }
    }
    *real = e->steps->legacy_ratio(ref_scale_of(input, 0), ref_scale_of(filter, 0),
                                   ref_scale_of(output, 0));
    return QX_OK;
}

double ref_channel_multiplier(const evaluation *e, const qx_tensor *input, const qx_tensor *filter,
                              const qx_tensor *output, size_t channel)
{

    return e->steps->ratio(ref_scale_of(input, 0), ref_channel_scale(filter, channel),
                           ref_scale_of(output, 0));
}

static qx_status check_conv_encodings(const evaluation *e)
{
    QX_TRY(ref_check_encoding(e, &e->in[0], "input"));
    QX_TRY(ref_check_encoding(e, &e->in[1], "filter"));
    return ref_check_encoding(e, &e->in[3], "output");
}

qx_status ref_op_conv_multiplier(const evaluation *e)
{
    QX_TRY(check_conv_encodings(e));
    return ref_per_tensor_multiplier(e, &e->in[0], &e->in[1], &e->in[2], &e->in[3], e->out[0].data);
}

qx_status ref_op_conv_params(const evaluation *e)
{
    const qx_tensor *in = e->in;
    QX_TRY(check_conv_encodings(e));
    if (in[0].type == QX_U8) {
        double legacy = 0;
        QX_TRY(ref_per_tensor_multiplier(e, &in[0], &in[1], &in[2], &in[3], &legacy));
    }
    ref_range bounds = {0};
    QX_TRY(ref_activation_bounds(e, &in[3], &bounds));

    for (size_t c = 0; c < (size_t)e->call->attrs->channels; c++) {
        const double real = ref_channel_multiplier(e, &in[0], &in[1], &in[3], c);
        const ref_pair pair = e->steps->fix(ref_note(e, c, "real multiplier", real));
        ref_store_code(&e->out[0], c, pair.multiplier);
        ref_store_code(&e->out[1], c, pair.shift);
    }
    store_bounds(&e->out[2], bounds);
    return QX_OK;
}

// Dimension d of a shape that is padded with ones on the left up to `rank`.
static size_t padded_dim(const qx_shape *shape, size_t rank, size_t d)
{
    return d + shape->rank < rank ? 1 : shape->dims[d + shape->rank - rank];
}

qx_status ref_op_broadcast_shape(const evaluation *e)
{
    const size_t rank = e->out[0].shape.dims[0];
    size_t dims[QX_MAX_RANK];
    for (size_t d = 0; d < rank; d++) {
        const size_t a = padded_dim(&e->in[0].shape, rank, d);
        const size_t b = padded_dim(&e->in[1].shape, rank, d);
        if (a != b && a != 1 && b != 1) {
            return ref_refuse(e, QX_ERROR_SHAPE, "inputs", "have shapes that don't broadcast");
        }
        dims[d] = a == 1 ? b : a;
    }
    for (size_t d = 0; d < rank; d++) {
        ref_store_code(&e->out[0], d, (int64_t)dims[d]);
    }
    return QX_OK;
}
