// Reads a model, sets its profiles, and says what keeps it from running.
#include "model_file.h"

#include "analysis/layer_calls.h"
#include "base/whole_file.h"

#define MAX_MODEL_BYTES ((size_t)1 << 30)
#define MAX_TENSOR_BYTES ((uint64_t)1 << 30) // of all that aren't constant, together
#define MAX_KINDS_NAMED 256
#define MAX_LAYERS_NAMED 8

const char *spell_fault(const qx_graph *graph, const qx_fault *fault, arena *memory)
{
    const char *place = "";
    if (fault->node >= 0) {
        place = (size_t)fault->node < graph->node_count
                    ? arena_print(memory, "layer %d (%.100s)", fault->node,
                                  qx_node_name(&graph->nodes[fault->node]))
                    : arena_print(memory, "layer %d", fault->node);
    }
    if (fault->tensor >= 0) {
        place = arena_print(memory, "%s%stensor %d", place, *place ? ", " : "", fault->tensor);
    }
    return arena_print(memory, "%s%s%s %s", place, *place ? ": " : "", fault->reason.subject,
                       fault->reason.cause);
}

static bool has_at(const file_bytes *file, size_t at, const char *mark)
{
    return file->size >= at + strlen(mark) && memcmp(file->data + at, mark, strlen(mark)) == 0;
}

// ONNX has no mark, but starts with protobuf's field 1, a small version, and then a text, a number
// or the graph.
static bool is_onnx(const file_bytes *file)
{
    const uint8_t *bytes = (const uint8_t *)file->data;
    return file->size > 3 && bytes[0] == 0x08 && bytes[1] != 0 && bytes[1] < 32 && bytes[2] != 0 &&
           strchr("\x12\x1a\x22\x28\x32\x3a\x42", bytes[2]) != NULL;
}

static void refuse_other_formats(const char *path, const file_bytes *file)
{
    static const struct {
        const char *mark;
        const char *what;
    } formats[] = {
        {"\x89HDF", "a Keras (HDF5) file; convert it to an int8 .tflite model"},
        {"PK\3\4", "a zip archive, such as a Keras or PyTorch model; convert it to an int8 .tflite "
                   "model, or unpack it"},
        {"\x1f\x8b", "compressed with gzip; unpack it"},
        {"\x93NUMPY", "a NumPy array; data goes after --input"},
        {"version https://git-lfs", "a Git LFS pointer; fetch the model with `git lfs pull`"},
        {"<!DOCTYPE", "a web page; download the raw file"},
    };
    if (has_at(file, 4, "TFL3")) {
        return;
    }
    for (size_t i = 0; i < QX_COUNT_OF(formats); i++) {
        if (has_at(file, 0, formats[i].mark)) {
            fail("%s: isn't a .tflite model: it is %s", path, formats[i].what);
        }
    }
    const char *ending = strrchr(path, '.');
    if (ending != NULL && strcmp(ending, ".pb") == 0) {
        fail("%s: isn't a .tflite model: it is named like a TensorFlow graph; convert it", path);
    }
    if (is_onnx(file) || (ending != NULL && strcmp(ending, ".onnx") == 0)) {
        fail("%s: is an ONNX model, and qx reads only .tflite; convert it to an int8 .tflite model",
             path);
    }
}

static qx_profile profile_named(const char *name)
{
    const int32_t profile = qx_value_named(&qx_profile_names, name);
    if (profile < 0) {
        fail_unknown("profile", name, &qx_profile_names);
    }
    return (qx_profile)profile;
}

static qx_op op_named(const char *name)
{
    const char *ops[QX_OP_COUNT];
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        ops[op] = qx_op_name(op);
    }
    if (qx_op_named(name) < 0) {
        fail_unknown("operation", name, &(qx_names){ops, QX_OP_COUNT});
    }
    return (qx_op)qx_op_named(name);
}

// The last entry is the whole model's. QX_PROFILE_RESERVED where none is given.
static void parse_profiles(const arguments *given, qx_profile chosen[QX_OP_COUNT + 1])
{
    for (size_t i = 0; i <= QX_OP_COUNT; i++) {
        chosen[i] = QX_PROFILE_RESERVED;
    }
    const char *text = NULL;
    for (size_t i = 0; (text = argument_nth(given, "--profile", i)) != NULL; i++) {
        const char *equals = strchr(text, '=');
        const qx_profile profile = profile_named(equals != NULL ? equals + 1 : text);
        size_t slot = QX_OP_COUNT;
        if (equals != NULL) {
            slot = op_named(arena_print(given->memory, "%.*s", (int)(equals - text), text));
            if (!qx_op_has_profile((qx_op)slot, profile)) {
                fail("--profile %s: that profile doesn't define the operation (`qx list ops` has "
                     "those that do)",
                     text);
            }
        }
        if (chosen[slot] != QX_PROFILE_RESERVED && chosen[slot] != profile) {
            fail("--profile %s: %s already has profile %s", text,
                 equals != NULL ? "that operation" : "the model", qx_profile_name(chosen[slot]));
        }
        chosen[slot] = profile;
    }
}

