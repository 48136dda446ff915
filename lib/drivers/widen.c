// f16 and bf16 to f32.
#include "buffers.h"

typedef struct widen_job {
    qx_widen_kernel *kernel;
    const uint16_t *halves;
    float *values;
} widen_job;

static inline void widen_part(const void *opaque, const qx_part *part)
{
    const widen_job *job = opaque;
    job->kernel(job->halves + part->begin, part->end - part->begin, job->values + part->begin);
}

qx_status qx_dequantize_f16(const qx_context *context, const uint16_t *halves, size_t count,
                            float *values)
{
    QX_TRY(qx_check_buffers(context, count, QX_F16, halves, QX_F32, values));
    const widen_job job = {QX_KERNEL(context, conversion, widen_f16), halves, values};
    qx_split_elements(context, count, widen_part, &job);
    return QX_OK;
}

qx_status qx_dequantize_bf16(const qx_context *context, const uint16_t *halves, size_t count,
                             float *values)
{
    QX_TRY(qx_check_buffers(context, count, QX_BF16, halves, QX_F32, values));
    const widen_job job = {QX_KERNEL(context, conversion, widen_bf16), halves, values};
    qx_split_elements(context, count, widen_part, &job);
    return QX_OK;
}
