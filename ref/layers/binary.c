// add, sub and mul.
#include <math.h>

#include "layers.h"

// sub rounds its three quotients to f32, except in tflm-f64, and add doesn't.
static double quotient_of(const evaluation *e, double dividend, double divisor)
{
    const bool in_f32 = e->call->op == QX_OP_SUB && e->call->profile != QX_PROFILE_TFLM_F64;
    return in_f32 ? ref_fl32(dividend / divisor) : e->steps->ratio(dividend, 1, divisor);
}

static void set_pair(ref_pair pair, int32_t *multiplier, int32_t *shift)
{
    *multiplier = pair.multiplier;
    *shift = pair.shift;
}

qx_status ref_binary_params(const evaluation *e, qx_params *params, int32_t *lists)
{
    (void)lists;
    QX_TRY(ref_begin_params(e, 2, params));
    if (ref_is_exact(e)) {
        return QX_OK;
    }
    const double first = ref_scale_of(&e->in[0], 0);
    const double second = ref_scale_of(&e->in[1], 0);
    const double output = ref_scale_of(&e->out[0], 0);
    if (e->call->op == QX_OP_MUL) {
        set_pair(e->steps->fix(e->steps->ratio(first, second, output)), &params->output_multiplier,
                 &params->output_shift);
        return QX_OK;
    }
    params->left_shift = e->out[0].type == QX_I8 ? 20 : 15;
    const double common = 2 * fmax(first, second);
    const double back = quotient_of(e, common, ldexp(output, (int)params->left_shift));
    if (back >= 1) {
        return ref_refuse(e, QX_ERROR_SCALE, "output",
                          "has a scale so small that its multiplier reaches 1");
    }
    set_pair(e->steps->fix(quotient_of(e, first, common)), &params->input_multiplier,
             &params->input_shift);
    set_pair(e->steps->fix(quotient_of(e, second, common)), &params->input2_multiplier,
             &params->input2_shift);
    set_pair(e->steps->fix(back), &params->output_multiplier, &params->output_shift);
    return QX_OK;
}

// The code of an operand that broadcasts to the output's position `at`.
static int32_t operand_at(const qx_tensor *operand, const size_t *at, size_t rank)
{
    size_t own[QX_MAX_RANK] = {0};
    for (size_t d = 0; d < operand->shape.rank; d++) {
        own[d] = operand->shape.dims[d] == 1 ? 0 : at[d + rank - operand->shape.rank];
    }
    return (int32_t)ref_code(operand, ref_element_at(&operand->shape, own));
}

static double combine_exactly(const evaluation *e, int32_t first, int32_t second)
{
    const double a = first * ref_scale_of(&e->in[0], 0);
    const double b = second * ref_scale_of(&e->in[1], 0);
    const double real = e->call->op == QX_OP_MUL ? a * b : e->call->op == QX_OP_ADD ? a + b : a - b;
    return ref_away(real / ref_scale_of(&e->out[0], 0));
}

static double combine(const evaluation *e, const qx_params *p, size_t i, int32_t first,
                      int32_t second)
{
    const ref_pair back = {p->output_multiplier, p->output_shift};
    if (e->call->op == QX_OP_MUL) {
        return ref_rescale(e, i, (int32_t)ref_note(e, i, "product", first * second), back);
    }
    const int32_t unit = (int32_t)1 << p->left_shift;
    const int32_t a =
        e->steps->rescale(first * unit, (ref_pair){p->input_multiplier, p->input_shift});
    const int32_t b =
        e->steps->rescale(second * unit, (ref_pair){p->input2_multiplier, p->input2_shift});
    ref_note(e, i, "first rescaled", a);
    ref_note(e, i, "second rescaled", b);
    return ref_rescale(e, i, e->call->op == QX_OP_ADD ? a + b : a - b, back);
}

qx_status ref_binary(const evaluation *e, const qx_params *params)
{
    const qx_shape *shape = &e->out[0].shape;
    const size_t count = qx_elements_of(&e->out[0]);
    for (size_t i = 0; i < count; i++) {
        size_t at[QX_MAX_RANK] = {0};
        ref_coordinates(shape, i, at);
        const int32_t first = operand_at(&e->in[0], at, shape->rank) + params->input_offset;
        const int32_t second = operand_at(&e->in[1], at, shape->rank) + params->input2_offset;
        ref_finish(e, params, i,
                   ref_is_exact(e) ? combine_exactly(e, first, second)
                                   : combine(e, params, i, first, second));
    }
    return QX_OK;
}
