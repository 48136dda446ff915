// The table of operations, and the check of a call's structure that every implementation shares.
#ifndef QX_CORE_OPERATIONS_H
#define QX_CORE_OPERATIONS_H

#include <qexact/call.h>

#include "attributes.h"
#include "layer_params.h"

#define QX_OP_COUNT (QX_OP_CONCATENATION + 1)
#define QX_MAX_INPUTS 256
#define QX_MAX_OUTPUTS 3

#define QX_BIT(position) ((uint32_t)1 << (position))

typedef struct qx_operation {
    const char *name;
    uint32_t profiles;   // QX_BIT of each profile that defines it
    uint32_t attributes; // QX_BIT of each qx_attr that it reads
    size_t min_inputs;
    size_t max_inputs;
    size_t outputs;
    uint32_t described_inputs; // QX_BIT of each input whose data it doesn't read
    qx_status (*check)(const qx_call *call);
    uint32_t params; // QX_BIT of each qx_param that a call of it may have
} qx_operation;

// NULL for an unknown operation.
const qx_operation *qx_operation_of(qx_op op);

// The operation with this name, or -1.
int32_t qx_op_named(const char *name);

static inline bool qx_op_is_layer(qx_op op)
{
    return op >= QX_OP_FULLY_CONNECTED && op <= QX_OP_CONCATENATION;
}

bool qx_op_has_profile(qx_op op, qx_profile profile);

// What a model follows unless told otherwise: today's TFLite Micro.
#define QX_MODEL_PROFILE QX_PROFILE_TFLM_F64

// The profile that an operation takes from its model's: the same, which may not define it, except
// that tflm-f64 stands for tflm in the operations that it doesn't change.
qx_profile qx_op_profile_in_model(qx_op op, qx_profile of_model);

bool qx_op_reads_data(qx_op op, size_t input);

// Checks all that takes no arithmetic: the operation and profile, the number of tensors, their
// types, shapes, axes, numbers of scales and data pointers. The values of scales and zero points
// are left to each implementation. Fills call->reason.
qx_status qx_check_call(const qx_call *call);

// The part of that check which is the same for all operations. Where `with_data` is false, the
// tensors need none.
qx_status qx_check_call_frame(const qx_call *call, bool with_data);

#endif