static void set_profiles(const arguments *given, model_file *model)
{
    qx_profile chosen[QX_OP_COUNT + 1];
    parse_profiles(given, chosen);
    const qx_profile whole =
        chosen[QX_OP_COUNT] != QX_PROFILE_RESERVED ? chosen[QX_OP_COUNT] : QX_MODEL_PROFILE;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        chosen[op] =
            chosen[op] != QX_PROFILE_RESERVED ? chosen[op] : qx_op_profile_in_model(op, whole);
    }
    const char *undefined = "";
    const char *remedy = "";
    for (size_t i = 0; i < model->graph.node_count; i++) {
        qx_node *node = &model->graph.nodes[i];
        if (node->op >= QX_OP_COUNT) {
            continue;
        }
        if (!qx_op_has_profile(node->op, chosen[node->op])) {
            const char *name = qx_op_name(node->op);
            undefined = arena_print(given->memory, "%s, %s", undefined, name);
            remedy = arena_print(given->memory, "%s --profile %s=tflm", remedy, name);
            chosen[node->op] = QX_PROFILE_TFLM;
        }
        node->profile = chosen[node->op];
    }
    if (*undefined != '\0') {
        fail("%s: profile %s doesn't define %s; give each its own, as with%s", model->path,
             qx_profile_name(whole), undefined + 2, remedy);
    }
    model->input_profile = qx_op_has_profile(QX_OP_QUANTIZE, chosen[QX_OP_QUANTIZE])
                               ? chosen[QX_OP_QUANTIZE]
                               : QX_PROFILE_TFLM;
}

model_file *load_model(const arguments *given, const char *path)
{
    file_bytes file;
    problem trouble;
    if (!whole_file_read(path, MAX_MODEL_BYTES, given->memory, &file, &trouble)) {
        fail("%s", trouble.text);
    }
    refuse_other_formats(path, &file);
    model_file *model = arena_take(given->memory, 1, sizeof *model);
    *model = (model_file){.path = path, .size = file.size, .graph.size = sizeof model->graph};
    size_t needed = 0;
    qx_fault fault = {0};
    if (qx_tflite_memory_needed(file.data, file.size, &needed, &fault) != QX_OK ||
        qx_tflite_read(&model->graph, file.data, file.size, arena_take(given->memory, needed, 1),
                       needed, &fault) != QX_OK) {
        fail("%s: %s (at byte %zu of %zu)", path,
             spell_fault(&(qx_graph){0}, &fault, given->memory), fault.position, file.size);
    }
    set_profiles(given, model);
    return model;
}

typedef struct lacking_kind {
    const char *name;
    const char *cause; // "" if it is the operator itself
    const char *layers;
    size_t count;
} lacking_kind;

static bool is_about_compression(const char *lacking)
{
    return lacking != NULL && strstr(lacking, "compressed") != NULL;
}

static const char *cause_of(const qx_graph *graph, size_t index, const layer_call *layer,
                            arena *memory)
{
    const qx_node *node = &graph->nodes[index];
    if (node->op == QX_OP_RESERVED) {
        return is_about_compression(node->lacking) ? arena_print(memory, ": it %s", node->lacking)
                                                   : "";
    }
    if (layer->status != QX_UNSUPPORTED && qx_node_is_hybrid(graph, node)) {
        return ": float activations with integer weights";
    }
    const qx_graph_tensor *input = qx_graph_tensor_at(graph, node->inputs, 0);
    const qx_graph_tensor *output = qx_graph_tensor_at(graph, node->outputs, 0);
    const char *types = layer->status == QX_ERROR_TYPE && input != NULL && output != NULL
                            ? arena_print(memory, ", %s to %s", qx_type_name(input->tensor.type),
                                          qx_type_name(output->tensor.type))
                            : "";
    return arena_print(memory, "%s: %s %s", types, layer->fault.reason.subject,
                       layer->fault.reason.cause);
}

const char *lacking_operators(const model_file *model, arena *memory)
{
    const layer_call *layers = layer_calls_of(&model->graph, memory);
    lacking_kind kinds[MAX_KINDS_NAMED + 1] = {{0}};
    for (size_t i = 0; i < model->graph.node_count; i++) {
        if (layers[i].status == QX_OK) {
            continue;
        }
        const char *name = qx_node_name(&model->graph.nodes[i]);
        const char *cause = cause_of(&model->graph, i, &layers[i], memory);
        lacking_kind *kind = kinds;
        while (kind->count != 0 && kind < kinds + MAX_KINDS_NAMED &&
               (strcmp(kind->name, name) != 0 || strcmp(kind->cause, cause) != 0)) {
            kind++;
        }
        if (kind->count++ == 0) {
            *kind = (lacking_kind){name, cause, arena_print(memory, "%zu", i), 1};
        } else if (kind->count <= MAX_LAYERS_NAMED) {
            kind->layers = arena_print(memory, "%s, %zu", kind->layers, i);
        }
    }
    const char *text = NULL;
    for (const lacking_kind *kind = kinds; kind < kinds + MAX_KINDS_NAMED && kind->count; kind++) {
        text = arena_print(memory, "%s%s%.100s (layer%s %s%s%s)", text != NULL ? text : "",
                           text != NULL ? ", " : "", kind->name, kind->count > 1 ? "s" : "",
                           kind->layers, kind->count > MAX_LAYERS_NAMED ? " and more" : "",
                           kind->cause);
    }
    return kinds[MAX_KINDS_NAMED].count != 0 ? arena_print(memory, "%s, and others", text) : text;
}

