// A port of gemmlowp, which TensorFlow Lite's integer arithmetic comes from. It reads no scale.
#include <algorithm>
#include <cstdint>

#include "gemmlowp_layers.h"
#include "qexact/port.h"

namespace
{

size_t count_of(const qx_tensor &list)
{
    return list.shape.dims[0];
}

bool has_i32_lists(const qx_call *call)
{
    const auto is_list = [call](const qx_tensor &tensor) {
        return tensor.type == QX_I32 && tensor.shape.rank == 1 &&
               count_of(tensor) == count_of(call->inputs[0]);
    };
    return std::all_of(call->inputs, call->inputs + call->input_count, is_list) &&
           is_list(call->outputs[0]);
}

qx_status run_rescale(const qx_call *call)
{
    const size_t count = count_of(call->inputs[0]);
    const auto *accumulators = static_cast<const int32_t *>(call->inputs[0].data);
    const auto *multipliers = static_cast<const int32_t *>(call->inputs[1].data);
    const auto *shifts = static_cast<const int32_t *>(call->inputs[2].data);
    auto *results = static_cast<int32_t *>(call->outputs[0].data);

    // gemmlowp defines no other shifts.
    if (!std::all_of(shifts, shifts + count, [](int32_t s) { return s >= -31 && s <= 30; })) {
        return QX_UNSUPPORTED;
    }
    for (size_t i = 0; i < count; i++) {
        results[i] = rescale(accumulators[i], multipliers[i], shifts[i]);
    }
    return QX_OK;
}

bool supports(void *, const qx_call *call)
{
    if (call->profile != QX_PROFILE_TFLM && call->profile != QX_PROFILE_TFLM_F64) {
        return false;
    }
    switch (call->op) {
    case QX_OP_RESCALE:
        return has_i32_lists(call);
    case QX_OP_FULLY_CONNECTED:
        return call->params != nullptr && call->outputs[0].type == QX_U8;
    case QX_OP_SOFTMAX:
    case QX_OP_LOGISTIC:
    case QX_OP_TANH:
        return call->params != nullptr && call->inputs[0].type == QX_I8 &&
               call->outputs[0].type == QX_I8;
    default:
        return false;
    }
}

qx_status run(void *, const qx_call *call)
{
    switch (call->op) {
    case QX_OP_RESCALE:
        return run_rescale(call);
    case QX_OP_FULLY_CONNECTED:
        return run_fully_connected(*call);
    case QX_OP_SOFTMAX:
        return run_softmax(*call);
    default:
        return run_logistic_or_tanh(*call);
    }
}

} // namespace

const qx_port *qx_port_entry(void)
{
    static const qx_port port = {
        sizeof(qx_port),
        QX_PORT_ABI_VERSION,
        "gemmlowp",
        nullptr,
        true,
        run,
        supports,
        nullptr,
        nullptr,
        0,
    };
    return &port;
}
