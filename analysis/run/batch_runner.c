// Runs the samples of a data set side by side.
#include "analysis/batch_runner.h"

#include <stdatomic.h>
#include <string.h>

#include "base/thread_pool.h"

// A batch stays within the caches, and is long enough for the threads to end it nearly together.
#define BATCH_BYTES ((size_t)2 << 20)
#define MOST_IN_A_BATCH 1024

static size_t bytes_at(const qx_graph *graph, qx_indices list, size_t position)
{
    return qx_tensor_bytes(&graph->tensors[list.values[position]].tensor);
}

void copy_activations(const qx_graph *graph, qx_indices list, void *const *from, void *const *to)
{
    for (size_t i = 0; i < list.count; i++) {
        // A constant that is also an output lies in the model's own bytes.
        if (graph->tensors[list.values[i]].storage != QX_STORAGE_CONSTANT) {
            memcpy(to[list.values[i]], from[list.values[i]], bytes_at(graph, list, i));
        }
    }
}

// Returns the bytes that it took.
static size_t make_sample(const qx_graph *graph, void ***sample, arena *memory)
{
    const qx_indices lists[] = {graph->inputs, graph->outputs};
    *sample = arena_take(memory, graph->tensor_count, sizeof(void *));
    size_t bytes = graph->tensor_count * sizeof(void *);
    for (size_t which = 0; which < QX_COUNT_OF(lists); which++) {
        for (size_t i = 0; i < lists[which].count; i++) {
            (*sample)[lists[which].values[i]] =
                arena_take(memory, bytes_at(graph, lists[which], i), 1);
            bytes += bytes_at(graph, lists[which], i);
        }
    }
    return bytes;
}

bool batch_runner_open(batch_runner *runner, inference *original)
{
    arena *memory = original->memory;
    *runner = (batch_runner){
        .members = arena_take(memory, thread_pool_size(), sizeof(inference)),
        .member_count = thread_pool_size(),
        .resets = keeps_state(original->graph),
        .samples = arena_take(memory, MOST_IN_A_BATCH, sizeof(void **)),
    };
    size_t bytes = 0;
    while (runner->capacity < MOST_IN_A_BATCH &&
           (runner->capacity < runner->member_count || bytes < BATCH_BYTES)) {
        bytes += make_sample(original->graph, &runner->samples[runner->capacity++], memory);
    }
    for (size_t i = 0; i < runner->member_count; i++) {
        if (!inference_copy(&runner->members[i], original)) {
            original->fault = runner->members[i].fault;
            return false;
        }
    }
    return true;
}

typedef struct batch {
    const batch_runner *runner;
    size_t count;
    atomic_size_t next;
    _Atomic(inference *) failed;
} batch;

static void take_samples(void *work, size_t member)
{
    batch *shared = work;
    inference *run = &shared->runner->members[member];
    for (size_t i = shared->next++; i < shared->count; i = shared->next++) {
        void *const *sample = shared->runner->samples[i];
        if (shared->runner->resets) {
            inference_reset(run);
        }
        copy_activations(run->graph, run->graph->inputs, sample, run->activations);
        if (!inference_run(run)) {
            shared->failed = run;
            return;
        }
        copy_activations(run->graph, run->graph->outputs, run->activations, sample);
    }
}

bool batch_runner_run(const batch_runner *runner, size_t count, qx_fault *fault)
{
    batch shared = {.runner = runner, .count = count};
    thread_pool_for(NULL, take_samples, &shared, runner->member_count);
    const inference *failed = shared.failed;
    if (failed != NULL) {
        *fault = failed->fault;
    }
    return failed == NULL;
}
