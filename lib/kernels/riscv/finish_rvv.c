// Turns a batch of a weighted layer's accumulators into output codes.
#include "rvv.h"
#include "strips.h"

// The rounding is named, so the thread's floating-point mode plays no part.
static inline vint32m4_t rescale_strip_as_f32(vint32m4_t x, vint32m4_t multipliers, size_t vl)
{
    const vfloat32m4_t products =
        __riscv_vfmul(__riscv_vfcvt_f(x, __RISCV_FRM_RNE, vl),
                      __riscv_vreinterpret_f32m4(multipliers), __RISCV_FRM_RNE, vl);
    return __riscv_vfcvt_x(products, __RISCV_FRM_RNE, vl);
}

QX_SPECIALIZED void finish_strips(qx_finish_rule rule, const qx_finisher *finisher,
                                  const qx_rvv_batch *batch)
{
    const size_t vl = batch->channels;
    const size_t pixels = batch->pixels;
    const size_t stride = batch->output_stride_bytes;
    const int32_t zero_point = finisher->zero_point;
    const qx_strip_range range = {finisher->type, finisher->min, finisher->max};
    const vint32m4_t multipliers =
        __riscv_vle32_v_i32m4(finisher->multipliers + batch->first_channel, vl);
    const vint32m4_t shifts =
        rule == QX_FINISH_F32 ? qx_strip_of(0, vl)
                              : __riscv_vle32_v_i32m4(finisher->shifts + batch->first_channel, vl);
    const bool raises = __riscv_vfirst(__riscv_vmsgt(shifts, 0, vl), vl) >= 0;
    char *output = batch->output;
    for (size_t p = 0; p < pixels; p++) {
        vint32m4_t x = __riscv_vle32_v_i32m4(batch->sums[p], vl);
        if (rule == QX_FINISH_F32) {
            x = rescale_strip_as_f32(x, multipliers, vl);
        } else if (rule == QX_FINISH_ONCE) {
            x = qx_rescale_strip_once(x, multipliers, shifts, vl);
        } else {
            x = qx_rescale_strip_twice(raises, x, multipliers, shifts, vl);
        }
        qx_store_strip(range, output + p * stride, 0, __riscv_vsadd(x, zero_point, vl), vl);
    }
}

void qx_rvv_finish(const qx_finisher *finisher, const qx_rvv_batch *batch)
{
    if (finisher->rule == QX_FINISH_RAW) {
        for (size_t p = 0; p < batch->pixels; p++) {
            memcpy(batch->output + p * batch->output_stride_bytes, batch->sums[p],
                   batch->channels * sizeof(int32_t));
        }
    } else if (finisher->rule == QX_FINISH_F32) {
        finish_strips(QX_FINISH_F32, finisher, batch);
    } else if (finisher->rule == QX_FINISH_ONCE) {
        finish_strips(QX_FINISH_ONCE, finisher, batch);
    } else {
        finish_strips(QX_FINISH_TWICE, finisher, batch);
    }
}
