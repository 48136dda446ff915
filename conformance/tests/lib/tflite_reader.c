// The .tflite reader, on the project's models and on copies with one field changed.
#include "command.h"

#include <qexact/qexact.h>
#include <stdio.h>

TestSuite(reader, .init = enter_scratch, .fini = leave_scratch);

// Layers of the sample.
enum {
    PAD = 0,
    STEM = 1,
    DEPTHWISE = 2,
    MEAN = 8,
    RESHAPE = 12,
    CLASSES = 13,
    LAYERS = 15
};

static _Alignas(16) uint8_t storage[1 << 16];
static _Alignas(QX_MEMORY_ALIGNMENT) uint8_t memory[1 << 16];
static uint8_t *file;
static size_t file_size;
static qx_graph graph;
static qx_fault fault;

static void load(const char *name, size_t shift)
{
    char path[1024];
    (void)snprintf(path, sizeof path, SOURCE_DIR "/conformance/models/%s.tflite", name);
    const char *bytes = read_file(path, &file_size);
    file = memcpy(storage + shift, bytes, file_size);
}

static qx_status reread(void)
{
    graph = (qx_graph){.size = sizeof graph};
    return qx_tflite_read(&graph, file, file_size, memory, sizeof memory, &fault);
}

static void open_model(const char *name, size_t shift)
{
    load(name, shift);
    cr_assert_eq(reread(), QX_OK, "%s %s", fault.reason.subject, fault.reason.cause);
}

static void expect_refused(const char *cause, int32_t node, int32_t tensor)
{
    cr_assert_eq(reread(), QX_ERROR_ARGUMENT);
    expect_contains(fault.reason.cause, cause);
    cr_expect(fault.node == node && fault.tensor == tensor, "%d %d", fault.node, fault.tensor);
    cr_expect_null(graph.tensors);
}

static uint32_t word(size_t at)
{
    uint32_t value = 0;
    memcpy(&value, file + at, 4);
    return value;
}

static void set_word(size_t at, uint32_t value)
{
    memcpy(file + at, &value, 4);
}

static size_t field(size_t table, size_t id)
{
    const size_t distance = word(table - (int32_t)word(table) + 4 + 2 * id) & 0xffff;
    cr_assert_neq(distance, 0);
    return table + distance;
}

static size_t child(size_t table, size_t id)
{
    return field(table, id) + word(field(table, id));
}

static size_t item(size_t vector, size_t index)
{
    return vector + 4 + 4 * index + word(vector + 4 + 4 * index);
}

static size_t subgraph(void)
{
    return item(child(word(0), 2), 0);
}

static size_t tensor_table(int32_t index)
{
    return item(child(subgraph(), 0), (size_t)index);
}

static size_t operator_table(size_t index)
{
    return item(child(subgraph(), 3), index);
}

static int32_t input_index(size_t node, size_t position)
{
    return graph.nodes[node].inputs.values[position];
}

static const qx_call *call_of(size_t node)
{
    static qx_call call;
    static qx_attrs attrs;
    static qx_tensor tensors[4];
    return qx_node_call(&graph, node, &call, &attrs, tensors, 4, &fault) == QX_OK ? &call : NULL;
}

static bool lies_in_file(const void *data)
{
    return (uintptr_t)data - (uintptr_t)file < file_size;
}

Test(reader, options_and_constant_lists_become_attributes)
{
    open_model("sample", 0);
    cr_assert_eq(graph.node_count, LAYERS);
    const qx_call *call = call_of(PAD);
    cr_expect(call->op == QX_OP_PAD && call->input_count == 1 && call->attrs->paddings.count == 8);
    cr_expect_arr_eq(call->attrs->paddings.values, ((int32_t[]){0, 0, 1, 0, 1, 0, 0, 0}), 32);
    call = call_of(STEM);
    cr_expect(call->attrs->stride[0] == 2 && call->attrs->padding == QX_PADDING_VALID);
    cr_expect_eq(call->attrs->activation, QX_ACTIVATION_RELU);
    cr_expect_eq(call_of(DEPTHWISE)->inputs[1].quantization.axis, 3);
    call = call_of(MEAN);
    cr_expect(call->attrs->axes.count == 2 && call->attrs->axes.values[1] == 2);
    cr_expect_eq(call_of(RESHAPE)->input_count, 1);
}

