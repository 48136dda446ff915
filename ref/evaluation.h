// What the reference's operations share: the call in hand, its steps, its trace and its refusals.
#ifndef REF_EVALUATION_H
#define REF_EVALUATION_H

#include "core/checks.h"
#include "ref/ref.h"

typedef struct evaluation {
    const qx_call *call;
    const qx_tensor *in;  // call->inputs
    const qx_tensor *out; // call->outputs
    const ref_steps *steps;
    ref_run *run;
} evaluation;

// Records a step of the element that the trace follows, and passes the value on.
double ref_note(const evaluation *e, size_t element, const char *step, double value);

// If `applies`, the answer rests on this rule of the project.
void ref_rule(const evaluation *e, bool applies, const char *rule);

// A runtime at most aborts or fails; that a call is refused, and by what name, is a project rule.
qx_status ref_refuse(const evaluation *e, qx_status status, const char *subject, const char *cause);

qx_status ref_check_scale(const evaluation *e, double scale, const char *subject);
qx_status ref_check_zero_point(const evaluation *e, qx_type type, int32_t zero_point,
                               const char *subject);

// Every scale and zero point of a tensor.
qx_status ref_check_encoding(const evaluation *e, const qx_tensor *tensor, const char *subject);

static inline double ref_scale_of(const qx_tensor *tensor, size_t channel)
{
    return tensor->quantization.scales[channel];
}

// One scale serves every channel.
static inline double ref_channel_scale(const qx_tensor *tensor, size_t channel)
{
    return ref_scale_of(tensor, tensor->quantization.count == 1 ? 0 : channel);
}

static inline int64_t ref_code(const qx_tensor *tensor, size_t element)
{
    return qx_load_element(tensor->type, tensor->data, element);
}

// Elements are stored in rising order, so that an i4's spare half ends up 0.
void ref_store_code(const qx_tensor *tensor, size_t element, int64_t code);

// The profile's rescale step, for an element of the output, with its trace and rules.
int32_t ref_rescale(const evaluation *e, size_t element, int32_t accumulator, ref_pair pair);
int32_t ref_rescale_wide(const evaluation *e, size_t element, int64_t accumulator, ref_pair pair);

// The codes that the call's activation lets through in `output`, whose encoding is checked.
qx_status ref_activation_bounds(const evaluation *e, const qx_tensor *output, ref_range *bounds);

// The ends that the call's activation sets on real values.
void ref_activation_ends(const evaluation *e, double *min, double *max);

// The multiplier of per-tensor scales, with the f32 product and the check of the bias's scale.
// `bias` may be NULL.
qx_status ref_per_tensor_multiplier(const evaluation *e, const qx_tensor *input,
                                    const qx_tensor *filter, const qx_tensor *bias,
                                    const qx_tensor *output, double *real);

// An output channel's multiplier, with the exact product.
double ref_channel_multiplier(const evaluation *e, const qx_tensor *input, const qx_tensor *filter,
                              const qx_tensor *output, size_t channel);

// One function an operation; the call's structure is checked already.
qx_status ref_op_quantize(const evaluation *e);
qx_status ref_op_quantize_symmetric(const evaluation *e);
qx_status ref_op_choose_scale(const evaluation *e);
qx_status ref_op_dequantize(const evaluation *e);
qx_status ref_op_requantize(const evaluation *e);
qx_status ref_op_quantize_multiplier(const evaluation *e);
qx_status ref_op_rescale(const evaluation *e);
qx_status ref_op_activation_range(const evaluation *e);
qx_status ref_op_conv_multiplier(const evaluation *e);
qx_status ref_op_conv_params(const evaluation *e);
qx_status ref_op_broadcast_shape(const evaluation *e);

qx_status ref_op_layer(const evaluation *e);

// As ref_derive_params, for any layer.
qx_status ref_layer_params(const evaluation *e, qx_params *params, int32_t *lists);

#endif
