// gemmlowp's matrix product with its output stages, and its fixed-point functions.
#include "gemmlowp_layers.h"

#include <algorithm>
#include <tuple>
#include <vector>

// Without SSE4.1, it builds only when told that its portable kernel is wanted.
#define GEMMLOWP_ALLOW_SLOW_SCALAR_FALLBACK
#include <gemmlowp/fixedpoint/fixedpoint.h>
#include <gemmlowp/public/gemmlowp.h>

namespace
{

using gemmlowp::MapOrder;
using gemmlowp::RoundingDivideByPOT;
template <int IntegerBits> using Fixed = gemmlowp::FixedPoint<int32_t, IntegerBits>;

size_t count_of(const qx_tensor &tensor)
{
    size_t count = 1;
    for (size_t d = 0; d < tensor.shape.rank; d++) {
        count *= tensor.shape.dims[d];
    }
    return count;
}

int8_t saturated(int32_t code)
{
    return static_cast<int8_t>(std::min(std::max(code, INT8_MIN), INT8_MAX));
}

// False where the last shift would pass 31, which gemmlowp doesn't define.
bool softmax_row(const qx_params &params, const int8_t *x, size_t depth, int8_t *y)
{
    const int32_t largest = *std::max_element(x, x + depth);
    std::vector<Fixed<0>> powers(depth, Fixed<0>::Zero());
    uint64_t sum = 0; // with 19 fraction bits
    for (size_t i = 0; i < depth; i++) {
        if (largest - x[i] <= params.cutoff) {
            powers[i] = exp_on_negative_values(Fixed<5>::FromRaw(
                rescale(x[i] - largest, params.input_multiplier, params.input_shift)));
        }
        sum += gemmlowp::Rescale<12>(powers[i]).raw();
    }
    int bits = 0;
    while (sum >> bits != 0) {
        bits++;
    }
    if (bits + 3 > 31) {
        return false;
    }
    const auto fraction = static_cast<int32_t>((sum << (32 - bits)) - (UINT64_C(1) << 31));
    const Fixed<0> reciprocal = one_over_one_plus_x_for_x_in_0_1(Fixed<0>::FromRaw(fraction));
    for (size_t i = 0; i < depth; i++) {
        y[i] = saturated(RoundingDivideByPOT((reciprocal * powers[i]).raw(), bits + 3) - 128);
    }
    return true;
}

} // namespace

int32_t rescale(int32_t accumulator, int32_t multiplier, int32_t shift)
{
    const int32_t shifted = gemmlowp::ShiftLeft(accumulator, std::max(shift, 0));
    const int32_t product = gemmlowp::SaturatingRoundingDoublingHighMul(shifted, multiplier);
    return RoundingDivideByPOT(product, std::max(-shift, 0));
}

qx_status run_fully_connected(const qx_call &call)
{
    const qx_params &params = *call.params;
    if (count_of(call.inputs[0]) == 0 || params.channels == 0 || params.shifts[0] > 30) {
        return QX_UNSUPPORTED;
    }
    const auto channels = static_cast<int>(params.channels);
    const auto depth = static_cast<int>(call.inputs[1].shape.dims[1]);
    const auto rows = static_cast<int>(count_of(call.outputs[0]) / params.channels);
    const gemmlowp::MatrixMap<const uint8_t, MapOrder::RowMajor> weights(
        static_cast<const uint8_t *>(call.inputs[1].data), channels, depth);
    const gemmlowp::MatrixMap<const uint8_t, MapOrder::ColMajor> x(
        static_cast<const uint8_t *>(call.inputs[0].data), depth, rows);
    gemmlowp::MatrixMap<uint8_t, MapOrder::ColMajor> y(static_cast<uint8_t *>(call.outputs[0].data),
                                                       channels, rows);

    using Column = gemmlowp::VectorMap<const int32_t, gemmlowp::VectorShape::Col>;
    const std::vector<int32_t> zeros(params.channels);
    const bool has_bias = call.input_count > 2 && call.inputs[2].type != QX_ABSENT;
    const Column bias(has_bias ? static_cast<const int32_t *>(call.inputs[2].data) : zeros.data(),
                      channels);
    const auto stages =
        std::make_tuple(gemmlowp::OutputStageBiasAddition<Column>{bias},
                        gemmlowp::OutputStageScaleInt32ByFixedPointAndExponent{
                            params.multipliers[0], params.shifts[0], params.output_offset},
                        gemmlowp::OutputStageClamp{params.activation_min, params.activation_max},
                        gemmlowp::OutputStageSaturatingCastToUint8{});
    gemmlowp::GemmContext context;
    gemmlowp::GemmWithOutputPipeline<uint8_t, uint8_t, gemmlowp::DefaultL8R8BitDepthParams>(
        &context, weights, x, &y, params.filter_offset, params.input_offset, stages);
    return QX_OK;
}

qx_status run_softmax(const qx_call &call)
{
    if (call.params->input_shift > 30) {
        return QX_UNSUPPORTED;
    }
    const qx_tensor &input = call.inputs[0];
    const size_t depth = input.shape.rank != 0 ? input.shape.dims[input.shape.rank - 1] : 1;
    std::vector<int8_t> results(count_of(input));
    for (size_t at = 0; at < results.size(); at += depth) {
        if (!softmax_row(*call.params, static_cast<const int8_t *>(input.data) + at, depth,
                         &results[at])) {
            return QX_UNSUPPORTED;
        }
    }
    std::copy(results.begin(), results.end(), static_cast<int8_t *>(call.outputs[0].data));
    return QX_OK;
}

qx_status run_logistic_or_tanh(const qx_call &call)
{
    const qx_params &params = *call.params;
    const auto *x = static_cast<const int8_t *>(call.inputs[0].data);
    auto *y = static_cast<int8_t *>(call.outputs[0].data);
    std::transform(x, x + count_of(call.inputs[0]), y, [&](int8_t code) {
        const int32_t steps = code + params.input_offset;
        if (steps <= -params.cutoff || steps >= params.cutoff) {
            return saturated(steps <= -params.cutoff ? INT8_MIN : INT8_MAX);
        }
        const auto real =
            Fixed<4>::FromRaw(rescale(steps, params.input_multiplier, params.input_shift));
        return saturated(call.op == QX_OP_TANH
                             ? RoundingDivideByPOT(gemmlowp::tanh(real).raw(), 24)
                             : RoundingDivideByPOT(gemmlowp::logistic(real).raw(), 23) - 128);
    });
    return QX_OK;
}
