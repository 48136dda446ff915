// What the generators know of an operation. Each vectors/ops/NAME.c defines gen_NAME_operation.
#ifndef GENERATE_OPERATION_H
#define GENERATE_OPERATION_H

#include "builder.h"

#define GEN_ALL (QX_BIT(QX_PROFILE_EXACT) - 1)
#define GEN_TFLM (QX_BIT(QX_PROFILE_TFLM) | QX_BIT(QX_PROFILE_TFLM_SINGLE))
#define GEN_F64 QX_BIT(QX_PROFILE_TFLM_F64) // not in GEN_ALL: few families tell it from tflm
#define GEN_EVERY (GEN_ALL | GEN_F64)
#define GEN_LITERT QX_BIT(QX_PROFILE_LITERT_REF) // in neither of those
#define GEN_XNNPACK QX_BIT(QX_PROFILE_XNNPACK)
#define GEN_ONNX QX_BIT(QX_PROFILE_ONNX)
#define GEN_PYTORCH QX_BIT(QX_PROFILE_PYTORCH)

typedef struct gen_family {
    uint32_t profiles; // of which those that define the operation are generated
    const char *name;
    void (*build)(gen_builder *b);
    size_t tflm;   // cases in the standard suite
    size_t others; // the same in each of the other profiles
} gen_family;

typedef enum gen_style {
    GEN_SPREAD,    // random, and as large as lets the outputs spread over their range
    GEN_TIES,      // the same, then moved to where a rounding decides
    GEN_EXTREMES,  // mostly the ends of the types
    GEN_PAIR_SUMS, // runs of one end, whose products add up
    GEN_STYLE_COUNT,
} gen_style;

// Which scales and zero points a layer accepts.
typedef enum gen_scale_rule {
    GEN_FREE_SCALES,   // any, for inputs and outputs
    GEN_FIXED_OUTPUT,  // any for the inputs, but only certain ones for the outputs
    GEN_SAME_SCALES,   // the first input's, for all its data; others are refused
    GEN_UNREAD_SCALES, // the same in models, but it doesn't look at them
} gen_scale_rule;

// Spoils a sound call, and says how.
typedef const char *(*gen_fault)(gen_builder *b);

// The smoke suite starts with the families of this name.
#define GEN_LEADING_FAMILY "plain"

#define GEN_MOST_TABLES 7
#define GEN_MOST_OWN_FAULTS 8

// Every field may be left out.
typedef struct gen_operation {
    // Its own families, and those that it shares with relatives. A table ends in a row with no
    // name.
    const gen_family *families[GEN_MOST_TABLES];

    // Adds the attributes and tensors of a sound call whose first input has this type, and this
    // shape or the nearest that the operation takes. It fills no input but those of indices. With
    // this, a layer has the families of edges.c that suit its traits, and "refusals"; one of its
    // own takes the place of one of those with the same name and a profile in common.
    void (*describe)(gen_builder *b, qx_type type, qx_shape shape);
    size_t least_rank; // of the shapes that `describe` is given
    size_t most_rank;  // 0 for no limit
    gen_scale_rule scales;

    // Builds and fills the small i8 call that faults spoil, if `describe` doesn't give it.
    void (*sound)(gen_builder *b);
    gen_fault first_fault;                 // before the faults that follow from its traits
    gen_fault faults[GEN_MOST_OWN_FAULTS]; // after them

    // Fills the inputs of a call that has an answer, and its params if the operation has any.
    // Without it they are filled by their roles.
    void (*fill)(gen_builder *b, gen_style style);

    // For moves.c: draws the attributes and further inputs, and returns the output's shape.
    qx_shape (*rearrange)(gen_builder *b, qx_shape input);
} gen_operation;

const gen_operation *gen_operation_of(qx_op op);

// The types of quantized activations that the operation's first input may have.
static inline qx_types gen_types_of(qx_op op)
{
    return qx_input_operand(op, 0)->types & QX_ACTIVATION_TYPES;
}

static inline bool gen_has_window(const gen_builder *b)
{
    return qx_op_is(b->call.op, QX_WINDOWED);
}

static inline bool gen_is_depthwise(const gen_builder *b)
{
    return qx_op_is_weighted(b->call.op) && qx_op_is(b->call.op, QX_CHANNELWISE);
}

// Whether each output channel reads every input channel.
static inline bool gen_mixes_channels(const gen_builder *b)
{
    return qx_op_is_weighted(b->call.op) && !gen_is_depthwise(b);
}

#endif
