// How the library answers each operation's calls through its typed functions.
#ifndef QX_CALL_HANDLERS_H
#define QX_CALL_HANDLERS_H

#include <qexact/run.h>

// The call's structure is checked before any of these sees it. `plan` is the handler's own part of
// call->memory, aligned like it.
typedef struct qx_handler {
    size_t (*plan_bytes)(const qx_context *context, const qx_call *call);             // may be NULL
    qx_status (*prepare)(const qx_context *context, const qx_call *call, void *plan); // may be NULL
    qx_status (*run)(const qx_context *context, const qx_call *call, void *plan);
} qx_handler;

extern const qx_handler qx_quantize_handler;
extern const qx_handler qx_quantize_symmetric_handler;
extern const qx_handler qx_choose_scale_handler;
extern const qx_handler qx_dequantize_handler;
extern const qx_handler qx_requantize_handler;

extern const qx_handler qx_quantize_multiplier_handler;
extern const qx_handler qx_rescale_handler;
extern const qx_handler qx_activation_range_handler;
extern const qx_handler qx_conv_multiplier_handler;
extern const qx_handler qx_conv_params_handler;
extern const qx_handler qx_broadcast_shape_handler;

extern const qx_handler qx_layer_handler;

// By operation; NULL for one that is no layer.
extern const struct qx_layer_kind *const qx_layer_kinds[];

#endif
