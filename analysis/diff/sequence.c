// Follows a device through its samples, beside the reference in one release or in two.
#include "analysis/model_diff.h"

typedef struct follower {
    inference golden;
    model_diff latest; // has no graph before the first sample, and if the model is refused
    bool stopped;
} follower;

static qx_graph *graph_in_release(const qx_graph *original, qx_profile release, arena *memory)
{
    qx_graph *graph = arena_copy(memory, original, 1, sizeof *graph);
    graph->nodes = arena_copy(memory, graph->nodes, graph->node_count, sizeof *graph->nodes);
    for (size_t i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i].op != QX_OP_RESERVED) {
            graph->nodes[i].profile = qx_defining_profile(graph->nodes[i].op, release);
        }
    }
    return graph;
}

// False if the reference refuses a layer.
static bool follow(follower *one, void *const *inputs, const device_dump *dump, arena *memory)
{
    const qx_graph *graph = one->golden.graph;
    for (size_t i = 0; i < graph->inputs.count; i++) {
        one->golden.activations[graph->inputs.values[i]] = inputs[graph->inputs.values[i]];
    }
    const model_diff before = one->latest;
    const bool ran = inference_run(&one->golden);
    one->latest =
        ran ? diff_model(&one->golden, dump, before.graph != NULL ? &before : NULL, memory)
            : (model_diff){0};
    one->stopped = !ran || !model_diff_agrees(&one->latest);
    return ran;
}

typedef struct sequence {
    const diff_request *asked;
    device_dump whole;
    follower current;
    follower earlier;
    size_t followed; // samples
    const char *unread;
    arena *lasting;
} sequence;

static bool follow_sample(sequence *all, size_t sample, arena *memory, problem *trouble)
{
    const diff_request *asked = all->asked;
    const qx_graph *graph = &asked->model->graph;
    void *const *inputs = all->current.golden.activations;
    device_dump dump;
    if (!model_inputs_next(asked->inputs, graph, inputs, trouble) ||
        !device_dump_read_sample(asked->against, &all->whole, all->lasting, sample, &dump, memory,
                                 trouble)) {
        return false;
    }
    if (all->unread == NULL && dump.unread != NULL) {
        all->unread = arena_print(all->lasting, "%s", dump.unread);
    }
    if (!all->current.stopped && !follow(&all->current, inputs, &dump, memory)) {
        return PROBLEM(trouble, "%s: %s", asked->model->path,
                       spell_fault(graph, &all->current.golden.fault, memory));
    }
    if (!all->earlier.stopped) {
        (void)follow(&all->earlier, inputs, &dump, memory);
    }
    return true;
}

bool diff_sequence(const diff_request *asked, arena *memory, arena *of_sample, model_diff *found,
                   const char **unread, problem *trouble)
{
    qx_graph *graph = &asked->model->graph;
    const size_t samples = asked->inputs->count;
    sequence all = {.asked = asked,
                    .whole = device_dump_for(graph, asked->partial, memory),
                    .earlier.stopped = !asked->either_release,
                    .lasting = memory};
    all.whole.samples = samples > 1 ? samples : 0;
    (void)inference_open(&all.current.golden, graph, NULL, true, memory);
    if (asked->either_release) {
        (void)inference_open(&all.earlier.golden, graph_in_release(graph, QX_PROFILE_TFLM, memory),
                             NULL, true, memory);
    }
    // A release that stops sooner is never chosen, so its diff may go with its sample's memory.
    bool good = true;
    while (good && all.followed < samples && !(all.current.stopped && all.earlier.stopped)) {
        arena before = *of_sample;
        *of_sample = (arena){0};
        good = follow_sample(&all, all.followed++, of_sample, trouble);
        arena_clear(&before);
    }
    const bool earlier_was_refused = all.earlier.latest.graph == NULL;
    if (good && earlier_was_refused && all.current.latest.sample + 1 != all.followed) {
        return PROBLEM(trouble, "%s: %s", asked->model->path,
                       spell_fault(graph, &all.earlier.golden.fault, memory));
    }
    *found = all.current.latest;
    if (good && asked->either_release) {
        found->release = RELEASE_CURRENT;
        *found = earlier_was_refused ? *found : better_release(*found, all.earlier.latest);
    }
    found->samples = samples;
    *unread = all.unread;
    return good;
}
