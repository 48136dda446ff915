// Graphs built by hand: their view, their arena and their refusals.
#include "command.h"
#include "core/operations.h"

#include <qexact/qexact.h>

#define LENGTH 1024

static const float one = 1;
static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static _Alignas(QX_MEMORY_ALIGNMENT) uint8_t arena[1 << 20];
static qx_graph_tensor tensors[16];
static qx_node nodes[15];
static int32_t operands[15][2];
static qx_graph graph;
static qx_model model;
static qx_context context;

// Tensor 0 is the input. All are i8 [1, LENGTH] with a scale of 1.
static void start_graph(void)
{
    for (size_t i = 0; i < 16; i++) {
        tensors[i] = (qx_graph_tensor){.tensor = {.type = QX_I8,
                                                  .shape = {2, {1, LENGTH}},
                                                  .quantization = {.count = 1, .scales = &one}}};
    }
    graph = (qx_graph){.size = sizeof graph,
                       .tensor_count = 16,
                       .tensors = tensors,
                       .nodes = nodes,
                       .inputs = {1, numbers}};
    cr_assert_eq(qx_context_init(&context, NULL), QX_OK);
}

TestSuite(graphs, .init = start_graph);

// Node n writes tensor n + 1, which becomes the graph's output.
static void append(qx_op op, int32_t first, int32_t second)
{
    const size_t n = graph.node_count++;
    operands[n][0] = first;
    operands[n][1] = second;
    graph.outputs = (qx_indices){1, &numbers[n + 1]};
    nodes[n] = (qx_node){
        .op = op, .inputs = {second == QX_NO_INDEX ? 1 : 2, operands[n]}, .outputs = graph.outputs};
}

static qx_status prepare(void)
{
    model = (qx_model){.size = sizeof model, .graph = &graph};
    const qx_status status = qx_model_prepare(&context, &model);
    if (status != QX_ERROR_MEMORY) {
        return status;
    }
    cr_assert_leq(model.memory_needed, sizeof arena);
    model.memory = arena;
    model.memory_size = model.memory_needed;
    return qx_model_prepare(&context, &model);
}

static int8_t last_code(size_t tensor)
{
    return ((const int8_t *)tensors[tensor].tensor.data)[LENGTH - 1];
}

static int8_t answer_to(int8_t code)
{
    memset(tensors[0].tensor.data, code, LENGTH);
    cr_assert_eq(qx_model_invoke(&context, &model), QX_OK);
    return last_code((size_t)graph.outputs.values[0]);
}

static void expect_fault(qx_status status, int32_t node, int32_t tensor, const char *cause)
{
    cr_assert_eq(prepare(), status);
    cr_expect(model.fault.node == node && model.fault.tensor == tensor);
    expect_contains(model.fault.reason.cause, cause);
}

Test(graphs, the_view_gives_null_for_what_is_not_there)
{
    const qx_indices list = {3, (int32_t[]){2, QX_NO_INDEX, 3}};
    tensors[3].variable = true;
    cr_expect_eq(qx_graph_tensor_at(&graph, list, 0), &tensors[2]);
    cr_expect_null(qx_graph_tensor_at(&graph, list, 1));
    cr_expect_null(qx_graph_tensor_at(&graph, list, 3));
    cr_expect_null(qx_graph_variable_at(&graph, list, 0));
    cr_expect_eq(qx_graph_variable_at(&graph, list, 2), &tensors[3]);

    append(QX_OP_FULLY_CONNECTED, 0, 5);
    cr_expect_not(qx_node_is_hybrid(&graph, &nodes[0]));
    tensors[0].tensor.type = QX_F32;
    cr_expect(qx_node_is_hybrid(&graph, &nodes[0]));
}

Test(graphs, a_chain_alternates_between_two_buffers)
{
    for (int32_t n = 0; n < 6; n++) {
        append(QX_OP_ADD, n, n);
    }
    cr_assert_eq(prepare(), QX_OK);
    cr_expect_eq(answer_to(1), 64);
    cr_expect(tensors[6].tensor.data == tensors[0].tensor.data &&
              tensors[5].tensor.data == tensors[1].tensor.data);
}

