// Judges a device against whichever release of TFLite Micro fits it best.
#include "analysis/model_diff.h"
#include "core/operations.h"

// Less is better, and the fields rank in this order.
typedef struct misfit {
    size_t layers;      // that are wrong or undecided
    size_t unexplained; // of those
    size_t elements;    // that differ in them
} misfit;

static bool is_at_fault(const layer_diff *layer)
{
    return layer->standing == LAYER_WRONG || layer->standing == LAYER_UNDECIDED;
}

static misfit misfit_of(const model_diff *diff)
{
    misfit sum = {0};
    for (size_t i = 0; i < diff->graph->node_count; i++) {
        const layer_diff *layer = &diff->layers[i];
        if (is_at_fault(layer)) {
            sum.layers++;
            sum.unexplained += layer->cause == NULL || !is_explained(&layer->cause->matching);
            sum.elements += layer->own->judged.differing;
        }
    }
    return sum;
}

static bool fits_better(misfit one, misfit other)
{
    if (one.layers != other.layers) {
        return one.layers < other.layers;
    }
    if (one.unexplained != other.unexplained) {
        return one.unexplained < other.unexplained;
    }
    return one.elements < other.elements;
}

// Whether some layers are right only in one release, and some only in the other.
static bool mixes(const model_diff *one, const model_diff *other)
{
    bool only_one = false;
    bool only_other = false;
    for (size_t i = 0; i < one->graph->node_count; i++) {
        only_one = only_one || (is_at_fault(&other->layers[i]) && !is_at_fault(&one->layers[i]));
        only_other =
            only_other || (is_at_fault(&one->layers[i]) && !is_at_fault(&other->layers[i]));
    }
    return only_one && only_other;
}

// False if that release refuses a layer.
static bool diff_release(const inference *golden, const device_dump *dump, qx_profile release,
                         model_diff *diff)
{
    arena *memory = golden->memory;
    qx_graph *graph = arena_copy(memory, golden->graph, 1, sizeof *graph);
    graph->nodes = arena_copy(memory, graph->nodes, graph->node_count, sizeof *graph->nodes);
    for (size_t i = 0; i < graph->node_count; i++) {
        graph->nodes[i].profile = qx_defining_profile(graph->nodes[i].op, release);
    }
    inference run;
    if (!inference_open(&run, graph, NULL, true, memory)) {
        return false;
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        run.activations[graph->inputs.values[i]] = golden->activations[graph->inputs.values[i]];
    }
    if (!inference_run(&run)) {
        return false;
    }
    *diff = diff_model(&run, dump);
    return true;
}

model_diff diff_releases(const inference *golden, const device_dump *dump)
{
    model_diff current = diff_model(golden, dump);
    current.release = RELEASE_CURRENT;
    model_diff earlier;
    if (!diff_release(golden, dump, QX_PROFILE_TFLM, &earlier)) {
        return current;
    }
    earlier.release = RELEASE_EARLIER;
    current.mixes_releases = earlier.mixes_releases = mixes(&current, &earlier);
    if (fits_better(misfit_of(&earlier), misfit_of(&current))) {
        return earlier;
    }
    if (!fits_better(misfit_of(&current), misfit_of(&earlier))) {
        current.release = RELEASE_EITHER;
    }
    return current;
}
