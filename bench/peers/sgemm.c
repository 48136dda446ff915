// OpenBLAS's f32 matrix product, on a fully connected layer's codes. Only the product is timed.
#include <math.h>
#include <stdio.h>

#include "core/layers.h"
#include "peers.h"
#include "ref/openblas.h"

// The call's memory holds the input, the weights and the sums, each from a cache line on.
typedef struct matrices {
    int rows, columns, depth;
    size_t weights, sums, end; // counted in floats
} matrices;

static size_t whole_lines(size_t floats)
{
    return (floats + 15) / 16 * 16;
}

static matrices matrices_of(const qx_call *call)
{
    const size_t columns = call->inputs[1].shape.dims[0];
    const size_t depth = call->inputs[1].shape.dims[1];
    const size_t rows = call->inputs[0].shape.dims[0];
    const size_t weights = whole_lines(rows * depth);
    const size_t sums = weights + whole_lines(columns * depth);
    return (matrices){(int)rows, (int)columns, (int)depth, weights, sums, sums + rows * columns};
}

static bool supports(void *self, const qx_call *call)
{
    (void)self;
    return call->op == QX_OP_FULLY_CONNECTED && is_per_channel_i8_layer(call);
}

static size_t memory_needed(void *self, const qx_call *call)
{
    (void)self;
    return matrices_of(call).end * sizeof(float);
}

static void convert(const qx_tensor *tensor, int32_t offset, float *reals)
{
    const size_t count = qx_elements_of(tensor);
    for (size_t i = 0; i < count; i++) {
        reals[i] = (float)(((const int8_t *)tensor->data)[i] + offset);
    }
}

static qx_status prepare(void *self, const qx_call *call)
{
    (void)self;
    float *reals = call->memory;
    convert(&call->inputs[0], call->params->input_offset, reals);
    convert(&call->inputs[1], 0, reals + matrices_of(call).weights);
    return QX_OK;
}

static qx_status run(void *self, const qx_call *call)
{
    const openblas *blas = self;
    const matrices m = matrices_of(call);
    float *reals = call->memory;
    if (m.rows == 1) {
        blas->sgemv(CblasRowMajor, CblasNoTrans, m.columns, m.depth, 1, reals + m.weights, m.depth,
                    reals, 1, 0, reals + m.sums, 1);
    } else {
        blas->sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m.rows, m.columns, m.depth, 1, reals,
                    m.depth, reals + m.weights, m.depth, 0, reals + m.sums, m.columns);
    }
    return QX_OK;
}

static void write_outputs(const qx_call *call)
{
    const matrices m = matrices_of(call);
    const qx_params *params = call->params;
    const float *sums = (const float *)call->memory + m.sums;
    const int32_t *biases = call->inputs[2].data;
    for (size_t i = 0; i < m.end - m.sums; i++) {
        const size_t c = i % (size_t)m.columns;
        const float real = (sums[i] + (float)biases[c]) * channel_multiplier(call, c);
        const float code = roundf(real) + (float)params->output_offset;
        ((int8_t *)call->outputs[0].data)[i] = (int8_t)fminf(
            fmaxf(code, (float)params->activation_min), (float)params->activation_max);
    }
}

// OpenBLAS chose its kernels when it was loaded, so it can't be held to AVX2 any more.
bool open_sgemm(bool hold_to_avx2, entrant *peer)
{
    (void)hold_to_avx2;
    const openblas *blas = openblas_acquire();
    if (blas == NULL) {
        fputs("qx-bench: sgemm is left out: OpenBLAS can't be loaded, or would run out of memory\n",
              stderr);
        return false;
    }
    openblas_release(); // the peers and the reference all run on one thread
    *peer = (entrant){
        .port = {sizeof(qx_port), QX_PORT_ABI_VERSION, "sgemm", (void *)blas, true, run, supports,
                 memory_needed, prepare, 0},
        .outputs = MAY_DIFFER,
        .write_outputs = write_outputs,
    };
    return true;
}
