// Checks a conversion's buffers, finds elements in them, and splits them over threads.
#ifndef QX_DRIVERS_BUFFERS_H
#define QX_DRIVERS_BUFFERS_H

#include "core/checks.h"
#include "kernels/dispatch.h"
#include "kernels/parallel.h"

// Fewer elements than this take less time than waking a thread.
#define QX_LEAST_ELEMENTS_A_THREAD ((size_t)1 << 16)

// Parts begin at multiples of this, so that none shares a byte of i4 codes with another.
#define QX_ELEMENT_GRANULE 128

static inline qx_status qx_check_buffer(qx_type type, const void *data, size_t count)
{
    // An element has at most 8 bytes; a narrower one has 2^(bits / 16), or less.
    if (count > (size_t)PTRDIFF_MAX / 8 &&
        (qx_type_bits(type) == 64 || count > (size_t)PTRDIFF_MAX >> qx_type_bits(type) / 16)) {
        return QX_ERROR_OVERFLOW;
    }
    return data == NULL && count != 0 ? QX_ERROR_ARGUMENT : QX_OK;
}

// The context, and two buffers of `count` elements of known types.
static inline qx_status qx_check_buffers(const qx_context *context, size_t count,
                                         qx_type input_type, const void *input, qx_type output_type,
                                         const void *output)
{
    if (!qx_context_is_set_up(context)) {
        return QX_ERROR_ARGUMENT;
    }
    QX_TRY(qx_check_buffer(input_type, input, count));
    return qx_check_buffer(output_type, output, count);
}

// Whether a kernel can take the buffer as it is: too small to split, and of whole bytes.
static inline bool qx_is_one_plain_call(qx_type type, size_t count)
{
    return count != 0 && count < QX_LEAST_ELEMENTS_A_THREAD && type != QX_I4;
}

static inline void qx_split_elements(const qx_context *context, size_t count, qx_part_task *task,
                                     const void *job)
{
    qx_run_parts(context, qx_count_parts(context, count, QX_LEAST_ELEMENTS_A_THREAD), count,
                 QX_ELEMENT_GRANULE, task, job);
}

#endif
