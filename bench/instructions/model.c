// On a board, runs model.tflite of the current folder once, on an input of zeros, and prints the
// instructions and the bytes of graph, arena and stack that it takes.
#include <qexact/qexact.h>
#include <stdio.h>
#include <stdlib.h>

#include "counter.h"

#define WATCHED_STACK_WORDS 4096
#define UNTOUCHED 0x5aa5c33cU

// The counter is too short for a whole model. A total of -1 stays.
static void count_node(void *user, const qx_graph *graph, size_t node)
{
    (void)graph;
    (void)node;
    const long count = counter_stop();
    long *total = user;
    *total = count < 0 || *total < 0 ? -1 : *total + count;
    counter_start();
}

static qx_status read_and_run(const void *file, size_t size, size_t *graph_bytes, qx_model *model)
{
    static _Alignas(QX_MEMORY_ALIGNMENT) uint8_t memory[COUNTED_MEMORY];
    qx_context context;
    qx_status status = qx_context_init(&context, NULL);
    if (status == QX_OK) {
        status = qx_tflite_memory_needed(file, size, graph_bytes, &model->fault);
    }
    if (status == QX_OK) {
        status = qx_tflite_read(model->graph, file, size, memory, sizeof memory, &model->fault);
    }
    if (status != QX_OK) {
        return status;
    }
    *graph_bytes += (0 - *graph_bytes) % QX_MEMORY_ALIGNMENT;
    model->memory = memory + *graph_bytes;
    model->memory_size = sizeof memory - *graph_bytes;
    status = qx_model_prepare(&context, model);
    counter_start();
    return status == QX_OK ? qx_model_invoke(&context, model) : status;
}

int main(void)
{
    static _Alignas(QX_MEMORY_ALIGNMENT) uint8_t flash[512 * 1024];
    FILE *file = fopen("model.tflite", "rb");
    if (file == NULL) {
        return EXIT_FAILURE;
    }
    const size_t size = fread(flash, 1, sizeof flash, file);
    (void)fclose(file);

    volatile uint32_t *stack = NULL;
    __asm__ volatile("mov %0, sp" : "=r"(stack));
    stack -= WATCHED_STACK_WORDS;
    for (size_t i = 0; i < WATCHED_STACK_WORDS; i++) {
        stack[i] = UNTOUCHED;
    }
    long instructions = 0;
    size_t graph_bytes = 0;
    qx_graph graph = {.size = sizeof graph};
    qx_model model = {
        .size = sizeof model, .graph = &graph, .observer = count_node, .user = &instructions};
    const qx_status status = read_and_run(flash, size, &graph_bytes, &model);
    size_t untouched = 0;
    while (untouched < WATCHED_STACK_WORDS && stack[untouched] == UNTOUCHED) {
        untouched++;
    }
    if (status != QX_OK) {
        printf("the model is refused with status %d; qx run tells why\n", (int)status);
        return EXIT_FAILURE;
    }
    if (instructions < 0) {
        printf("a layer takes more instructions than the counter holds\n");
        return EXIT_FAILURE;
    }
    printf("%ld instructions; RAM: graph %lu, arena %lu, stack %lu bytes\n", instructions,
           (unsigned long)graph_bytes, (unsigned long)model.memory_needed,
           (unsigned long)(WATCHED_STACK_WORDS - untouched) * sizeof *stack);
    return EXIT_SUCCESS;
}
