// Runs a model in fixed memory, and writes each node's output as tensor-<index>.bin, little-endian.
// It reads model.tflite, input.bin and any input2.bin; all are in the current folder, which on a
// board is the debugger's or QEMU's. Several samples run in turn, and their tensors go to the
// folders sample-<number>, which must exist. MODEL_MEMORY is the number of bytes for the graph and
// the arena together. If there is a file named tflm, the layers follow that profile.
#include <qexact/qexact.h>
#include <stdio.h>
#include <stdlib.h>

#define SKIPPED 77 // the processor lacks the back end MODEL_BACKEND

static bool failed;

static size_t load(const char *path, size_t start, void *bytes, size_t capacity)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        failed = true;
        return 0;
    }
    failed |= fseek(file, (long)start, SEEK_SET) != 0;
    const size_t size = fread(bytes, 1, capacity, file);
    failed |= fclose(file) != 0;
    return size;
}

static size_t bytes_of(const qx_tensor *tensor)
{
    size_t bytes = 0;
    failed |= qx_byte_count(tensor->type, &tensor->shape, &bytes) != QX_OK;
    return bytes;
}

// Between little-endian and the processor's order, in either direction.
static void swap_bytes(const qx_tensor *tensor)
{
    const size_t width = bytes_of(&(qx_tensor){.type = tensor->type});
    const size_t size = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? bytes_of(tensor) : 0;
    uint8_t *bytes = tensor->data;
    for (size_t i = 0; i < size; i++) {
        const size_t other = i ^ (width - 1);
        if (i < other) {
            const uint8_t kept = bytes[i];
            bytes[i] = bytes[other];
            bytes[other] = kept;
        }
    }
}

static void dump_tensor(const char *folder, const qx_graph *graph, int index)
{
    const qx_tensor *tensor = &graph->tensors[index].tensor;
    char path[64];
    (void)snprintf(path, sizeof path, "%.30stensor-%d.bin", folder, index);
    FILE *file = fopen(path, "wb");
    if (file == NULL) {
        failed = true;
        return;
    }
    swap_bytes(tensor);
    failed |= fwrite(tensor->data, 1, bytes_of(tensor), file) != bytes_of(tensor);
    swap_bytes(tensor);
    failed |= fclose(file) != 0;
}

// A node's outputs, and its state.
static void dump(void *folder, const qx_graph *graph, size_t position)
{
    const qx_node *node = &graph->nodes[position];
    for (size_t i = 0; i < node->outputs.count; i++) {
        dump_tensor(folder, graph, (int)node->outputs.values[i]);
    }
    for (size_t i = 0; i < node->inputs.count; i++) {
        if (qx_graph_variable_at(graph, node->inputs, i) != NULL) {
            dump_tensor(folder, graph, (int)node->inputs.values[i]);
        }
    }
}

// False after the last sample.
static bool load_sample(const qx_graph *graph, size_t sample)
{
    static const char *const paths[] = {"input.bin", "input2.bin"};
    bool whole = graph->inputs.count == 1 || graph->inputs.count == 2;
    for (size_t i = 0; whole && i < graph->inputs.count; i++) {
        const qx_tensor *input = &qx_graph_tensor_at(graph, graph->inputs, i)->tensor;
        const size_t bytes = bytes_of(input);
        whole = bytes != 0 && load(paths[i], sample * bytes, input->data, bytes) == bytes;
        swap_bytes(input);
    }
    return whole;
}

static void choose_profile(const qx_graph *graph)
{
    FILE *mark = fopen("tflm", "rb");
    if (mark == NULL) {
        return;
    }
    failed |= fclose(mark) != 0;
    for (size_t i = 0; i < graph->node_count; i++) {
        graph->nodes[i].profile = QX_PROFILE_TFLM;
    }
}

static int report(const qx_fault *fault)
{
    printf("node %d, tensor %d: %s %s\n", (int)fault->node, (int)fault->tensor,
           fault->reason.subject, fault->reason.cause);
    return EXIT_FAILURE;
}

int main(void)
{
    static _Alignas(QX_MEMORY_ALIGNMENT) uint8_t flash[512 * 1024];
    static _Alignas(QX_MEMORY_ALIGNMENT) uint8_t memory[MODEL_MEMORY];
    qx_context context;
    if (qx_context_init(&context, MODEL_BACKEND) != QX_OK) {
        return SKIPPED;
    }
    const size_t size = load("model.tflite", 0, flash, sizeof flash);
    qx_graph graph = {.size = sizeof graph};
    qx_model model = {.size = sizeof model, .graph = &graph, .observer = dump};
    size_t graph_bytes = 0;
    if (qx_tflite_memory_needed(flash, size, &graph_bytes, &model.fault) != QX_OK ||
        qx_tflite_read(&graph, flash, size, memory, sizeof memory, &model.fault) != QX_OK) {
        return report(&model.fault);
    }
    choose_profile(&graph);
    graph_bytes += (0 - graph_bytes) % QX_MEMORY_ALIGNMENT;
    model.memory = memory + graph_bytes;
    model.memory_size = sizeof memory - graph_bytes;
    if (qx_model_prepare(&context, &model) != QX_OK) {
        return report(&model.fault);
    }
    const bool several = load_sample(&graph, 1);
    char folder[32] = "";
    model.user = folder;
    size_t sample = 0;
    for (; load_sample(&graph, sample); sample++) {
        if (several) {
            (void)snprintf(folder, sizeof folder, "sample-%lu/", (unsigned long)sample);
        }
        if (qx_model_invoke(&context, &model) != QX_OK) {
            return report(&model.fault);
        }
    }
    printf("graph %lu bytes, arena %lu bytes\n", (unsigned long)graph_bytes,
           (unsigned long)model.memory_needed);
    return failed || sample == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
