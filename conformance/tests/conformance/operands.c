// Calls with many inputs, bool tensors or an inherited profile, from a file to the shrinker.
#include "calls.h"
#include "command.h"
#include "explain/evidence.h"
#include "vectors/json_data.h"

TestSuite(operands, .init = enter_scratch, .fini = leave_scratch);

// The right answer, but with every 7 made an 8.
static answer ask_without_sevens(candidate *self, const vector_case *vector, arena *memory)
{
    (void)self;
    const qx_tensor *want = vector->call.outputs;
    int8_t *codes = arena_copy(memory, want->data, qx_elements_of(want), 1);
    for (size_t i = 0; i < qx_elements_of(want); i++) {
        codes[i] = (int8_t)(codes[i] == 7 ? 8 : codes[i]);
    }
    return (answer){.outputs = arena_copy(memory, &(void *){codes}, 1, sizeof(void *))};
}

Test(operands, a_call_with_any_number_of_inputs_shrinks_to_one_element_of_each)
{
    uint64_t seed = 1;
    for (size_t count = 1; count <= QX_MAX_INPUTS; count *= 4) {
        arena memory = {0};
        const qx_quantization encoding = PER_TENSOR(1, 0);
        qx_tensor *inputs = arena_take(&memory, count, sizeof *inputs);
        for (size_t i = 0; i < count; i++) {
            inputs[i] = list_at(QX_I8, 0, arena_take(&memory, 30, 1), encoding);
            inputs[i].shape = (qx_shape){3, {5, 1, 6}};
        }
        ((int8_t *)inputs[draw(&seed) % count].data)[draw(&seed) % 30] = 7;
        qx_tensor output = list_at(QX_I8, 0, NULL, encoding);
        output.shape = (qx_shape){3, {5, count, 6}};
        qx_attrs attrs = QX_ATTRS_INIT;
        qx_attr_set(&attrs, QX_ATTR_AXIS, LIST(int32_t, 1), 1);
        const qx_call call =
            call_of(QX_OP_CONCATENATION, QX_PROFILE_TFLM, &attrs, count, inputs, 1, &output);
        const vector_case vector = case_of_call(&call, &memory);
        candidate tested = {.ask = ask_without_sevens};
        const answer given = tested.ask(&tested, &vector, &memory);
        const exhibit *small = shrink(&tested, exhibit_of(&vector, &given, &memory), &memory);
        cr_expect_eq(small->judged.differing, 1);
        cr_expect_eq(qx_elements_of(small->vector.call.outputs), count, "%zu inputs", count);
        arena_clear(&memory);
    }
}

Test(operands, a_bool_is_true_false_or_its_digit)
{
    static const struct {
        const char *text;
        int64_t value; // -1 if it is refused
    } spellings[] = {{"true", 1}, {"false", 0}, {"1", 1},    {"0", 0},     {"1.0", 1},
                     {"2", -1},   {"-1", -1},   {"0.5", -1}, {"null", -1}, {"\"true\"", -1}};
    for (size_t i = 0; i < QX_COUNT_OF(spellings); i++) {
        json_t *value = json_loads(spellings[i].text, JSON_DECODE_ANY, NULL);
        int64_t element = 0;
        problem trouble;
        const bool read = json_to_element(value, QX_BOOL, &element, &trouble);
        cr_expect_eq(read ? element : -1, spellings[i].value, "%s", spellings[i].text);
        json_decref(value);
    }
}

Test(operands, a_case_in_a_profile_that_inherits_its_operation_is_run_and_exported)
{
    expect_success(
        "qx gen --op add --suite smoke --profile tflm | sed 's/\"tflm\"/\"tflm-f64\"/' >a.jsonl");
    expect_contains(expect_success("qx verify a.jsonl --port lib"), " 0 failed, 0 skipped\n");
    expect_success("qx export a.jsonl --format hex -o out && grep -q 'add tflm-f64' out/index.txt");
}
