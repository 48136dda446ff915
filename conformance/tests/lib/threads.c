// Large calls give the same bits on any number of threads, and threads can share a context. A plain
// program, since Criterion doesn't start under ThreadSanitizer.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "conformance/library_port.h"
#include "conformance/trial.h"
#include "core/elements.h"
#include "core/lstm.h"
#include "runner/ports.h"
#include "vectors/case.h"

#define MOST_THREADS 5

typedef struct errand {
    void (*task)(void *work, size_t index);
    void *work;
    size_t index;
} errand;

static void *run_job(void *opaque)
{
    const errand *mine = opaque;
    mine->task(mine->work, mine->index);
    return NULL;
}

// A thread for every task. `pool` counts the calls.
static void thread_for_each(void *pool, void (*task)(void *, size_t), void *work, size_t count)
{
    atomic_fetch_add((atomic_size_t *)pool, 1);
    for (size_t first = 0; first < count; first += MOST_THREADS) {
        pthread_t threads[MOST_THREADS];
        errand jobs[MOST_THREADS];
        size_t started = 0;
        for (size_t i = first; i < count && i < first + MOST_THREADS; i++) {
            jobs[i - first] = (errand){task, work, i};
            if (pthread_create(&threads[started], NULL, run_job, &jobs[i - first]) == 0) {
                started++;
            }
        }
        while (started > 0) {
            pthread_join(threads[--started], NULL);
        }
    }
}

static arena memory;

// Seeded data: small floats, or any codes.
static qx_tensor tensor(qx_type type, qx_shape shape, float scale)
{
    static uint32_t state = 1;
    qx_tensor made = {.type = type, .shape = shape};
    if (scale != 0) {
        made.quantization =
            (qx_quantization){.count = 1, .scales = arena_copy(&memory, &scale, 1, sizeof scale)};
    }
    made.data = arena_take(&memory, qx_tensor_bytes(&made), 1);
    const size_t count = qx_elements_of(&made);
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525U + 1013904223U;
        const int32_t code = (int32_t)(state >> 24) - 128;
        qx_store_element(type, made.data, i,
                         type == QX_F32 ? (int64_t)qx_bits_of_f32((float)code / 7) : code);
    }
    return made;
}

typedef struct check {
    const vector_case *vector;
    qx_context *context;
    atomic_bool differs;
} check;

static void check_once(void *work, size_t index)
{
    (void)index;
    check *job = work;
    arena own = {0};
    qx_call call = job->vector->call;
    qx_tensor *outputs = arena_copy(&own, call.outputs, call.output_count, sizeof *outputs);
    for (size_t i = 0; i < call.output_count; i++) {
        outputs[i].data = arena_take(&own, qx_tensor_bytes(&outputs[i]), 1);
    }
    call.outputs = outputs;
    const qx_port port = qx_library_port(job->context);
    bool same = port_compute(&port, &call) == QX_OK;
    for (size_t i = 0; i < call.output_count; i++) {
        same = same && memcmp(outputs[i].data, job->vector->call.outputs[i].data,
                              qx_tensor_bytes(&outputs[i])) == 0;
    }
    if (!same) {
        job->differs = true;
    }
    arena_clear(&own);
}

static bool holds_on(const char *backend, const vector_case *vector)
{
    qx_context context;
    atomic_size_t splits = 0;
    check job = {.vector = vector, .context = &context};
    bool set_up = qx_context_init(&context, backend) == QX_OK;
    for (size_t threads = 2; set_up && threads <= MOST_THREADS; threads += 3) {
        set_up = qx_context_set_threads(&context, thread_for_each, &splits, threads) == QX_OK;
        check_once(&job, 0);
    }
    const bool split = splits != 0;
    thread_for_each(&splits, check_once, &job, 2);
    printf("%s - %s on %s%s\n", set_up && split && !job.differs ? "ok" : "not ok",
           qx_op_name(vector->call.op), backend, split ? "" : " never split");
    return set_up && split && !job.differs;
}

static size_t checked;
static bool all_hold = true;

