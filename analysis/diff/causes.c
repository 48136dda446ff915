// Finds what explains a device's wrong layers. One layer often fits many mistakes, so layers pool
// their evidence wherever some explanation fits them all.
#include "analysis/model_diff.h"

#define ALL_PROFILES (~UINT32_C(0))

static bool was_judged(const model_diff *diff, size_t index)
{
    return diff->layers[index].own != NULL && diff->layers[index].first_blind == index;
}

// Chains the exhibits of an operation's layers that were judged on their own inputs, but for those
// that something else than `cause` explains.
static scope layers_of(const model_diff *diff, qx_op op, const finding *cause)
{
    exhibit *first = NULL;
    for (size_t i = diff->graph->node_count; i-- > 0;) {
        const layer_diff *layer = &diff->layers[i];
        if (diff->graph->nodes[i].op == op && was_judged(diff, i) &&
            (cause == NULL || layer->cause == NULL || layer->cause == cause)) {
            layer->own->next = first;
            first = layer->own;
        }
    }
    return (scope){first, ALL_PROFILES, true};
}

static matches matches_of_layer(const layer_diff *layer)
{
    layer->own->next = NULL;
    return find_matches(&(scope){layer->own, ALL_PROFILES, true});
}

// Unexplained layers share a finding only within an operation.
static finding *join_finding(model_diff *diff, qx_op op, const matches *matching, arena *memory)
{
    finding **place = &diff->findings;
    for (; *place != NULL; place = &(*place)->next) {
        finding *each = *place;
        if (is_explained(matching)
                ? narrow_matches(&each->matching, matching)
                : !is_explained(&each->matching) && qx_op_set_has(&each->ops, op)) {
            return each;
        }
    }
    *place = arena_copy(memory, &(finding){.matching = *matching}, 1, sizeof(finding));
    return *place;
}

void explain_layers(model_diff *diff, arena *memory)
{
    const matches *pooled[QX_OP_COUNT] = {0};
    for (size_t i = 0; i < diff->graph->node_count; i++) {
        layer_diff *layer = &diff->layers[i];
        const qx_node *node = &diff->graph->nodes[i];
        if (layer->standing != LAYER_WRONG && layer->standing != LAYER_UNDECIDED) {
            continue;
        }
        matches matching = {0};
        if (layer->standing == LAYER_WRONG) {
            if (pooled[node->op] == NULL) {
                const scope all = layers_of(diff, node->op, NULL);
                matching = find_matches(&all);
                pooled[node->op] = arena_copy(memory, &matching, 1, sizeof matching);
            }
            matching = *pooled[node->op];
        }
        matching = is_explained(&matching) ? matching : matches_of_layer(layer);
        if (layer->standing == LAYER_UNDECIDED && !is_explained(&matching)) {
            continue;
        }
        finding *cause = layer->cause = join_finding(diff, node->op, &matching, memory);
        qx_op_set_add(&cause->ops, node->op);
        cause->profiles |= QX_BIT(node->profile);
        cause->compared++;
        cause->failed++;
        cause->example = cause->example != NULL ? cause->example : layer->own;
    }
    for (finding *each = diff->findings; each != NULL; each = each->next) {
        if (!is_explained(&each->matching)) {
            const scope about = layers_of(diff, each->example->vector.call.op, each);
            each->pattern = find_patterns(&about, memory);
        }
    }
}
