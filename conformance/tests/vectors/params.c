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
    const bool plain = next->error == QX_OK && qx_is_plain_arithmetic(call) &&
                       qx_operation_of(call->op)->params != NULL;
    const bool wanted = qx_op_is_layer(call->op) && !hybrid && !plain && next->error == QX_OK;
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
        {"svdf", "},null,{"},          {"conv2d", "/explicit-padding/"},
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
        if (call->outputs->type != QX_I32 && qx_op_has_param(call->op, QX_PARAM_ACTIVATION_MIN)) {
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

#define ROW_OF_3(op, attrs, params, filter, width)                                                 \
    "{\"format\":1,\"id\":\"a\",\"op\":\"" op "\",\"attrs\":{" attrs "},\"params\":{" params "},"  \
    "\"inputs\":[{\"type\":\"i8\",\"shape\":[1,1,3,1],\"data\":[2,8,-6]}" filter "],"              \
    "\"outputs\":[{\"type\":\"i8\",\"shape\":[1,1," width ",1]}]}"
#define ACROSS(ends) "\"padding\":\"explicit\",\"paddings\":[[0,0],[" ends "]]"
#define POOL(attrs, width) ROW_OF_3("average_pool2d", "\"window\":[1,2]," attrs, "", "", width)
#define ONE_TAP                                                                                    \
    ",{\"type\":\"i8\",\"shape\":[1,1,1,1],\"data\":[2]},{\"type\":\"i32\",\"shape\":[1],"         \
    "\"data\":[10]}"

Test(params, explicit_padding_and_a_pad_s_value_give_these_answers)
{
    const char *const answers[][2] = {
        {POOL(ACROSS("1,1"), "4"), "[2,5,1,-6]"},
        // As many outputs as inputs, through one tap, and still not pointwise.
        {ROW_OF_3("conv2d", ACROSS("1,1") ",\"stride\":[1,2]", HALF, ONE_TAP, "3"), "[5,13,5]"},
        {ROW_OF_3("pad", "\"paddings\":[[0,0],[0,0],[1,0],[0,0]]", "\"output_offset\":-7", "", "4"),
         "[-7,2,8,-6]"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(answers); i++) {
        write_text("a", answers[i][0]);
        expect_contains(expect_success("qx eval a | tee b"), answers[i][1]);
        expect_success("qx verify b --require --port ref --port scalar --port lib");
    }
}

Test(params, bad_explicit_padding_is_refused)
{
    const char *const faults[][2] = {
        {POOL(ACROSS("2,0"), "4"), "nothing to pool"},
        {POOL(ACROSS("0,2"), "4"), "nothing to pool"},
        {POOL("\"padding\":\"explicit\",\"paddings\":[0,1,0,1]", "4"), "[before, after]"},
        {POOL("\"paddings\":[[0,0],[1,1]]", "4"), "attrs.padding: is missing"},
        {POOL(ACROSS("-1,1"), "2"), "negative"},
        {POOL(ACROSS("2147483647,1"), "2"), "2^31"},
        {POOL("\"padding\":\"explicit\",\"paddings\":[[1,1]]", "4"), "top, bottom"},
        {POOL("\"padding\":\"explicit\"", "2"), "attrs.paddings: is missing"},
        {POOL("\"padding\":\"valid\",\"paddings\":[[0,0],[1,1]]", "2"),
         "needs \"padding\":\"explicit\""},
    };
    for (size_t i = 0; i < QX_COUNT_OF(faults); i++) {
        write_text("a", faults[i][0]);
        expect_refusal("qx eval a", faults[i][1]);
    }
}

Test(params, alone_they_are_no_model_for_new_cases)
{
    // Without its params, this would be another call: one that fills with 0.
    write_text("a", ROW_OF_3("pad", "\"paddings\":[[0,0],[0,0],[1,0],[0,0]]",
                             "\"output_offset\":-7", "", "4"));
    expect_refusal("qx gen --like a", "give the tensors scales");
    write_text("a", DENSE(HALF));
    expect_refusal("qx gen --like a", "give the tensors scales");
}

Test(params, no_profile_or_mistake_explains_a_refusal_of_them_alone)
{
    write_text("a", DENSE(HALF));
    write_text("port", "while read -r line; do echo '{\"id\":\"a\",\"error\":\"scale\"}'; done");
    const char *out = shell("qx eval a | qx verify - --exec 'sh port'").out;
    expect_contains(out, "got error scale");
    cr_expect_null(strstr(out, "Every output matches"), "%s", out);
}

Test(params, beside_a_zero_point_they_name_the_cause)
{
    write_text("a", DENSE(HALF));
    expect_refusal("sed 's/\"data\":\\[3,5/\"zero_point\":[1],&/' a | qx eval -",
                   "has a zero point but no scale");
}
