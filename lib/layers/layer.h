// What each kind of layer provides, and the frame that prepares and runs any of them.
#ifndef QX_LAYERS_LAYER_H
#define QX_LAYERS_LAYER_H

#include <qexact/layers.h>

#include "core/checks.h"
#include "core/layers.h"

// One run of a prepared layer.
typedef struct qx_layer_job {
    const qx_context *context; // has the back end that prepared it, and no more threads
    const void *plan;
    void *scratch;             // holds anything at the start; other layers may use it between runs
    const void *const *inputs; // without a filter or bias
    void *output;
} qx_layer_job;

static inline size_t qx_running_inputs(const qx_call *call)
{
    return qx_op_is_weighted(call->op) ? 1 : call->input_count;
}

// A build with QX_INTEGER_LAYERS refuses the layers that compute in floating point, and the others
// then link none of it.
#ifdef QX_INTEGER_LAYERS
#define QX_FLOAT_LAYERS false
#else
#define QX_FLOAT_LAYERS true
#endif

static inline bool qx_layer_uses_floats(const qx_call *call)
{
    return call->inputs[0].type == QX_F32 || qx_profile_scales_in_f32(call->profile);
}

static inline qx_status qx_check_layer_is_built(const qx_call *call)
{
    if (!QX_FLOAT_LAYERS && qx_layer_uses_floats(call)) {
        return qx_refuse(call->reason, QX_UNSUPPORTED, "floating point",
                         "is left out of this build's layers by QX_INTEGER_LAYERS");
    }
    return QX_OK;
}

typedef void qx_layer_runner(const qx_layer_job *job);

typedef struct qx_layer_sizes {
    size_t plan_bytes;    // kept from prepare on
    size_t scratch_bytes; // for all of the context's threads
} qx_layer_sizes;

// `sizes` and `prepare` see only calls that passed `check` and whose output isn't empty. Plan and
// scratch are aligned to QX_LAYER_ALIGNMENT. Nothing may point into the call or its tensors
// afterwards, but for the data of a filter or bias and the params' lists.
typedef struct qx_layer_kind {
    qx_status (*check)(const qx_call *call); // of core/layers.h
    // Depends on no data and no params: it is asked before they exist. SIZE_MAX if it overflows.
    qx_layer_sizes (*sizes)(const qx_context *context, const qx_call *call);
    // call->params has passed qx_check_params. Returns what runs the plan.
    qx_layer_runner *(*prepare)(const qx_context *context, const qx_call *call, void *plan);
} qx_layer_kind;

// A cache line where there are caches.
#if defined(__x86_64__) || defined(__aarch64__)
#define QX_LAYER_ALIGNMENT 64
#else
#define QX_LAYER_ALIGNMENT QX_MEMORY_ALIGNMENT
#endif

// Sums and products of sizes that stay at SIZE_MAX once they overflow.
static inline size_t qx_add_sizes(size_t a, size_t b)
{
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

static inline size_t qx_multiply_sizes(size_t a, size_t b)
{
    return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b;
}

static inline size_t qx_round_size_up(size_t size, size_t multiple)
{
    return qx_add_sizes(size, (multiple - size % multiple) % multiple);
}

extern const qx_layer_kind qx_fully_connected_kind;
extern const qx_layer_kind qx_conv2d_kind;
extern const qx_layer_kind qx_depthwise_conv2d_kind;
extern const qx_layer_kind qx_binary_kind;
extern const qx_layer_kind qx_pool_kind;
extern const qx_layer_kind qx_mean_kind;
extern const qx_layer_kind qx_softmax_kind;
extern const qx_layer_kind qx_curve_kind; // logistic and tanh
extern const qx_layer_kind qx_pad_kind;
extern const qx_layer_kind qx_transpose_kind;
extern const qx_layer_kind qx_reshape_kind;
extern const qx_layer_kind qx_concatenation_kind;

// Whether call->params holds what the call's kernels can take: offsets and bounds within the types,
// multipliers of 0 or more, shifts in range, the padding that the window has.
qx_status qx_check_params(const qx_call *call);

// The values of a filter's scales and zero points.
qx_status qx_check_filter_encodings(const qx_call *call);

// Refuses a wrong scale or zero point of a checked call, and fills *params from the right ones.
// `lists` has room for qx_param_list_words, or is NULL to only check.
qx_status qx_derive_checked_params(const qx_call *call, qx_params *params, int32_t *lists);

// The bytes of a checked layer's frame: its plan with a header, then scratch. Both allow for memory
// that is aligned only to QX_MEMORY_ALIGNMENT.
qx_layer_sizes qx_frame_sizes(const qx_layer_kind *kind, const qx_context *context,
                              const qx_call *call);

// `scratch` may be shared with layers that don't run at the same time.
void qx_frame_prepare(const qx_layer_kind *kind, const qx_context *context, const qx_call *call,
                      void *frame, void *scratch);

qx_status qx_frame_run(const qx_context *context, const void *frame, const void *const *inputs,
                       void *output);

#endif
