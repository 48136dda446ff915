// The families that a layer gets from its `describe` alone, tried on operations of each kind as if
// their files had nothing else. Requantize stands for an element-wise layer that rescales.
#include <criterion/criterion.h>

#include "../../../vectors/generate/families.h"
#include "../../../vectors/generate/layer_families.h"
#include "conformance/trial.h"

static void describe_tanh(gen_builder *b, qx_type type, qx_shape shape)
{
    gen_describe_elementwise(b, type, shape);
    *gen_scales(b->outputs) = type == QX_I16 ? 0x1p-15F : 0x1p-7F;
    *gen_zero_points(b->outputs) = 0;
}

static void describe_join(gen_builder *b, qx_type type, qx_shape shape)
{
    b->attrs.has_axis = true;
    gen_input(b, gen_activations(b, type, shape));
    gen_add_like_input(b, shape, false);
    shape.dims[0] *= 2;
    gen_add_like_input(b, shape, true);
}

static void describe_pool(gen_builder *b, qx_type type, qx_shape shape)
{
    b->attrs.window[0] = b->attrs.window[1] = 2;
    gen_describe_elementwise(b, type, shape);
}

static const struct {
    qx_op op;
    gen_operation operation;
} newcomers[] = {
    {QX_OP_REQUANTIZE, {.describe = gen_describe_elementwise}},
    {QX_OP_ADD, {.describe = gen_describe_elementwise}},
    {QX_OP_TANH, {.describe = describe_tanh, .scales = GEN_FIXED_OUTPUT}},
    {QX_OP_RESHAPE, {.describe = gen_describe_elementwise, .scales = GEN_UNREAD_SCALES}},
    {QX_OP_CONCATENATION, {.describe = describe_join, .least_rank = 1, .scales = GEN_SAME_SCALES}},
    {QX_OP_MAX_POOL2D,
     {.describe = describe_pool, .least_rank = 4, .most_rank = 4, .scales = GEN_SAME_SCALES}},
};

static void generate(qx_op op, const gen_operation *operation, case_sink sink, void *user)
{
    const gen_request request = {.seed = GEN_DEFAULT_SEED, .profiles = GEN_TFLM};
    arena memory = {0};
    const gen_family_list list = gen_families_of(op, operation, &memory);
    for (size_t i = 0; i < list.count; i++) {
        cr_assert(gen_family_cases(&list, i, &request, sink, user));
    }
    arena_clear(&memory);
}

static bool check_answer(void *refusals, const vector_case *next)
{
    const bool limit = strstr(next->id, "/limits/") != NULL;
    const bool refusal =
        strstr(next->id, "refusals/") != NULL || (limit && strstr(next->why, "beyond") != NULL);
    // Unlike a layer, requantize takes any two types, and an i16 with a zero point.
    if (refusal && !qx_op_is_layer(next->call.op)) {
        *(size_t *)refusals += next->error != QX_OK;
        return true;
    }
    cr_expect_eq(next->error != QX_OK, refusal, "%s: %s", next->id, next->why);
    // TensorFlow Lite Micro refuses an empty pool.
    const bool ruled =
        refusal || limit ||
        (next->call.op == QX_OP_MAX_POOL2D && qx_elements_of(next->call.outputs) == 0);
    cr_expect_eq(case_rests_on_project_rule(next), ruled, "%s: %s", next->id, next->source);
    *(size_t *)refusals += refusal;
    return true;
}

Test(shared_edges, every_fault_is_refused_and_every_other_case_binds_every_port)
{
    for (size_t i = 0; i < QX_COUNT_OF(newcomers); i++) {
        size_t refusals = 0;
        generate(newcomers[i].op, &newcomers[i].operation, check_answer, &refusals);
        cr_expect_geq(refusals, 4, "%s", qx_op_name(newcomers[i].op));
    }
}

typedef struct reach {
    bool ranks[QX_MAX_RANK + 1];
    bool lengths[131];
    bool codes[UINT16_MAX + 1]; // of the input, from the lowest
    bool zero_points[UINT8_MAX + 1];
    size_t partings; // cases in which tflm-single gives other outputs
} reach;

