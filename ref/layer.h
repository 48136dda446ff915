// What layers share: the start of their params, their inputs less the zero point, and finish.
#ifndef REF_LAYER_H
#define REF_LAYER_H

#include "rescaling.h"

// Checks the encodings of the first `inputs` inputs, but for constants and indices, and of the
// outputs. Starts the params with their offsets and the activation's bounds.
qx_status ref_begin_params(evaluation *e, size_t inputs);

// The whole `prepare` of a layer that only moves the codes of its inputs.
qx_status ref_prepare_move(evaluation *e);

// Quantizes a real multiplier into two params.
void ref_set_pair(const evaluation *e, double real, int32_t *multiplier, int32_t *shift);

// Whether a pair that a call states is one that the rescale takes.
static inline bool ref_takes_pair(const evaluation *e, int64_t multiplier, int32_t shift)
{
    return multiplier >= 0 && multiplier <= INT32_MAX && shift >= -31 &&
           shift <= e->steps->max_shift;
}

static inline ref_pair ref_input_pair(const evaluation *e)
{
    return (ref_pair){e->params.input_multiplier, e->params.input_shift};
}

static inline ref_pair ref_output_pair(const evaluation *e)
{
    return (ref_pair){e->params.output_multiplier, e->params.output_shift};
}

// In a layer whose params have no bounds, the ends of the output's type.
static inline ref_range ref_activation_of(const evaluation *e)
{
    return e->has_bounds ? (ref_range){e->params.activation_min, e->params.activation_max}
                         : ref_range_of(e->out[0].type, false);
}

// x - zx, for an element of the first input.
static inline int32_t ref_centred(const evaluation *e, size_t element)
{
    return (int32_t)ref_code(&e->in[0], element) + e->params.input_offset;
}

// The element of input 0 or 1 that broadcasts to element i of the output, and that less its zero
// point.
size_t ref_broadcast_source(const evaluation *e, size_t input, size_t i);
int32_t ref_operand(const evaluation *e, size_t input, size_t i);

// The real value of an input's centred code, and a real value in output steps: for method exact.
static inline double ref_real(const evaluation *e, size_t input, double centred)
{
    return centred * ref_scale_of(&e->in[input], 0);
}

static inline double ref_in_output_steps(const evaluation *e, double real)
{
    return ref_away(real / ref_scale_of(&e->out[0], 0));
}

// A result in output steps, with the zero point added, within the activation's bounds.
int64_t ref_finish(const evaluation *e, size_t i, double rescaled);

// A sum as a 32-bit accumulator holds it.
int32_t ref_wrap32(const evaluation *e, int64_t sum);

// An element's position in each dimension.
void ref_coordinates(const qx_shape *shape, size_t element, size_t at[QX_MAX_RANK]);
size_t ref_element_at(const qx_shape *shape, const size_t at[QX_MAX_RANK]);

#endif
