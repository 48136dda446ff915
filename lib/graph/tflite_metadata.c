// The two kinds of metadata that change what TFLite Micro computes: compression and a memory plan.
#include "core/names.h"
#include "core/operations.h"
#include "tflite.h"

#define MAX_ALIVE 4096       // bounds the search for an overlap
#define PLAN_HEADER_BYTES 12 // a version, a subgraph and the number of offsets

enum {
    METADATA_NAME,
    METADATA_BUFFER
};
enum {
    COMPRESSION_VERSION,
    COMPRESSION_SUBGRAPHS
};

// What a tensor's `reserved` words hold while a plan is checked. Node i runs at time i + 1.
enum {
    PLAN_NEEDED_UNTIL = QX_QUIRKS + 1,
    PLAN_START,
    PLAN_BYTES, // 0 until it is placed
    PLAN_NEXT_ALIVE
};
#define NEVER SIZE_MAX // as a time, and as an index

qx_flat_vector qx_tflite_metadata(qx_flat *flat, qx_flat_vector entries, qx_flat_vector buffers,
                                  const char *name)
{
    qx_flat_enter(flat, "the metadata", QX_NO_INDEX, QX_NO_INDEX);
    for (size_t i = 0; i < entries.count; i++) {
        const qx_flat_table entry = qx_flat_follow(flat, entries.at + 4 * i);
        const char *own = qx_flat_string(flat, entry, METADATA_NAME);
        if (own != NULL && qx_same_text(own, name)) {
            return qx_tflite_buffer(flat, buffers,
                                    qx_flat_scalar(flat, entry, METADATA_BUFFER, 4, 0));
        }
    }
    return (qx_flat_vector){0};
}

// The buffer is a FlatBuffer itself. Each subgraph has a list of tables that start with an index.
void qx_tflite_mark_compressed(qx_flat *flat, qx_flat_vector buffer, const qx_graph *graph)
{
    if (buffer.count == 0) {
        return;
    }
    qx_flat_enter(flat, "the list of compressed tensors", QX_NO_INDEX, QX_NO_INDEX);
    const qx_flat_table root = qx_flat_follow(flat, buffer.at);
    if (qx_flat_scalar(flat, root, COMPRESSION_VERSION, 4, 1) > 1) {
        qx_flat_refuse(flat, QX_UNSUPPORTED, root.at, "is of a version after 1");
    }
    const qx_flat_table subgraph = qx_flat_item(
        flat, qx_flat_list(flat, root, COMPRESSION_SUBGRAPHS, 4), 0, "has no subgraph");
    const qx_flat_vector tables = qx_flat_list(flat, subgraph, 0, 4);
    for (size_t i = 0; i < tables.count; i++) {
        const qx_flat_table table = qx_flat_follow(flat, tables.at + 4 * i);
        const uint64_t index = qx_flat_scalar(flat, table, 0, 4, 0);
        if (index >= graph->tensor_count) {
            qx_flat_refuse(flat, QX_ERROR_ARGUMENT, table.at,
                           "has a tensor index that is out of range");
        } else if (graph->tensors != NULL) {
            graph->tensors[index].lacking = "is compressed with a lookup table";
            graph->tensors[index].tensor.data = NULL;
        }
    }
}

typedef struct plan_check {
    qx_flat *flat;
    size_t offsets_at;
    const qx_graph *graph;
    size_t first_alive;
} plan_check;

static void note_needs(const qx_graph *graph, qx_indices list, size_t until)
{
    for (size_t i = 0; i < list.count; i++) {
        qx_graph_tensor *tensor = qx_graph_tensor_at(graph, list, i);
        if (tensor != NULL) {
            tensor->reserved[PLAN_NEEDED_UNTIL] = tensor->variable ? NEVER : until;
        }
    }
}

// Each element is read just before the same one is written.
static bool may_run_in_place(qx_op op)
{
    return qx_op_is(op, QX_ELEMENTWISE | QX_ROWWISE);
}