Test(graphs, random_graphs_keep_every_tensor_until_its_last_reader)
{
    uint32_t state = 1;
    for (int trial = 0; trial < 300; trial++) {
        start_graph();
        int want[16] = {3};
        for (uint32_t n = 0; n < 15; n++) {
            state = state * 1664525 + 1013904223;
            const int32_t a = (int32_t)((state >> 8) % (n + 1));
            const int32_t b = (int32_t)((state >> 20) % (n + 1));
            const bool moves = state >> 30 == 0;
            append(moves ? QX_OP_RESHAPE : QX_OP_ADD, a, moves ? QX_NO_INDEX : b);
            const int sum = moves ? want[a] : want[a] + want[b];
            want[n + 1] = sum > 127 ? 127 : sum;
        }
        graph.outputs = (qx_indices){3, &numbers[13]};
        cr_assert_eq(prepare(), QX_OK);
        cr_assert_eq(answer_to(3), want[13]);
        cr_assert(last_code(14) == want[14] && last_code(15) == want[15]);
    }
}

Test(graphs, a_reshape_shares_memory_only_inside_the_arena)
{
    static int8_t mine[LENGTH];
    append(QX_OP_RESHAPE, 0, QX_NO_INDEX);
    cr_assert_eq(prepare(), QX_OK);
    cr_expect_eq(tensors[1].tensor.data, tensors[0].tensor.data);

    qx_make_dynamic(&tensors[1]);
    cr_expect_null(tensors[1].tensor.data);
    cr_assert_eq(prepare(), QX_OK);
    cr_expect_eq(qx_model_invoke(&context, &model), QX_ERROR_ARGUMENT);
    cr_expect_eq(model.fault.tensor, 1);
    tensors[1].tensor.data = mine;
    qx_make_dynamic(&tensors[1]);
    cr_expect(answer_to(9) == 9 && mine[0] == 9);
}

Test(graphs, a_variable_starts_at_its_zero_point_and_lasts)
{
    static const int32_t zero_point = -7;
    append(QX_OP_ADD, 0, 2);
    append(QX_OP_REQUANTIZE, 1, QX_NO_INDEX);
    tensors[2].variable = true;
    tensors[2].tensor.quantization.zero_points = &zero_point;
    cr_assert_eq(prepare(), QX_OK);
    cr_expect_eq(answer_to(5), 5 - 7);
    cr_expect_eq(answer_to(4), 9 - 7);
}

static void note_node(void *user, const qx_graph *seen, size_t node)
{
    ((int8_t *)user)[node] = *(const int8_t *)seen->tensors[node + 1].tensor.data;
}

Test(graphs, each_node_rounds_in_its_own_profile_and_is_observed)
{
    static float halves[LENGTH] = {2.5F};
    qx_make_dynamic(&tensors[0]);
    tensors[0].tensor = (qx_tensor){.type = QX_F32, .shape = {2, {1, LENGTH}}, .data = halves};
    append(QX_OP_QUANTIZE, 0, QX_NO_INDEX);
    append(QX_OP_QUANTIZE, 0, QX_NO_INDEX);
    nodes[1].profile = QX_PROFILE_ONNX;
    cr_assert_eq(prepare(), QX_OK);
    int8_t seen[2] = {0};
    model.observer = note_node;
    model.user = seen;
    cr_assert_eq(qx_model_invoke(&context, &model), QX_OK);
    cr_expect(seen[0] == 3 && seen[1] == 2);
}

Test(graphs, a_long_concatenation_runs)
{
    static const int32_t zeros[257];
    qx_attrs attrs = QX_ATTRS_INIT;
    attrs.has_axis = true;
    append(QX_OP_CONCATENATION, 0, 0);
    nodes[0].attrs = &attrs;
    nodes[0].inputs = (qx_indices){256, zeros};
    tensors[1].tensor.shape.dims[0] = 256;
    cr_assert_eq(prepare(), QX_OK);
    cr_expect_eq(answer_to(7), 7);
    cr_expect_eq(((int8_t *)tensors[1].tensor.data)[256 * LENGTH - 1], 7);
    nodes[0].inputs.count++;
    expect_fault(QX_ERROR_ARGUMENT, 0, QX_NO_INDEX, "more than 256");
}

