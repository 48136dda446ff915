// Runs each case once on the back end COUNTED_BACKEND, in COUNTED_MEMORY bytes, and prints a line
// with its name, the counter's figure and a hash of its output.
#include <qexact/run.h>
#include <stdio.h>

#include "core/elements.h"
#include "counter.h"
#include "data.h"

// clang-format off
#define TENSOR(type, data, scale, zero_point, rank, ...) \
    {type, {rank, {__VA_ARGS__}}, \
     {1, (const float[]){scale}, (const int32_t[]){zero_point}, false, 0}, (void *)(data)}
#define INPUT(...) TENSOR(QX_I8, sample_codes, 0.05F, -3, __VA_ARGS__)
#define OUTPUT(scale, ...) TENSOR(QX_I8, NULL, scale, 5, __VA_ARGS__)
#define REALS(data, count) {QX_F32, {1, {count}}, {0}, (void *)(data)}
#define FILTER_AND_BIAS(channels, axis, rank, ...) \
    {QX_I8, {rank, {__VA_ARGS__}}, {channels, sample_weight_scales, NULL, true, axis}, \
     (void *)sample_weights}, \
    {QX_I32, {1, {channels}}, {channels, sample_bias_scales, NULL, true, 0}, (void *)sample_biases}

static const struct counted_case {
    const char *name;
    qx_op op;
    size_t input_count;
    qx_tensor tensors[4]; // the inputs, then the output
} cases[] = {
    {"quantize/4096", QX_OP_QUANTIZE, 1, {REALS(sample_values, 4096), OUTPUT(0.1F, 1, 4096)}},
    {"dequantize/2048", QX_OP_DEQUANTIZE, 1, {INPUT(1, 2048), REALS(NULL, 2048)}},
    {"requantize/4096", QX_OP_REQUANTIZE, 1, {INPUT(1, 4096), OUTPUT(0.07F, 1, 4096)}},
    {"gemm/1x33x67", QX_OP_FULLY_CONNECTED, 3,
     {INPUT(2, 1, 67), FILTER_AND_BIAS(33, 0, 2, 33, 67), OUTPUT(0.15F, 2, 1, 33)}},
    {"gemm/64x64x64", QX_OP_FULLY_CONNECTED, 3,
     {INPUT(2, 64, 64), FILTER_AND_BIAS(64, 0, 2, 64, 64), OUTPUT(0.15F, 2, 64, 64)}},
    {"conv/8x8x16-3x3-16", QX_OP_CONV2D, 3,
     {INPUT(4, 1, 8, 8, 16), FILTER_AND_BIAS(16, 0, 4, 16, 3, 3, 16),
      OUTPUT(0.22F, 4, 1, 8, 8, 16)}},
    {"depthwise/8x8x32-3x3", QX_OP_DEPTHWISE_CONV2D, 3,
     {INPUT(4, 1, 8, 8, 32), FILTER_AND_BIAS(32, 3, 4, 1, 3, 3, 32),
      OUTPUT(0.055F, 4, 1, 8, 8, 32)}},
    {"add/4096", QX_OP_ADD, 2,
     {INPUT(1, 4096), TENSOR(QX_I8, sample_weights, 0.1042F, 4, 1, 4096),
      OUTPUT(0.1309F, 1, 4096)}},
};
// clang-format on

// FNV-1a. Every back end of a target has the same byte order.
static uint32_t hash_of(const uint8_t *bytes, size_t count)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ bytes[i]) * 16777619U;
    }
    return hash;
}

static qx_status count_case(const qx_context *context, const struct counted_case *counted)
{
    static _Alignas(64) uint8_t memory[COUNTED_MEMORY];
    static const qx_attrs attrs = QX_ATTRS_INIT;
    qx_tensor output = counted->tensors[counted->input_count];
    const size_t output_bytes = qx_bytes_of(output.type, qx_elements_of(&output));
    const size_t taken = (output_bytes + 63) / 64 * 64;
    output.data = memset(memory, 0xa5, output_bytes);
    const qx_call call = {
        .size = sizeof call,
        .op = counted->op,
        .attrs = &attrs,
        .input_count = counted->input_count,
        .inputs = counted->tensors,
        .output_count = 1,
        .outputs = &output,
        .memory = memory + taken,
        .memory_size = sizeof memory - taken,
    };
    qx_status status = qx_call_prepare(context, &call);
    if (status != QX_OK) {
        return status;
    }
    counter_start();
    status = qx_call_run(context, &call);
    const long instructions = counter_stop();
    printf("%s %ld %lx\n", counted->name, instructions,
           (unsigned long)hash_of(memory, output_bytes));
    return status;
}

int main(void)
{
    qx_context context;
    if (qx_context_init(&context, COUNTED_BACKEND) != QX_OK) {
        printf("this processor doesn't run %s\n", COUNTED_BACKEND);
        return 1;
    }
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const qx_status status = count_case(&context, &cases[i]);
        if (status != QX_OK) {
            printf("%s: error %s\n", cases[i].name, qx_status_name(status));
            return 1;
        }
    }
    return 0;
}