// Adds a tensor to those alive, and returns whether it leaves the others intact.
static bool place_planned(plan_check *check, int32_t index, size_t now, bool in_place)
{
    qx_graph_tensor *tensors = check->graph->tensors;
    size_t *own = tensors[index].reserved;
    const int32_t start =
        (int32_t)qx_flat_load(check->flat, check->offsets_at + 4 * (size_t)index, 4);
    const qx_tensor *placed = &tensors[index].tensor;
    if (start < 0 || own[PLAN_BYTES] != 0 || tensors[index].storage == QX_STORAGE_CONSTANT ||
        qx_byte_count(placed->type, &placed->shape, &own[PLAN_BYTES]) != QX_OK ||
        own[PLAN_BYTES] == 0) {
        return true;
    }
    own[PLAN_START] = (size_t)start;
    bool intact = true;
    size_t alive = 0;
    for (size_t *link = &check->first_alive; *link != NEVER && intact;) {
        size_t *other = tensors[*link].reserved;
        if (other[PLAN_NEEDED_UNTIL] < now) {
            *link = other[PLAN_NEXT_ALIVE];
            continue;
        }
        const bool apart = other[PLAN_START] < own[PLAN_START]
                               ? own[PLAN_START] - other[PLAN_START] >= other[PLAN_BYTES]
                               : other[PLAN_START] - own[PLAN_START] >= own[PLAN_BYTES];
        const bool replaced = in_place && other[PLAN_NEEDED_UNTIL] == now &&
                              other[PLAN_START] == own[PLAN_START] &&
                              other[PLAN_BYTES] == own[PLAN_BYTES];
        intact = (apart || replaced) && ++alive < MAX_ALIVE;
        link = &other[PLAN_NEXT_ALIVE];
    }
    own[PLAN_NEXT_ALIVE] = check->first_alive;
    check->first_alive = (size_t)index;
    return intact;
}

static bool reshapes_in_place(const qx_graph *graph, const qx_node *node)
{
    const qx_graph_tensor *input = qx_graph_tensor_at(graph, node->inputs, 0);
    const qx_graph_tensor *output = qx_graph_tensor_at(graph, node->outputs, 0);
    return qx_op_is(node->op, QX_KEEPS_BYTES) && input != NULL && output != NULL &&
           input->reserved[PLAN_BYTES] != 0 &&
           input->reserved[PLAN_START] == output->reserved[PLAN_START];
}

static void check_overlaps(plan_check *check)
{
    static const char overlaps[] =
        "overwrites a tensor that is still needed, in the file's OfflineMemoryAllocation";
    const qx_graph *graph = check->graph;
    for (size_t n = 0; n < graph->node_count; n++) {
        note_needs(graph, graph->nodes[n].inputs, n + 1);
    }
    note_needs(graph, graph->outputs, NEVER);
    for (size_t i = 0; i < graph->inputs.count + graph->tensor_count; i++) {
        const bool is_input = i < graph->inputs.count;
        const int32_t index =
            is_input ? graph->inputs.values[i] : (int32_t)(i - graph->inputs.count);
        qx_graph_tensor *tensor = &graph->tensors[index];
        if ((is_input || tensor->variable) && !place_planned(check, index, 0, false)) {
            QX_MISREAD(tensor, overlaps);
        }
    }
    for (size_t n = 0; n < graph->node_count; n++) {
        qx_node *node = &graph->nodes[n];
        for (size_t i = 0; i < node->outputs.count; i++) {
            const int32_t index = node->outputs.values[i];
            if (index >= 0 && !place_planned(check, index, n + 1, may_run_in_place(node->op)) &&
                !reshapes_in_place(graph, node) && node->lacking == NULL) {
                QX_MISREAD(node, overlaps);
            }
        }
    }
}

void qx_tflite_check_plan(qx_flat *flat, qx_flat_vector buffer, const qx_graph *graph)
{
    if (buffer.count == 0 || graph->tensors == NULL || graph->node_count == 0) {
        return;
    }
    if (buffer.count < PLAN_HEADER_BYTES + 4 * graph->tensor_count) {
        graph->nodes[0].reserved[QX_QUIRKS] |= QX_QUIRK_SHORT_PLAN;
        return;
    }
    check_overlaps(&(plan_check){flat, buffer.at + PLAN_HEADER_BYTES, graph, NEVER});
}