static bool note_reach(void *user, const vector_case *next)
{
    const qx_tensor *input = next->call.inputs;
    if (next->error != QX_OK || next->call.profile != QX_PROFILE_TFLM || input->type == QX_U8) {
        return true;
    }
    reach *seen = (reach *)user + (input->type == QX_I16);
    const size_t count = qx_elements_of(input);
    seen->ranks[input->shape.rank] = true;
    if (count < QX_COUNT_OF(seen->lengths)) {
        seen->lengths[count] = true;
    }
    for (size_t i = 0; i < count; i++) {
        seen->codes[gen_code(input, i) - qx_type_min(input->type)] = true;
    }
    seen->zero_points[qx_zero_point_of(input, 0) - INT8_MIN] = true;

    arena memory = {0};
    qx_call call = next->call;
    call.profile = QX_PROFILE_TFLM_SINGLE;
    const vector_case rival = case_of_call(&call, &memory);
    seen->partings +=
        count != 0 && strstr(next->id, "/tails/") != NULL &&
        memcmp(rival.call.outputs->data, call.outputs->data, qx_bytes_of(input->type, count)) != 0;
    arena_clear(&memory);
    return true;
}

Test(shared_edges, an_elementwise_layer_sees_every_rank_length_and_code_in_i8_and_i16)
{
    static reach seen[2];
    generate(newcomers[0].op, &newcomers[0].operation, note_reach, seen);
    for (size_t wide = 0; wide < 2; wide++) {
        cr_expect_null(memchr(seen[wide].ranks, false, sizeof seen->ranks));
        cr_expect_null(memchr(seen[wide].lengths, false, sizeof seen->lengths));
        cr_expect_null(memchr(seen[wide].codes, false, wide ? 65536 : 256));
        // The two round alike where the ratio of scales is above 1/2.
        cr_expect_gt(seen[wide].partings, 10);
    }
    cr_expect(seen[0].zero_points[0] && seen[0].zero_points[UINT8_MAX]);
}

static void one_row(gen_builder *b)
{
    gen_describe(b, QX_I8, gen_row(1).shape);
}

static const gen_family own_families[] = {
    {GEN_TFLM, "tails", one_row, 1, 0},
    {GEN_TFLM, "rows", one_row, 1, 0},
    {0},
};

Test(shared_edges, an_own_family_takes_the_place_of_a_shared_one_of_its_name)
{
    gen_operation operation = newcomers[0].operation;
    arena memory = {0};
    const size_t before = gen_families_of(QX_OP_REQUANTIZE, &operation, &memory).count;
    operation.families[0] = own_families;
    const gen_family_list list = gen_families_of(QX_OP_REQUANTIZE, &operation, &memory);
    cr_assert_eq(list.count, before + 1);
    for (size_t i = 0; i < list.count; i++) {
        cr_expect(strcmp(list.families[i].name, "tails") != 0 || list.families[i].build == one_row);
    }
    arena_clear(&memory);
}

// The runs of one operation and family in the released standard suite, and their names' digest.
#define RELEASED_FAMILIES 309
#define RELEASED_ORDER_DIGEST 0xb6dadfc7U

Test(shared_edges, the_released_families_keep_their_order_and_a_new_one_comes_after_them)
{
    static const gen_family added[] = {{GEN_TFLM, "added", one_row, 1, 0}, {0}};
    gen_operation grown = *gen_operation_of(QX_OP_QUANTIZE);
    grown.families[1] = grown.families[0];
    grown.families[0] = added;
    arena memory = {0};
    gen_family_list lists[QX_OP_COUNT];
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        lists[op] =
            gen_families_of(op, op == QX_OP_QUANTIZE ? &grown : gen_operation_of(op), &memory);
    }
    size_t count = 0;
    const gen_place *places = gen_order(lists, &count, &memory);
    cr_assert_gt(count, RELEASED_FAMILIES);
    uint32_t digest = QX_DIGEST_START;
    for (size_t i = 0; i < RELEASED_FAMILIES; i++) {
        const gen_family *family = &lists[places[i].op].families[places[i].index];
        const char *name = arena_print(&memory, "%s/%s ", qx_op_name(places[i].op), family->name);
        digest = qx_digest(digest, name, strlen(name));
    }
    cr_expect_eq(digest, RELEASED_ORDER_DIGEST);
    size_t later = 0;
    for (size_t i = RELEASED_FAMILIES; i < count; i++) {
        later += strcmp(lists[places[i].op].families[places[i].index].name, "added") == 0;
    }
    cr_expect_eq(later, 1);
    arena_clear(&memory);
}