static void expect_same_bits(qx_op op, size_t input_count, const qx_tensor *inputs,
                             size_t output_count, const qx_tensor *outputs)
{
    qx_attrs attrs = QX_ATTRS_INIT;
    attrs.has_axis = true;
    attrs.axis = qx_op_is(op, QX_ONLY_MOVES); // so that there are rows to share out
    attrs.window[0] = attrs.window[1] = 3;
    const qx_call call = {.size = sizeof call,
                          .op = op,
                          .attrs = &attrs,
                          .input_count = input_count,
                          .inputs = inputs,
                          .output_count = output_count,
                          .outputs = outputs};
    const vector_case vector = case_of_call(&call, &memory);
    for (size_t p = 1; builtin_port_name(p) != NULL; p++, checked++) {
        all_hold = vector.error == QX_OK && holds_on(builtin_port_name(p), &vector) && all_hold;
    }
}

int main(void)
{
    const qx_shape image = {4, {2, 67, 95, 48}};
    const qx_tensor values = tensor(QX_F32, image, 0);
    const qx_tensor codes[] = {tensor(QX_I8, image, 0.2F), tensor(QX_I8, image, 0.3F)};
    const qx_tensor chosen[] = {tensor(QX_I8, image, 0), tensor(QX_F32, (qx_shape){1, {2}}, 0)};
    expect_same_bits(QX_OP_QUANTIZE, 1, &values, 1, codes);
    expect_same_bits(QX_OP_QUANTIZE_SYMMETRIC, 1, &values, 2, chosen);
    expect_same_bits(QX_OP_DEQUANTIZE, 1, codes, 1, &values);
    expect_same_bits(QX_OP_REQUANTIZE, 1, codes, 1, &codes[1]);
    expect_same_bits(QX_OP_ADD, 2, codes, 1, codes);
    const qx_shape channels = {1, {48}};
    const qx_tensor bytes[] = {tensor(QX_U8, image, 0.2F), tensor(QX_U8, image, 0.1F)};
    expect_same_bits(QX_OP_SUB, 2, bytes, 1, bytes);
    const qx_tensor sloped[] = {tensor(QX_I16, image, 0.2F), tensor(QX_I8, channels, 0.01F)};
    expect_same_bits(QX_OP_PRELU, 2, sloped, 1, sloped);
    expect_same_bits(QX_OP_DIV, 2, (qx_tensor[]){values, tensor(QX_F32, channels, 0)}, 1, &values);
    expect_same_bits(QX_OP_AVERAGE_POOL2D, 1, codes, 1, codes);
    expect_same_bits(QX_OP_L2_NORMALIZATION, 1, codes, 1, codes);
    expect_same_bits(QX_OP_ARG_MAX, 1, codes, 1,
                     &(qx_tensor){.type = QX_I64, .shape = {3, {67, 95, 48}}});
    const qx_tensor resized[] = {codes[0], {QX_I32, {1, {2}}, .data = (int32_t[]){41, 29}}};
    const qx_tensor smaller = tensor(QX_I8, (qx_shape){4, {2, 41, 29, 48}}, 0.2F);
    expect_same_bits(QX_OP_RESIZE_BILINEAR, 2, resized, 1, &smaller);

    const qx_tensor depthwise[] = {codes[0], tensor(QX_I8, (qx_shape){4, {1, 3, 3, 48}}, 0.005F)};
    expect_same_bits(QX_OP_DEPTHWISE_CONV2D, 2, depthwise, 1, &codes[1]);
    const qx_tensor small[] = {tensor(QX_I8, (qx_shape){4, {1, 31, 29, 17}}, 0.2F),
                               tensor(QX_I8, (qx_shape){4, {19, 3, 3, 17}}, 0.001F),
                               tensor(QX_I8, (qx_shape){4, {1, 31, 29, 19}}, 0.3F)};
    expect_same_bits(QX_OP_CONV2D, 2, small, 1, &small[2]);
    expect_same_bits(QX_OP_TRANSPOSE_CONV, 2, small, 1, &small[2]);
    const qx_tensor grouped[] = {codes[0], tensor(QX_I8, (qx_shape){4, {48, 1, 2, 3}}, 0.005F)};
    expect_same_bits(QX_OP_CONV2D, 2, grouped, 1, &codes[1]);
    const qx_tensor stacks[] = {small[0], tensor(QX_I8, (qx_shape){3, {31, 17, 19}}, 0.002F)};
    expect_same_bits(QX_OP_BATCH_MATMUL, 2, stacks, 1, &small[2]);
    const qx_tensor matrices[] = {tensor(QX_I8, (qx_shape){2, {131, 132}}, 0.2F),
                                  tensor(QX_I8, (qx_shape){2, {133, 132}}, 0.001F),
                                  tensor(QX_I8, (qx_shape){2, {131, 133}}, 0.3F)};
    expect_same_bits(QX_OP_FULLY_CONNECTED, 2, matrices, 1, &matrices[2]);

    const qx_tensor half = tensor(QX_I8, (qx_shape){2, {601, 501}}, 0.2F);
    const qx_tensor table[] = {tensor(QX_I8, (qx_shape){2, {601, 1002}}, 0.2F),
                               {QX_I32, {1, {1002}}, .data = arena_take(&memory, 1002, 4)}};
    for (int32_t i = 0; i < 1002; i++) {
        ((int32_t *)table[1].data)[i] = i * 37 % 1002;
    }
    expect_same_bits(QX_OP_SPLIT, 1, table, 2, (qx_tensor[]){half, half});
    expect_same_bits(QX_OP_GATHER, 2, table, 1, table);
    const qx_tensor sliced[] = {table[0],
                                {QX_I32, {1, {2}}, .data = (int32_t[]){-1, 0}},
                                {QX_I32, {1, {2}}, .data = (int32_t[]){-602, 1002}},
                                {QX_I32, {1, {2}}, .data = (int32_t[]){-1, 1}}};
    expect_same_bits(QX_OP_STRIDED_SLICE, 4, sliced, 1, table);
    const qx_tensor tiled[] = {table[0], {QX_I32, {1, {2}}, .data = (int32_t[]){1, 2}}};
    const qx_tensor twice = tensor(QX_I8, (qx_shape){2, {601, 2004}}, 0.2F);
    expect_same_bits(QX_OP_TILE, 2, tiled, 1, &twice);
    const qx_tensor svdf[] = {matrices[0],
                              matrices[1],
                              tensor(QX_I8, (qx_shape){2, {133, 3}}, 0.004F),
                              {.type = QX_ABSENT},
                              tensor(QX_I8, (qx_shape){2, {131, 399}}, 0.3F)};
    expect_same_bits(QX_OP_SVDF, 5, svdf, 2, (qx_tensor[]){matrices[2], svdf[4]});

    qx_tensor lstm[QX_LSTM_INPUTS] = {tensor(QX_I8, (qx_shape){3, {7, 9, 40}}, 0.02F)};
    for (size_t i = QX_LSTM_WEIGHTS; i < QX_LSTM_BIASES; i++) {
        lstm[i] = tensor(QX_I8, (qx_shape){2, {40, 40}}, 0.002F);
    }
    for (size_t i = QX_LSTM_BIASES; i < QX_LSTM_HIDDEN; i++) {
        lstm[i] = (qx_tensor){QX_I32, {1, {40}}, lstm[1].quantization, arena_take(&memory, 40, 4)};
    }
    lstm[QX_LSTM_HIDDEN] = tensor(QX_I8, (qx_shape){2, {7, 40}}, 0.008F);
    lstm[QX_LSTM_CELL] = tensor(QX_I16, (qx_shape){2, {7, 40}}, 0x1p-14F);
    expect_same_bits(QX_OP_UNIDIRECTIONAL_SEQUENCE_LSTM, QX_LSTM_INPUTS, lstm, 3,
                     (qx_tensor[]){lstm[0], lstm[QX_LSTM_HIDDEN], lstm[QX_LSTM_CELL]});

    printf("1..%zu\n", checked);
    arena_clear(&memory);
    return all_hold ? 0 : 1;
}
