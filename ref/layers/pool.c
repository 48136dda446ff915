// average_pool2d and max_pool2d, which work on the raw codes.
#include <math.h>

#include "layers.h"

qx_status ref_pool_params(const evaluation *e, qx_params *params, int32_t *lists)
{
    (void)lists;
    QX_TRY(ref_begin_params(e, 1, params));
    if (params->output_offset != -params->input_offset) {
        return ref_refuse(e, QX_ERROR_ZERO_POINT, "output", "must have the input's zero point");
    }
    if (fabs(ref_scale_of(&e->out[0], 0) - ref_scale_of(&e->in[0], 0)) > 1e-6) {
        return ref_refuse(e, QX_ERROR_SCALE, "output",
                          "must have the input's scale, to within 1e-6");
    }
    const qx_window window = qx_pool_window_of(e->call);
    ref_set_front_padding(e, &window, params);
    return QX_OK;
}

// The input positions, first to last, that the window covers at one output position.
static ref_range covered(const evaluation *e, const qx_slide *slide, size_t position, int32_t front)
{
    const int64_t first = e->steps->tap(slide, (int32_t)position, 0) - front;
    const int64_t last = first + slide->taps - 1;
    return (ref_range){first < 0 ? 0 : first, last < slide->input ? last : slide->input - 1};
}

qx_status ref_pool(const evaluation *e, const qx_params *params)
{
    const qx_window window = qx_pool_window_of(e->call);
    const size_t count = qx_elements_of(&e->out[0]);
    for (size_t i = 0; i < count; i++) {
        size_t at[QX_MAX_RANK] = {0};
        ref_coordinates(&e->out[0].shape, i, at);
        const ref_range rows = covered(e, &window.along[0], at[1], params->padding_top);
        const ref_range columns = covered(e, &window.along[1], at[2], params->padding_left);
        double taps = 0;
        double sum = 0;
        double largest = -INFINITY;
        for (int64_t y = rows.min; y <= rows.max; y++) {
            for (int64_t x = columns.min; x <= columns.max; x++) {
                const size_t tap[QX_MAX_RANK] = {at[0], (size_t)y, (size_t)x, at[3]};
                const double code =
                    (double)ref_code(&e->in[0], ref_element_at(&e->in[0].shape, tap));
                taps++;
                sum += code;
                largest = fmax(largest, code);
            }
        }
        double pooled = largest;
        if (e->call->op == QX_OP_AVERAGE_POOL2D) {
            ref_rule(e, fabs(sum) + taps > INT32_MAX, "a pooling sum is exact");
            pooled = e->steps->round(ref_note(
                e, i, "average", ref_note(e, i, "sum", sum) / e->steps->pool_size(taps, &window)));
        }
        const ref_range bounds = {params->activation_min, params->activation_max};
        ref_store_code(&e->out[0], i, e->steps->clamp(ref_note(e, i, "pooled", pooled), bounds));
    }
    return QX_OK;
}
