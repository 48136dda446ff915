// A user's program, to be compiled with the released headers: caller MODEL.tflite INPUT.bin.
// It computes each node in every way that takes a sized struct, and prints a sum of each result.
// Every such struct ends at a guard page, so a library that reaches past its size crashes.
#define _DEFAULT_SOURCE // MAP_ANONYMOUS
#include <qexact/qexact.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_TENSORS 16
#define MAX_CHANNELS 1024

#define REQUIRE(truth) require(truth, __LINE__, #truth)

// A guarded copy of a struct, with its size set.
#define GUARDED(type, ...) ((type *)guarded_copy(&(type){sizeof(type), __VA_ARGS__}, sizeof(type)))

static qx_context context;

static void require(bool truth, int line, const char *text)
{
    if (!truth) {
        (void)fprintf(stderr, "caller.c:%d: not true: %s\n", line, text);
        exit(EXIT_FAILURE);
    }
}

// Never freed. A size that is a multiple of some alignment gives memory of that alignment.
static void *guarded(size_t size, int fill)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t usable = (size / page + 1) * page;
    char *start =
        mmap(NULL, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(start != MAP_FAILED && mprotect(start + usable, page, PROT_NONE) == 0);
    return memset(start + usable - size, fill, size);
}

static void *guarded_copy(const void *bytes, size_t size)
{
    return memcpy(guarded(size, 0), bytes, size);
}

static void *aligned_memory(size_t size)
{
    return guarded(size + (0 - size) % QX_MEMORY_ALIGNMENT, 0x55);
}

static size_t bytes_of(const qx_tensor *tensor)
{
    size_t bytes = 0;
    REQUIRE(qx_byte_count(tensor->type, &tensor->shape, &bytes) == QX_OK);
    return bytes;
}

static void print_sum(const char *name, const char *way, const qx_tensor *tensor)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < bytes_of(tensor); i++) {
        sum = sum * 31 + ((const uint8_t *)tensor->data)[i];
    }
    printf("%s %s: %08lx\n", name, way, (unsigned long)sum);
}

static qx_status prepare_layer(const qx_call *call, qx_layer *layer)
{
    const qx_tensor *in = call->inputs;
    const qx_tensor *out = call->outputs;
    const qx_tensor *bias = call->input_count > 2 && in[2].type != QX_ABSENT ? &in[2] : NULL;
    switch (call->op) {
    case QX_OP_FULLY_CONNECTED:
        return qx_fully_connected_prepare(&context, layer, in, in + 1, bias, out);
    case QX_OP_CONV2D:
        return qx_conv2d_prepare(&context, layer, in, in + 1, bias, out);
    case QX_OP_DEPTHWISE_CONV2D:
        return qx_depthwise_conv2d_prepare(&context, layer, in, in + 1, bias, out);
    case QX_OP_ADD:
        return qx_add_prepare(&context, layer, in, in + 1, out);
    case QX_OP_SUB:
        return qx_sub_prepare(&context, layer, in, in + 1, out);
    case QX_OP_MUL:
        return qx_mul_prepare(&context, layer, in, in + 1, out);
    case QX_OP_AVERAGE_POOL2D:
        return qx_average_pool2d_prepare(&context, layer, in, out);
    case QX_OP_MAX_POOL2D:
        return qx_max_pool2d_prepare(&context, layer, in, out);
    case QX_OP_MEAN:
        return qx_mean_prepare(&context, layer, in, out);
    case QX_OP_SOFTMAX:
        return qx_softmax_prepare(&context, layer, in, out);
    case QX_OP_LOGISTIC:
        return qx_logistic_prepare(&context, layer, in, out);
    case QX_OP_TANH:
        return qx_tanh_prepare(&context, layer, in, out);
    case QX_OP_PAD:
        return qx_pad_prepare(&context, layer, in, out);
    case QX_OP_TRANSPOSE:
        return qx_transpose_prepare(&context, layer, in, out);
    case QX_OP_RESHAPE:
        return qx_reshape_prepare(&context, layer, in, out);
    case QX_OP_CONCATENATION:
        return qx_concatenation_prepare(&context, layer, in, call->input_count, out);
    default:
        return QX_UNSUPPORTED;
    }
}