Test(reader, nodes_follow_todays_tflite_micro)
{
    open_model("sample", 0);
    for (size_t n = 0; n < LAYERS; n++) {
        const qx_op op = graph.nodes[n].op;
        const bool changed = op == QX_OP_CONV2D || op == QX_OP_DEPTHWISE_CONV2D ||
                             op == QX_OP_FULLY_CONNECTED || op == QX_OP_SUB;
        cr_expect_eq(graph.nodes[n].profile, changed ? QX_PROFILE_TFLM_F64 : QX_PROFILE_TFLM);
    }
}

Test(reader, a_damaged_model_with_metadata_is_read_only_if_measuring_accepts_it)
{
    static const char *const names[] = {"fields/fc-lookup-table", "fields/chain-plan",
                                        "fields/reshape-new-shape"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        load(names[i], 0);
        for (size_t bit = 0; bit < 8 * file_size; bit++) {
            file[bit / 8] ^= (uint8_t)(1 << bit % 8);
            memset(memory, 0, 4096);
            const bool read = reread() == QX_OK;
            // A refusal in the filling walk would leave the last node without attributes.
            cr_assert(!read || graph.node_count == 0 || graph.nodes[graph.node_count - 1].attrs);
            file[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
    }
}

Test(reader, width_comes_before_height)
{
    load("sample", 0);
    set_word(field(child(operator_table(STEM), 4), 1), 5);
    cr_assert_eq(reread(), QX_OK);
    cr_expect(graph.nodes[STEM].attrs->stride[0] == 2 && graph.nodes[STEM].attrs->stride[1] == 5);
}

Test(reader, data_is_copied_only_where_it_is_misaligned)
{
    open_model("sample", 0);
    int32_t bias[8];
    cr_expect(lies_in_file(call_of(STEM)->inputs[2].data));
    memcpy(bias, call_of(STEM)->inputs[2].data, sizeof bias);
    for (size_t shift = 0; shift < 8; shift++) {
        open_model(shift % 2 == 0 ? "sample" : "trailing-buffers", shift);
        const qx_tensor *inputs = call_of(STEM)->inputs;
        cr_expect(lies_in_file(inputs[1].data));
        cr_expect_eq(lies_in_file(inputs[1].quantization.scales), shift % 4 == 0);
        cr_expect_eq((uintptr_t)inputs[2].data % 4, 0);
        cr_expect_arr_eq(inputs[2].data, bias, sizeof bias);
    }
}

Test(reader, needs_exactly_the_memory_that_it_asks_for)
{
    load("sample", 1);
    size_t needed = 0;
    cr_assert_eq(qx_tflite_memory_needed(file, file_size, &needed, NULL), QX_OK);
    graph.size = sizeof graph;
    cr_expect_eq(qx_tflite_read(&graph, file, file_size, memory, needed - 1, NULL),
                 QX_ERROR_MEMORY);
    cr_expect_eq(qx_tflite_read(&graph, file, file_size, memory + 1, needed, NULL),
                 QX_ERROR_MEMORY);
    memory[needed] = 0xa5;
    cr_expect_eq(qx_tflite_read(&graph, file, file_size, memory, needed, NULL), QX_OK);
    cr_expect_eq(memory[needed], 0xa5);
}

Test(reader, every_truncation_is_called_one)
{
    load("trailing-buffers", 0);
    while (file_size-- != 0) {
        cr_assert_eq(reread(), QX_ERROR_ARGUMENT);
        cr_assert_not_null(strstr(fault.reason.cause, "truncated"));
    }
}

Test(reader, another_format_is_not_a_tflite_model)
{
    load("sample", 0);
    file[7] = '2';
    expect_refused("isn't a .tflite", QX_NO_INDEX, QX_NO_INDEX);
}

Test(reader, a_bad_index_or_length_names_its_place)
{
    open_model("sample", 0);
    const int32_t filter = input_index(STEM, 1);
    const size_t at = child(operator_table(STEM), 1) + 4;
    set_word(at, (uint32_t)graph.tensor_count);
    expect_refused("tensor index", STEM, QX_NO_INDEX);
    cr_expect_eq(fault.position, at);

    load("sample", 0);
    set_word(field(operator_table(STEM), 0), 1000);
    expect_refused("operator-code index", STEM, QX_NO_INDEX);

    load("sample", 0);
    set_word(field(tensor_table(filter), 2), 1000);
    expect_refused("buffer index", QX_NO_INDEX, filter);

    load("sample", 0);
    set_word(child(tensor_table(filter), 0) + 4, 9);
    expect_refused("buffer that is too short", QX_NO_INDEX, filter);
}

Test(reader, a_list_that_every_tensor_shares_is_refused_beyond_the_limit)
{
    open_model("sample", 0);
    const size_t list = (file_size + 7) / 8 * 8 + 4;
    file_size = list + 4 + 40000;
    set_word(list, 10000);
    for (size_t n = 0; n < LAYERS; n++) {
        const size_t scales = field(child(tensor_table(graph.nodes[n].outputs.values[0]), 4), 2);
        set_word(scales, (uint32_t)(list - scales));
    }
    cr_expect_eq(reread(), QX_ERROR_OVERFLOW);
}

Test(reader, either_field_may_hold_an_operators_code)
{
    for (size_t id = 0; id <= 3; id += 3) {
        load("sample", 0);
        file[field(item(child(word(0), 1), word(field(operator_table(STEM), 0))), id)] = 0;
        cr_assert_eq(reread(), QX_OK);
        cr_expect_eq(graph.nodes[STEM].op, QX_OP_CONV2D);
    }
}

Test(reader, one_zero_point_serves_many_scales)
{
    open_model("sample", 0);
    const size_t zero_points = child(child(tensor_table(input_index(STEM, 1)), 4), 3);
    set_word(zero_points, 1);
    set_word(zero_points + 4, 7);
    cr_assert_eq(reread(), QX_OK);
    cr_expect_eq(call_of(STEM)->inputs[1].quantization.zero_points[7], 7);
    set_word(zero_points, 2);
    cr_assert_eq(reread(), QX_OK);
    cr_expect_null(call_of(STEM));
    cr_expect_eq(fault.tensor, input_index(STEM, 1));
}

Test(reader, a_bias_may_be_missing_or_lack_its_scale)
{
    open_model("sample", 0);
    set_word(child(operator_table(STEM), 1), 2);
    set_word(child(operator_table(DEPTHWISE), 1) + 12, (uint32_t)-1);
    set_word(child(child(tensor_table(input_index(CLASSES, 2)), 4), 2), 0);
    cr_assert_eq(reread(), QX_OK);
    cr_expect_eq(call_of(STEM)->input_count, 2);
    cr_expect_eq(call_of(DEPTHWISE)->inputs[2].type, QX_ABSENT);
    qx_context context;
    cr_assert_eq(qx_context_init(&context, NULL), QX_OK);
    qx_model model = {.size = sizeof model, .graph = &graph};
    cr_expect_eq(qx_model_prepare(&context, &model), QX_ERROR_MEMORY);
}

Test(reader, a_batch_of_minus_one_is_one)
{
    open_model("free-batch", 0);
    set_word(child(tensor_table(graph.inputs.values[0]), 0) + 4, (uint32_t)-1);
    cr_assert_eq(reread(), QX_OK);
    cr_expect(qx_same_shape(&call_of(PAD)->inputs[0].shape, &(qx_shape){4, {1, 16, 16, 3}}));
}

static const char *name_of_builtin(int32_t code)
{
    return qx_node_name(&(qx_node){.op = QX_OP_RESERVED, .builtin_code = code});
}

Test(reader, a_builtin_code_outside_the_list_is_unknown)
{
    cr_expect_str_eq(name_of_builtin(-1), "unknown");
    cr_expect_str_eq(name_of_builtin(0), "ADD");
    cr_expect_str_eq(name_of_builtin(209), "STABLEHLO_CASE");
    cr_expect_str_eq(name_of_builtin(210), "unknown");
    cr_expect_str_eq(name_of_builtin(INT32_MAX), "unknown");
}

Test(reader, what_qexact_lacks_is_named_and_the_rest_still_makes_calls)
{
    const char *const lacking[LAYERS] = {[5] = "L2_POOL_2D", [10] = "MATRIX_DIAG", "ChannelGate"};
    open_model("unknown-operators", 0);
    for (size_t n = 0; n < LAYERS; n++) {
        cr_expect_eq(call_of(n) == NULL, lacking[n] != NULL);
        cr_expect(lacking[n] == NULL || strcmp(qx_node_name(&graph.nodes[n]), lacking[n]) == 0);
    }
    enum {
        TYPE_STRING = 5,
        FUSED_TANH = 4
    };
    file[field(tensor_table(input_index(CLASSES, 1)), 1)] = TYPE_STRING;
    file[field(child(operator_table(STEM), 4), 3)] = FUSED_TANH;
    cr_assert_eq(reread(), QX_OK);
    cr_expect(call_of(CLASSES) == NULL && fault.tensor == input_index(CLASSES, 1));
    cr_expect_null(call_of(STEM));
    expect_contains(fault.reason.cause, "fused activation");
}

Test(reader, a_sparse_tensor_is_named_and_not_read_as_dense)
{
    open_model("sample", 0);
    const int32_t filter = input_index(STEM, 1);
    const size_t table = tensor_table(filter);
    // A longer list of fields, in which the sparsity is the same table as the quantization.
    uint16_t fields[2 + 7] = {0};
    memcpy(fields, file + table - (int32_t)word(table), (2 + 5) * sizeof *fields);
    fields[0] = sizeof fields;
    fields[2 + 6] = fields[2 + 4];
    memcpy(file + file_size, fields, sizeof fields);
    set_word(table, (uint32_t)(table - file_size));
    file_size += sizeof fields;
    set_word(child(table, 0) + 4, 99); // the buffer holds fewer values than the shape
    cr_assert_eq(reread(), QX_OK);
    cr_expect_null(graph.tensors[filter].tensor.data);
    cr_expect(call_of(STEM) == NULL && fault.tensor == filter);
    expect_contains(fault.reason.cause, "sparse");
    cr_expect_not_null(call_of(DEPTHWISE));
}

Test(reader, the_spare_half_of_an_i4_byte_is_cleared_in_a_copy)
{
    enum {
        BYTES = 8 * 3 * 3 * 3 / 2
    };
    open_model("i4-weights", 0);
    const int32_t filter = input_index(STEM, 1);
    uint8_t *stored = graph.tensors[filter].tensor.data;
    stored[BYTES - 1] = 0xa5;
    cr_assert_eq(reread(), QX_OK);
    cr_expect_eq(graph.tensors[filter].tensor.data, stored); // an even count has no spare half
    for (size_t d = 0; d < 4; d++) {
        set_word(child(tensor_table(filter), 0) + 4 + 4 * d, d == 0 ? 2 * BYTES - 1 : 1);
    }
    cr_assert_eq(reread(), QX_OK);
    const uint8_t *copy = graph.tensors[filter].tensor.data;
    cr_expect_arr_eq(copy, stored, BYTES - 1);
    cr_expect(copy[BYTES - 1] == 0x05 && stored[BYTES - 1] == 0xa5);
    stored[BYTES - 1] = 0x05;
    cr_assert_eq(reread(), QX_OK);
    cr_expect_eq(graph.tensors[filter].tensor.data, stored);
}

Test(reader, an_empty_tensor_has_no_data_however_long_its_buffer)
{
    open_model("i4-weights", 0);
    const int32_t filter = input_index(STEM, 1);
    set_word(child(tensor_table(filter), 0) + 4, 0);
    cr_assert_eq(reread(), QX_OK);
    cr_expect_null(graph.tensors[filter].tensor.data);
}

Test(reader, a_grouped_convolution_is_a_call_like_any_other)
{
    open_model("sample", 0);
    const size_t channels = child(tensor_table(input_index(STEM, 0)), 0) + 4 + 12;
    set_word(channels, 6); // the filter has 3
    cr_assert_eq(reread(), QX_OK);
    cr_assert_not_null(call_of(STEM));
    cr_expect_eq(call_of(STEM)->inputs[0].shape.dims[3], 6);
    set_word(channels, 7);
    cr_assert_eq(reread(), QX_OK);
    cr_expect_null(graph.nodes[STEM].lacking);
}

Test(reader, a_perm_may_count_from_the_back)
{
    open_model("sample", 0);
    graph.nodes[MEAN].op = QX_OP_TRANSPOSE;
    memcpy(graph.tensors[input_index(MEAN, 1)].tensor.data, (int32_t[]){-1, -2}, 8);
    cr_expect_arr_eq(call_of(MEAN)->attrs->perm.values, ((int32_t[]){1, 0}), 8);
}

Test(reader, models_with_bad_numbers_open)
{
    open_model("faulty", 0);
    open_model("float", 0);
    cr_expect_eq(call_of(0)->inputs[0].type, QX_F32);
    open_model("i4-weights", 0);
    cr_expect_eq(call_of(STEM)->inputs[1].type, QX_I4);
}

static qx_status prepare_in(qx_model *model)
{
    static _Alignas(QX_MEMORY_ALIGNMENT) uint8_t arena_memory[1 << 18];
    qx_context context;
    cr_assert_eq(qx_context_init(&context, "scalar"), QX_OK);
    *model = (qx_model){.size = sizeof *model,
                        .graph = &graph,
                        .memory = arena_memory,
                        .memory_size = sizeof arena_memory};
    return qx_model_prepare(&context, model);
}

Test(reader, a_resource_variable_starts_with_its_constants_again_after_a_reset)
{
    static const int8_t first[] = {-35, -25, -15, -5, 5, 15, 25, 35};
    open_model("resources", 3);
    cr_expect_str_eq(qx_node_name(&graph.nodes[3]), "read_variable");
    const qx_graph_tensor *history = qx_graph_variable_at(&graph, graph.nodes[3].inputs, 0);
    const qx_graph_tensor *last = qx_graph_variable_at(&graph, graph.nodes[4].inputs, 0);
    cr_assert(history != NULL && last != NULL && history != last);
    qx_model model = {.size = sizeof model, .graph = &graph};
    cr_expect_eq(qx_model_reset(&model), QX_ERROR_ARGUMENT);
    cr_assert_eq(prepare_in(&model), QX_OK);
    cr_expect_arr_eq(history->tensor.data, first, sizeof first);
    memset(history->tensor.data, 1, sizeof first);
    memset(last->tensor.data, 1, 4);
    cr_assert_eq(qx_model_reset(&model), QX_OK);
    cr_expect_arr_eq(history->tensor.data, first, sizeof first);
    cr_expect_arr_eq(last->tensor.data, ((int8_t[]){-7, -7, -7, -7}), 4);
}

Test(reader, paddings_that_follow_from_a_constant_are_unknown_once_it_is_dynamic)
{
    enum {
        EDGES = 4,
        PADDED = 6
    };
    qx_model model;
    open_model("free-shapes", 1);
    const qx_shape *padded =
        &qx_graph_tensor_at(&graph, graph.nodes[PADDED].outputs, 0)->tensor.shape;
    cr_expect(qx_same_shape(padded, &(qx_shape){4, {1, 14, 7, 4}}));
    cr_assert_eq(prepare_in(&model), QX_OK);
    qx_make_dynamic(qx_graph_tensor_at(&graph, graph.nodes[EDGES].inputs, 0));
    cr_expect_eq(prepare_in(&model), QX_UNSUPPORTED);
    cr_expect_eq(model.fault.node, PADDED);
    expect_contains(model.fault.reason.cause, "must be constant");
}
