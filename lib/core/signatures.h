// What each operation needs of its tensors. The table of operations calls these, once the number
// of tensors is known to be right.
#ifndef QX_CORE_SIGNATURES_H
#define QX_CORE_SIGNATURES_H

#include <qexact/call.h>

qx_status qx_check_quantize(const qx_call *call);
qx_status qx_check_quantize_symmetric(const qx_call *call);
qx_status qx_check_choose_scale(const qx_call *call);
qx_status qx_check_dequantize(const qx_call *call);
qx_status qx_check_requantize(const qx_call *call);

qx_status qx_check_quantize_multiplier(const qx_call *call);
qx_status qx_check_rescale(const qx_call *call);
qx_status qx_check_activation_range(const qx_call *call);
qx_status qx_check_conv_multiplier(const qx_call *call);
qx_status qx_check_conv_params(const qx_call *call);
qx_status qx_check_broadcast_shape(const qx_call *call);

// Any layer: its shapes, then its tensors' quantization.
qx_status qx_check_layer(const qx_call *call);

#endif