static void run_as_layer(const qx_call *call)
{
    int32_t lists[2 * MAX_CHANNELS];
    qx_params *params = GUARDED(qx_params, .channels = 0);
    REQUIRE(qx_derive_params(call, params, lists, sizeof lists / sizeof *lists) == QX_OK);
    REQUIRE(params->size == sizeof *params);

    qx_layer *layer =
        GUARDED(qx_layer, .profile = call->profile, .attrs = call->attrs, .params = params);
    REQUIRE(prepare_layer(call, layer) == QX_ERROR_MEMORY);
    layer->memory = aligned_memory(layer->memory_needed);
    layer->memory_size = layer->memory_needed;
    REQUIRE(prepare_layer(call, layer) == QX_OK && layer->size == sizeof *layer);

    const void *data[MAX_TENSORS];
    for (size_t i = 0; i < call->input_count; i++) {
        data[i] = call->inputs[i].data;
    }
    qx_tensor output = call->outputs[0];
    output.data = guarded(bytes_of(&output), 0x55);
    REQUIRE(qx_layer_run(&context, layer, data, output.data) == QX_OK);
    print_sum(qx_op_name(call->op), "as a layer", &output);

    // The reason for a refusal is the struct's last field.
    qx_call wrong = *call;
    wrong.outputs = &(qx_tensor){.type = QX_F64};
    REQUIRE(prepare_layer(&wrong, layer) != QX_OK && layer->reason.cause != NULL);
}

static void observe(void *user, const qx_graph *graph, size_t node)
{
    // qx_node_call takes these as they come, without a size.
    const int leftovers = *(const int *)user;
    qx_call *call = guarded(sizeof *call, leftovers);
    qx_attrs *attrs = guarded(sizeof *attrs, leftovers);
    qx_tensor tensors[MAX_TENSORS];
    REQUIRE(qx_node_call(graph, node, call, attrs, tensors, MAX_TENSORS, NULL) == QX_OK);
    REQUIRE(call->size == sizeof *call && attrs->size == sizeof *attrs && call->attrs == attrs);
    print_sum(qx_op_name(call->op), "in the model", call->outputs);

    qx_tensor output = call->outputs[0];
    output.data = guarded(bytes_of(&output), 0x55);
    call->outputs = &output;
    call->memory_size = qx_call_memory_needed(&context, call);
    call->memory = aligned_memory(call->memory_size);
    REQUIRE(qx_call_prepare(&context, call) == QX_OK && qx_call_run(&context, call) == QX_OK);
    print_sum(qx_op_name(call->op), "as a call", &output);

    if (call->op >= QX_OP_FULLY_CONNECTED) {
        run_as_layer(call);
    }
}

static size_t load(const char *path, void *bytes, size_t capacity)
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file != NULL);
    const size_t size = fread(bytes, 1, capacity, file);
    REQUIRE(fclose(file) == 0);
    return size;
}

static void run_graph(qx_graph *graph, const char *input_path, int leftovers)
{
    qx_model *model = GUARDED(qx_model, .graph = graph, .observer = observe, .user = &leftovers);
    REQUIRE(qx_model_prepare(&context, model) == QX_ERROR_MEMORY);
    model->memory = aligned_memory(model->memory_needed);
    model->memory_size = model->memory_needed;
    REQUIRE(qx_model_prepare(&context, model) == QX_OK);
    const qx_tensor *input = &qx_graph_tensor_at(graph, graph->inputs, 0)->tensor;
    REQUIRE(load(input_path, input->data, bytes_of(input)) == bytes_of(input));
    REQUIRE(qx_model_invoke(&context, model) == QX_OK);
    REQUIRE(model->size == sizeof *model && graph->size == sizeof *graph);
}

int main(int argc, char **argv)
{
    static _Alignas(QX_MEMORY_ALIGNMENT) uint8_t file[1 << 20];
    REQUIRE(argc == 3 && qx_context_init(&context, NULL) == QX_OK);
    const size_t size = load(argv[1], file, sizeof file);
    size_t needed = 0;
    REQUIRE(qx_tflite_memory_needed(file, size, &needed, NULL) == QX_OK);
    qx_graph *graph = GUARDED(qx_graph, .node_count = 0);
    REQUIRE(qx_tflite_read(graph, file, size, aligned_memory(needed), needed, NULL) == QX_OK);
    run_graph(graph, argv[2], 0xa5);

    // As in a graph built by hand, the nodes' attributes are now the caller's.
    for (size_t i = 0; i < graph->node_count; i++) {
        const qx_attrs *given = graph->nodes[i].attrs;
        qx_attrs own = given != NULL ? *given : (qx_attrs)QX_ATTRS_INIT;
        own.size = sizeof own;
        graph->nodes[i].attrs = guarded_copy(&own, sizeof own);
    }
    run_graph(graph, argv[2], 0);

    // The fault is the model's last field.
    graph->nodes[0].op = QX_OP_RESERVED;
    qx_model *model = GUARDED(qx_model, .graph = graph);
    const qx_status status = qx_model_prepare(&context, model);
    printf("%s at node %d\n", qx_status_name(status), (int)model->fault.node);
    return EXIT_SUCCESS;
}
