// The groups of mistakes, and what their variations share.
#ifndef REF_MISTAKES_GROUPS_H
#define REF_MISTAKES_GROUPS_H

#include "core/operations.h"
#include "ref/mistakes.h"

typedef struct ref_group {
    const char *name;
    const ref_mistake *mistakes;
    size_t count;
} ref_group;

extern const ref_group ref_rounding_mistakes;
extern const ref_group ref_clamping_mistakes;
extern const ref_group ref_zero_point_mistakes;
extern const ref_group ref_stride_mistakes;
extern const ref_group ref_parameter_mistakes;
extern const ref_group ref_layer_mistakes;

// A call whose structure is checked, and whose parts can be changed.
typedef struct ref_misreading {
    qx_call call;
    qx_attrs attrs;
    qx_tensor *inputs;
    void *recoded; // freed afterwards
} ref_misreading;

// Gives one input new data of `type`, each element as `read` finds it in the old.
void ref_recode_input(ref_misreading *copy, size_t input, qx_type type,
                      int64_t (*read)(const qx_tensor *old, size_t element));

#define OP(name) (UINT64_C(1) << QX_OP_##name)
#define QUANTIZERS (OP(QUANTIZE) | OP(QUANTIZE_SYMMETRIC))
#define CONVERSIONS (OP(QUANTIZE) | OP(DEQUANTIZE) | OP(REQUANTIZE))
#define CONVOLUTIONS (OP(CONV2D) | OP(DEPTHWISE_CONV2D))
#define WEIGHTED (OP(FULLY_CONNECTED) | CONVOLUTIONS)
#define BINARY (OP(ADD) | OP(SUB) | OP(MUL))
#define POOLS (OP(AVERAGE_POOL2D) | OP(MAX_POOL2D))
#define FINISHING (WEIGHTED | BINARY | OP(MEAN))
#define RESCALING (OP(RESCALE) | OP(REQUANTIZE) | FINISHING)

#define IN(name) QX_BIT(QX_PROFILE_##name)
#define FIXED_POINT (IN(TFLM) | IN(TFLM_SINGLE))
#define DIVIDING (FIXED_POINT | IN(ONNX))
#define TO_EVEN (IN(XNNPACK) | IN(ONNX) | IN(PYTORCH))

#endif
