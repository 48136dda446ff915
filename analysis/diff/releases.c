// Judges a device against whichever release of TFLite Micro fits it best.
#include "analysis/model_diff.h"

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

model_diff better_release(model_diff current, model_diff earlier)
{
    current.release = RELEASE_CURRENT;
    earlier.release = RELEASE_EARLIER;
    if (current.sample != earlier.sample) {
        return current.sample > earlier.sample ? current : earlier;
    }
    current.mixes_releases = earlier.mixes_releases = mixes(&current, &earlier);
    if (fits_better(misfit_of(&earlier), misfit_of(&current))) {
        return earlier;
    }
    if (!fits_better(misfit_of(&current), misfit_of(&earlier))) {
        current.release = RELEASE_EITHER;
    }
    return current;
}
