// A port of gemmlowp's fixed-point functions, which TensorFlow Lite's rescaling is made of.
#include <algorithm>
#include <cstdint>

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include "qexact/port.h"

namespace {

size_t count_of(const qx_tensor &list)
{
    return list.shape.dims[0];
}

bool supports(void *, const qx_call *call)
{
    if (call->op != QX_OP_RESCALE || call->profile != QX_PROFILE_TFLM) {
        return false;
    }
    const auto is_list = [call](const qx_tensor &tensor) {
        return tensor.type == QX_I32 && tensor.shape.rank == 1 &&
               count_of(tensor) == count_of(call->inputs[0]);
    };
    return std::all_of(call->inputs, call->inputs + call->input_count, is_list) &&
           is_list(call->outputs[0]);
}

int32_t rescale(int32_t accumulator, int32_t multiplier, int32_t shift)
{
    const int32_t shifted = gemmlowp::ShiftLeft(accumulator, std::max(shift, 0));
    const int32_t product = gemmlowp::SaturatingRoundingDoublingHighMul(shifted, multiplier);
    return gemmlowp::RoundingDivideByPOT(product, std::max(-shift, 0));
}

qx_status run(void *, const qx_call *call)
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

} // namespace

const qx_port *qx_port_entry(void)
{
    static const qx_port port = {
        sizeof(qx_port), QX_PORT_ABI_VERSION, "gemmlowp", nullptr, true, run, supports, nullptr, nullptr,
    };
    return &port;
}