// Those that qexact has, although they give floats.
static bool computes_on_codes(const qx_graph *graph, const qx_node *node)
{
    return node->op == QX_OP_DEQUANTIZE ||
           (node->op == QX_OP_FULLY_CONNECTED && node->lacking == NULL &&
            qx_node_is_hybrid(graph, node));
}

void require_quantized(const model_file *model)
{
    const qx_graph *graph = &model->graph;
    bool has_floats = false;
    bool hybrid = false;
    for (size_t i = 0; i < graph->node_count; i++) {
        const qx_graph_tensor *output = qx_graph_tensor_at(graph, graph->nodes[i].outputs, 0);
        if (output != NULL && qx_type_in(output->tensor.type, QX_ACTIVATION_TYPES)) {
            return;
        }
        has_floats = has_floats || (output != NULL && !computes_on_codes(graph, &graph->nodes[i]) &&
                                    qx_type_in(output->tensor.type, QX_FLOAT_TYPES));
        hybrid = hybrid || qx_node_is_hybrid(graph, &graph->nodes[i]);
    }
    for (size_t i = 0; has_floats && i < graph->tensor_count; i++) {
        if (is_about_compression(graph->tensors[i].lacking)) {
            fail("%s: is a float model whose tensor %zu %s, and qx computes integer ones with "
                 "plain weights",
                 model->path, i, graph->tensors[i].lacking);
        }
    }
    if (has_floats) {
        fail("%s: is a float model%s, and qx computes integer ones; convert it with full integer "
             "quantization (a representative data set)",
             model->path, hybrid ? " with quantized weights" : "");
    }
    if (graph->node_count == 0) {
        fail("%s: has no layers", model->path);
    }
}

void require_modest_tensors(const model_file *model)
{
    uint64_t total = 0;
    for (size_t i = 0; i < model->graph.tensor_count; i++) {
        const qx_graph_tensor *each = &model->graph.tensors[i];
        size_t bytes = 0;
        if (each->lacking != NULL || each->storage == QX_STORAGE_CONSTANT) {
            continue;
        }
        if (qx_byte_count(each->tensor.type, &each->tensor.shape, &bytes) != QX_OK ||
            bytes > MAX_TENSOR_BYTES - total) {
            fail("%s: tensor %zu takes the activations beyond the limit of %zu MiB", model->path, i,
                 (size_t)(MAX_TENSOR_BYTES >> 20));
        }
        total += bytes;
    }
}

static void require_order(const model_file *model, arena *memory)
{
    const qx_graph *graph = &model->graph;
    bool *written = arena_take(memory, graph->tensor_count, sizeof *written);
    for (size_t i = 0; i < graph->tensor_count; i++) {
        written[i] = graph->tensors[i].storage == QX_STORAGE_CONSTANT;
    }
    // The model's inputs come before the first layer, and its outputs after the last.
    for (size_t step = 0; step <= graph->node_count + 1; step++) {
        const qx_node ends = {.inputs = step == 0 ? (qx_indices){0} : graph->outputs,
                              .outputs = step == 0 ? graph->inputs : (qx_indices){0}};
        const qx_node *node =
            step == 0 || step > graph->node_count ? &ends : &graph->nodes[step - 1];
        for (size_t i = 0; i < node->inputs.count; i++) {
            const int32_t index = node->inputs.values[i];
            if (index < 0 ? node == &ends : !written[index]) {
                fail("%s: tensor %d %s", model->path, index,
                     index >= 0 && graph->tensors[index].variable
                         ? "is variable, and qx keeps no state between samples"
                         : "is read before anything writes it");
            }
        }
        for (size_t i = 0; i < node->outputs.count; i++) {
            const int32_t index = node->outputs.values[i];
            if (index < 0 || written[index] || graph->tensors[index].lacking != NULL) {
                fail("%s: tensor %d can't be written: it is missing, constant, written twice or of "
                     "a kind that qx lacks",
                     model->path, index);
            }
            written[index] = true;
        }
    }
}

void require_runnable(const model_file *model, arena *memory)
{
    require_quantized(model);
    require_modest_tensors(model);
    const char *lacking = lacking_operators(model, memory);
    if (lacking != NULL) {
        fail("%s: has operators that qx doesn't support: %s; qx inspect, lint and gen serve the "
             "other layers",
             model->path, lacking);
    }
    require_order(model, memory);
}
