// requantize.
#include "evaluation.h"
#include "runtimes.h"

// An input step count in output steps, rounded.
static double convert_steps(const evaluation *e, size_t i, double steps, double ratio)
{
    if (e->call->profile == QX_PROFILE_EXACT) {
        return ref_away(ref_note(e, i, "product", steps * ratio));
    }
    if (e->call->profile == QX_PROFILE_XNNPACK) {
        const double multiplier = ref_note(e, i, "multiplier", ref_even(256 * ref_fl32(ratio)));
        return ref_up(ref_note(e, i, "product", steps * multiplier / 256));
    }
    return ref_rescale(e, i, (int32_t)steps, e->steps->fix(ratio));
}

qx_status ref_op_requantize(const evaluation *e)
{
    const qx_tensor *from = &e->in[0];
    const qx_tensor *to = &e->out[0];
    QX_TRY(ref_check_encoding(e, from, "input"));
    QX_TRY(ref_check_encoding(e, to, "output"));
    const double ratio = e->steps->ratio(ref_scale_of(from, 0), 1, ref_scale_of(to, 0));
    if (e->call->profile == QX_PROFILE_XNNPACK &&
        (ref_fl32(ratio) < 0x1p-8 || ref_fl32(ratio) > 0x1p7)) {
        return ref_refuse(e, QX_ERROR_SCALE, "input",
                          "has a scale outside 2^-8..2^7 times the output's");
    }
    ref_rule(e, !ref_runtime_requantizes(from->type, to->type), "every pair of types requantizes");

    const size_t count = qx_elements_of(from);
    for (size_t i = 0; i < count; i++) {
        const double steps = (double)(ref_code(from, i) - e->steps->zero_point(from, 0));
        const double rescaled =
            convert_steps(e, i, ref_note(e, i, "minus zero point", steps), ratio);
        const double code =
            e->steps->offset(ref_note(e, i, "rescaled", rescaled), e->steps->zero_point(to, 0));
        ref_rule(e, code < INT32_MIN || code > INT32_MAX, "adding the zero point never wraps");
        ref_store_code(to, i,
                       e->steps->clamp(ref_note(e, i, "plus zero point", code),
                                       ref_range_of(to->type, false)));
    }
    return QX_OK;
}