Test(graphs, scratch_shows_as_a_temporary)
{
    static int8_t weights[8 * LENGTH];
    append(QX_OP_FULLY_CONNECTED, 0, 5);
    tensors[0].tensor.type = tensors[1].tensor.type = QX_F32;
    tensors[1].tensor.shape.dims[1] = tensors[5].tensor.shape.dims[0] = 8;
    expect_fault(QX_ERROR_ARGUMENT, 0, 5, "nothing writes it");
    tensors[5].storage = QX_STORAGE_CONSTANT;
    expect_fault(QX_ERROR_ARGUMENT, 0, 5, "data is missing");
    tensors[5].tensor.data = weights;
    cr_assert_eq(prepare(), QX_OK);
    cr_expect_eq(qx_graph_tensor_at(&graph, nodes[0].temporaries, 0), &graph.scratch);
    cr_expect_geq(graph.scratch.tensor.shape.dims[0], LENGTH);
}

Test(graphs, a_refusal_names_the_node_and_the_tensor)
{
    static const float zero = 0;
    append(QX_OP_ADD, 0, 2);
    expect_fault(QX_ERROR_ARGUMENT, 0, 2, "nothing writes it");
    append(QX_OP_RESHAPE, 0, QX_NO_INDEX);
    expect_fault(QX_ERROR_ARGUMENT, 0, 2, "out of order");
    operands[0][1] = 1;
    expect_fault(QX_ERROR_ARGUMENT, 0, 1, "is also the output");
    operands[0][1] = 16;
    expect_fault(QX_ERROR_ARGUMENT, 0, QX_NO_INDEX, "out of range");
    operands[0][1] = 0;
    nodes[1].outputs = nodes[0].outputs;
    expect_fault(QX_ERROR_ARGUMENT, 1, 1, "an earlier node's output");
    tensors[1].tensor.quantization.scales = &zero;
    expect_fault(QX_ERROR_SCALE, 0, 1, "scale");
}

Test(graphs, a_state_is_no_other_input_of_its_node)
{
    static const int8_t weights[LENGTH];
    int32_t inputs[] = {0, 2, 2, QX_NO_INDEX, 3};
    append(QX_OP_SVDF, 0, 0);
    nodes[0].inputs = (qx_indices){5, inputs};
    tensors[1].tensor.shape.dims[1] = 1;
    tensors[2].storage = QX_STORAGE_CONSTANT;
    tensors[2].tensor.data = (void *)weights;
    tensors[3].variable = true;
    cr_expect_eq(prepare(), QX_OK);
    inputs[0] = 3;
    expect_fault(QX_ERROR_ARGUMENT, 0, 3, "is also the output");
}

Test(graphs, a_call_fits_its_promised_room_and_loses_no_input)
{
    static const qx_attrs own = QX_ATTRS_INIT;
    static const int32_t inputs[8] = {2, 2, 2, 2, 2, 2, 2, 2};
    tensors[2] = (qx_graph_tensor){.tensor = {.type = QX_I32, .data = (void *)numbers},
                                   .storage = QX_STORAGE_CONSTANT};
    append(QX_OP_ADD, 0, 0);
    nodes[0].attrs = &own;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        for (size_t count = 0; count <= 8; count++) {
            qx_call call;
            qx_attrs attrs;
            qx_tensor room[17];
            nodes[0].op = op;
            nodes[0].inputs = (qx_indices){count, inputs};
            cr_assert_eq(qx_node_call(&graph, 0, &call, &attrs, room, 1 + 2 * count, NULL), QX_OK,
                         "%s with %zu inputs", qx_op_name(op), count);
            cr_expect(call.input_count == count || call.input_count <= qx_input_counts(op).most,
                      "%s with %zu inputs", qx_op_name(op), count);
            // An input that became an attribute is in `attrs` alone.
            cr_expect(call.input_count == count || call.attrs == &attrs, "%s", qx_op_name(op));
        }
    }
}

Test(graphs, only_the_model_last_prepared_on_a_graph_runs)
{
    append(QX_OP_ADD, 0, 0);
    cr_assert_eq(prepare(), QX_OK);
    qx_model other = model;
    other.memory = arena + sizeof arena / 2;
    cr_expect_eq(qx_model_invoke(&context, &other), QX_ERROR_ARGUMENT);
    other.memory_size--;
    cr_expect_eq(qx_model_prepare(&context, &other), QX_ERROR_MEMORY);
    other.memory_size++;
    cr_assert_eq(qx_model_prepare(&context, &other), QX_OK);
    cr_expect_eq(qx_model_invoke(&context, &other), QX_OK);
    cr_expect_eq(qx_model_invoke(&context, &model), QX_ERROR_ARGUMENT);
}
