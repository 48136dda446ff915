// gemmlowp's matrix product, for fully connected layers. It packs both operands in every run.
#include <gemmlowp/public/gemmlowp.h>

extern "C" {
#include "peers.h"
}

namespace
{

using gemmlowp::MapOrder;
using gemmlowp::MatrixMap;
using channel_list = gemmlowp::VectorMap<const int32_t, gemmlowp::VectorShape::Col>;

// Its kernels take unsigned codes.
std::vector<uint8_t> plus_128(const qx_tensor &matrix)
{
    const auto *codes = static_cast<const int8_t *>(matrix.data);
    std::vector<uint8_t> moved(matrix.shape.dims[0] * matrix.shape.dims[1]);
    std::transform(codes, codes + moved.size(), moved.begin(),
                   [](int8_t code) { return static_cast<uint8_t>(code + 128); });
    return moved;
}

struct plan {
    gemmlowp::GemmContext context;
    std::vector<uint8_t> input;
    std::vector<uint8_t> weights;
};

bool supports(void *, const qx_call *call)
{
    return call->op == QX_OP_FULLY_CONNECTED && is_per_channel_i8_layer(call) &&
           call->params->multipliers != nullptr;
}

size_t memory_needed(void *, const qx_call *)
{
    return sizeof(plan);
}

qx_status prepare(void *, const qx_call *call)
{
    plan *state = new (call->memory) plan;
    state->context.set_max_num_threads(1);
    state->input = plus_128(call->inputs[0]);
    state->weights = plus_128(call->inputs[1]);
    return QX_OK;
}

qx_status run(void *, const qx_call *call)
{
    plan *state = static_cast<plan *>(call->memory);
    const qx_params &params = *call->params;
    const int rows = static_cast<int>(call->inputs[0].shape.dims[0]);
    const int channels = static_cast<int>(call->inputs[1].shape.dims[0]);
    const int depth = static_cast<int>(call->inputs[1].shape.dims[1]);
    const auto stages = std::make_tuple(
        gemmlowp::OutputStageBiasAddition<channel_list>{
            {static_cast<const int32_t *>(call->inputs[2].data), channels}},
        gemmlowp::OutputStageScaleInt32ByFixedPointAndExponentPC<gemmlowp::VectorShape::Col>{
            {params.multipliers, channels}, {params.shifts, channels}, params.output_offset},
        gemmlowp::OutputStageClamp{params.activation_min, params.activation_max},
        gemmlowp::OutputStageSaturatingCastToInt8{});
    const MatrixMap<const uint8_t, MapOrder::RowMajor> left(state->weights.data(), channels, depth);
    const MatrixMap<const uint8_t, MapOrder::ColMajor> right(state->input.data(), depth, rows);
    MatrixMap<int8_t, MapOrder::ColMajor> output(static_cast<int8_t *>(call->outputs[0].data),
                                                 channels, rows);
    gemmlowp::GemmWithOutputPipeline<uint8_t, int8_t, gemmlowp::DefaultL8R8BitDepthParams>(
        &state->context, left, right, &output, -128, params.input_offset - 128, stages);
    return QX_OK;
}

void release(const qx_call *call)
{
    static_cast<plan *>(call->memory)->~plan();
}

} // namespace

// It has nothing beyond AVX2 to be held from.
bool open_gemmlowp(bool, entrant *peer)
{
#ifdef GEMMLOWP_AVX2
    if (!__builtin_cpu_supports("avx2")) {
        return false;
    }
#endif
    *peer = {{sizeof(qx_port), QX_PORT_ABI_VERSION, "gemmlowp", nullptr, true, run, supports,
              memory_needed, prepare, 0},
             MAY_DIFFER,
             release,
             nullptr,
             nullptr};
    return true;
}
