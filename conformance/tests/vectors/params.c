// What params tell a port, cases that are stated by them alone, and the runtime's limits.
#include "command.h"
#include "core/layers.h"
#include "core/operations.h"
#include "core/stated.h"
#include "ref/ref.h"
#include "vectors/generate.h"
#include "vectors/jsonl.h"

TestSuite(params, .init = enter_scratch, .fini = leave_scratch);

static bool check_presence(void *user, const vector_case *next)
{
    const qx_call *call = &next->call;
    const bool hybrid = qx_op_is_weighted(call->op) && call->inputs->type == QX_F32;
    const bool wanted = qx_op_is_layer(call->op) && !hybrid && next->error == QX_OK;
    if ((call->params != NULL) != wanted) {
        cr_assert_fail("%s", next->id);
    }
    *(size_t *)user += next->error == QX_ERROR_INDEX;
    return true;
}

Test(params, a_layer_has_them_exactly_if_it_is_valid)
{
    size_t bad_indices = 0;
    cr_assert(gen_cases(&(gen_request){.suite = GEN_SMOKE}, check_presence, &bad_indices));
    cr_expect_gt(bad_indices, 0);
    expect_contains(expect_success("qx gen --suite smoke --op reshape"), "\"params\":{}");
}

Test(params, runtime_limits_are_project_rules)
{
    const char *const families[][2] = {
        {"conv2d", "\"conv2d/empty/"}, {"max_pool2d", "\"max_pool2d/empty/"},
        {"split", "\"split/empty/"},   {"rescale", "\"rescale/negative/"},
        {"svdf", "},null,{"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(families); i++) {
        char command[256];
        (void)snprintf(command, sizeof command,
                       "qx gen --op %s --profile tflm | grep '%s' >cases && "
                       "! grep -v '\"source\":\"project rule' cases",
                       families[i][0], families[i][1]);
        expect_success(command);
    }
    expect_success(
        "qx gen --op conv2d --profile onnx | grep /empty/ >cases && ! grep 'project rule' cases");
}

static const qx_tensor *without_scales(const qx_tensor *tensors, size_t count, arena *memory)
{
    qx_tensor *bare = arena_copy(memory, tensors, count, sizeof *bare);
    for (size_t i = 0; i < count; i++) {
        bare[i].quantization = (qx_quantization){0};
    }
    return bare;
}

// Writes the case without scales and with its old answer, and then with other bounds.
static bool write_stated(void *user, const vector_case *next)
{
    arena memory = {0};
    vector_case stated = *next;
    qx_call *call = &stated.call;
    qx_attrs attrs = *call->attrs;
    attrs.activation = QX_ACTIVATION_NONE;
    call->attrs = &attrs;
    call->inputs = without_scales(call->inputs, call->input_count, &memory);
    call->outputs = without_scales(call->outputs, call->output_count, &memory);
    if (qx_is_stated_by_params(call)) {
        jsonl_write_case(user, &stated);
        qx_params params = *call->params;
        const int64_t third = ((int64_t)params.activation_max - params.activation_min) / 3;
        if (call->outputs->type != QX_I32) {
            params.activation_min += (int32_t)third;
            params.activation_max -= (int32_t)(third / 2);
        }
        call->params = &params;
        vector_case narrower = case_of_call(call, &memory);
        narrower.id = arena_print(&memory, "%s/bounds", next->id);
        cr_assert_eq(narrower.error, QX_OK, "%s", next->id);
        jsonl_write_case(user, &narrower);
    }
    arena_clear(&memory);
    return true;
}

Test(params, alone_they_give_the_answers_of_the_scales_on_every_back_end)
{
    FILE *stream = fopen("stated.jsonl", "w");
    if (stream == NULL) {
        cr_assert_fail("no file");
        return;
    }
    cr_assert(gen_cases(&(gen_request){.suite = GEN_SMOKE}, write_stated, stream));
    cr_assert_eq(fclose(stream), 0);
    expect_success("test $(wc -l <stated.jsonl) -gt 200 && ! grep -q '\"scale\":' stated.jsonl");
    expect_success("qx verify stated.jsonl --require --port ref --port scalar --port lib");
}

#define DENSE_TO(type, params)                                                                     \
    "{\"format\":1,\"id\":\"a\",\"op\":\"fully_connected\",\"params\":{" params "},\"inputs\":["   \
    "{\"type\":\"i8\",\"shape\":[1,2],\"data\":[3,5]},"                                            \
    "{\"type\":\"i8\",\"shape\":[3,2],\"data\":[10,20,-7,1,1,1]}],"                                \
    "\"outputs\":[{\"type\":\"" type "\",\"shape\":[1,3]}]}"
#define DENSE(params) DENSE_TO("i8", params)
#define HALF "\"multipliers\":[1073741824],\"shifts\":0"

Test(params, alone_they_take_any_bounds)
{
    write_text("a", DENSE(HALF ",\"input_offset\":1,\"output_offset\":2,"
                               "\"activation_min\":-5,\"activation_max\":33"));
    expect_contains(expect_success("qx eval a"), "\"data\":[33,-5,7]");
}

Test(params, alone_and_out_of_range_they_stop_the_reading)
{
    const char *const faults[][2] = {
        {DENSE("\"shifts\":0"), "params.multipliers: is needed"},
        {DENSE("\"multipliers\":[1,2],\"shifts\":0"), "one for each output channel"},
        {DENSE("\"multipliers\":0.5,\"shifts\":0"), "must be an integer"},
        {DENSE("\"multipliers\":-1,\"shifts\":0"), "out of range"},
        {DENSE("\"multipliers\":1,\"shifts\":-32"), "out of range"},
        {DENSE(HALF ",\"input_offset\":129"), "offset"},
        {DENSE(HALF ",\"activation_min\":1,\"activation_max\":0"), "reversed"},
        {DENSE_TO("i32", "\"activation_max\":9"), "params.activation_max: would have no effect"},
        {DENSE_TO("i32", "\"output_offset\":3"), "params.output_offset: would have no effect"},
        {DENSE_TO("i32", HALF), "params.multipliers: would have no effect"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(faults); i++) {
        write_text("a", faults[i][0]);
        expect_refusal("qx eval a", faults[i][1]);
    }
}
