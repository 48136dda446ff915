// The families of cases. Each file of generators ends in the table of its own.
#ifndef GENERATE_FAMILIES_H
#define GENERATE_FAMILIES_H

#include "builder.h"

#define GEN_ALL (QX_BIT(QX_PROFILE_EXACT) - 1)
#define GEN_TFLM (QX_BIT(QX_PROFILE_TFLM) | QX_BIT(QX_PROFILE_TFLM_SINGLE))
#define GEN_F64 QX_BIT(QX_PROFILE_TFLM_F64) // not in GEN_ALL: few families tell it from tflm
#define GEN_XNNPACK QX_BIT(QX_PROFILE_XNNPACK)
#define GEN_ONNX QX_BIT(QX_PROFILE_ONNX)
#define GEN_PYTORCH QX_BIT(QX_PROFILE_PYTORCH)

typedef struct gen_family {
    qx_op op;
    uint32_t profiles; // of which those that define the operation are generated
    const char *name;
    void (*build)(gen_builder *b);
    size_t tflm;   // cases in the standard suite
    size_t others; // the same in each of the other profiles
} gen_family;

// Each table ends in a row with no name.
extern const gen_family gen_quantize_families[];
extern const gen_family gen_dequantize_families[];
extern const gen_family gen_requantize_families[];
extern const gen_family gen_symmetric_families[];
extern const gen_family gen_choose_scale_families[];
extern const gen_family gen_multiplier_families[];
extern const gen_family gen_rescale_families[];
extern const gen_family gen_activation_families[];
extern const gen_family gen_convolution_families[];
extern const gen_family gen_broadcast_families[];
extern const gen_family gen_weighted_families[];
extern const gen_family gen_window_families[];
extern const gen_family gen_combination_families[];
extern const gen_family gen_binary_families[];
extern const gen_family gen_curve_families[];
extern const gen_family gen_move_families[];
extern const gen_family gen_output_scale_families[];
extern const gen_family gen_layer_refusal_families[];

#endif
