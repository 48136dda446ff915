// The generated layers, and cases made like a given one: that they show what they are meant to.
#include <criterion/criterion.h>
#include <stdlib.h>

#include "case_features.h"
#include "core/elements.h"
#include "core/names.h"
#include "ref/ref.h"
#include "vectors/generate.h"

// Of the operations that `wanted` is true of; of all if it is NULL.
static void generate(gen_suite suite, bool (*wanted)(qx_op op), uint32_t profiles, case_sink sink,
                     void *user)
{
    gen_request request = {.suite = suite, .seed = GEN_DEFAULT_SEED, .profiles = profiles};
    for (qx_op op = 0; wanted != NULL && op < QX_OP_COUNT; op++) {
        if (wanted(op)) {
            qx_op_set_add(&request.ops, op);
        }
    }
    cr_assert(gen_cases(&request, sink, user));
}

static bool has_bounds(qx_op op)
{
    return qx_op_is_layer(op) && qx_op_has_param(op, QX_PARAM_ACTIVATION_MIN);
}

static bool may_be_hybrid(qx_op op)
{
    return qx_op_is_weighted(op) && qx_type_in(QX_F32, qx_input_operand(op, 0)->types);
}

typedef struct spread {
    double cases[QX_OP_COUNT];
    double inside[QX_OP_COUNT]; // the sum of each case's share of outputs that no bound holds
} spread;

static bool measure_spread(void *user, const vector_case *next)
{
    spread *seen = user;
    const qx_tensor *output = next->call.outputs;
    const size_t count = qx_elements_of(output);
    if (!binds_every_port(next) || count == 0 || !qx_type_in(output->type, QX_ACTIVATION_TYPES)) {
        return true;
    }
    size_t inside = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t code = qx_load_element(output->type, output->data, i);
        inside +=
            code > next->call.params->activation_min && code < next->call.params->activation_max;
    }
    seen->cases[next->call.op]++;
    seen->inside[next->call.op] += (double)inside / (double)count;
    return true;
}

Test(layer_vectors, most_outputs_are_inside_their_bounds_and_some_are_on_them)
{
    spread seen = {0};
    generate(GEN_STANDARD, has_bounds, 0, measure_spread, &seen);
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (has_bounds(op)) {
            const double share = seen.inside[op] / seen.cases[op];
            // A rectifier is on a bound for half of its inputs or more.
            const bool rectifies = qx_op_is(op, QX_ELEMENTWISE) && qx_input_counts(op).most == 1;
            cr_expect(share > (rectifies ? 0.3 : 0.7) && share < 1, "%s: %g", qx_op_name(op),
                      share);
        }
    }
}

static bool count_variety(void *user, const vector_case *next)
{
    size_t(*tally)[2] = user;
    const qx_tensor *output = next->call.outputs;
    if (next->error == QX_OK && qx_elements_of(output) >= 32) {
        bool seen[256] = {false};
        size_t distinct = 0;
        for (size_t i = 0; i < qx_elements_of(output); i++) {
            // The low byte of a whole number in f32 is 0.
            const uint32_t bits = (uint32_t)qx_load_element(output->type, output->data, i);
            bool *code = &seen[(uint8_t)(output->type == QX_F32 ? bits ^ bits >> 19 : bits)];
            distinct += !*code;
            *code = true;
        }
        // A truth value has only two, and a position may have as few.
        const bool codes = output->type != QX_BOOL &&
                           (qx_output_operand(next->call.op, 0)->roles & QX_INDICES) == 0;
        tally[next->call.op][distinct >= (codes ? 8U : 2U)]++;
    }
    return true;
}

Test(layer_vectors, in_every_layer_most_cases_have_many_different_outputs)
{
    size_t tally[QX_OP_COUNT][2] = {{0}};
    generate(GEN_STANDARD, qx_op_is_layer, 0, count_variety, tally);
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        const bool few_by_nature = op == QX_OP_SHAPE || op == QX_OP_FILL;
        cr_expect(!qx_op_is_layer(op) || few_by_nature || tally[op][true] > 3 * tally[op][false],
                  "%s: %zu against %zu", qx_op_name(op), tally[op][true], tally[op][false]);
    }
}

static bool check_hybrid(void *cases, const vector_case *next)
{
    const qx_tensor *output = next->call.outputs;
    if (output->type == QX_F32 && binds_every_port(next)) {
        size_t moderate = 0;
        for (size_t i = 0; i < qx_elements_of(output); i++) {
            const float value = ((const float *)output->data)[i];
            moderate += value > 0.01F && value < 100;
        }
        *(size_t *)cases += moderate != 0;
    }
    return true;
}

Test(layer_vectors, hybrid_layers_have_outputs_of_moderate_size)
{
    size_t cases = 0;
    generate(GEN_STANDARD, may_be_hybrid, 0, check_hybrid, &cases);
    cr_assert_geq(cases, 50);
}

static bool check_size(void *user, const vector_case *next)
{
    (void)user;
    cr_expect_leq(bytes_of_call(&next->call), 6144, "%s", next->id);
    return true;
}

Test(layer_vectors, a_smoke_layer_fits_in_6_kb_with_its_scales_and_params)
{
    generate(GEN_SMOKE, qx_op_is_layer, 0, check_size, NULL);
}

// The call in another profile, and for each operation the cases that show it.
typedef struct rival {
    qx_profile profile;
    size_t caught[QX_OP_COUNT];
} rival;

static bool count_caught(void *user, const vector_case *next)
{
    rival *other = user;
    if (!binds_every_port(next) || next->call.output_count != 1) {
        return true;
    }
    qx_tensor output = *next->call.outputs;
    const size_t bytes = qx_bytes_of(output.type, qx_elements_of(&output));
    output.data = calloc(bytes + 1, 1);
    qx_call call = next->call;
    call.profile = other->profile;
    call.outputs = &output;
    other->caught[call.op] += ref_compute(&call, &(ref_run){0}) == QX_OK &&
                              memcmp(output.data, next->call.outputs->data, bytes) != 0;
    free(output.data);
    return true;
}

Test(layer_vectors, the_smoke_suite_tells_the_ways_of_scaling_apart)
{
    static const qx_profile profiles[] = {QX_PROFILE_TFLM, QX_PROFILE_TFLM_SINGLE,
                                          QX_PROFILE_XNNPACK, QX_PROFILE_EXACT};
    for (size_t own = 0; own < 3; own++) {
        for (size_t i = 0; i < QX_COUNT_OF(profiles); i++) {
            rival other = {.profile = profiles[i]};
            generate(GEN_SMOKE, qx_op_is_layer, QX_BIT(profiles[own]), count_caught, &other);
            for (qx_op op = 0; op < QX_OP_COUNT; op++) {
                const bool has_both =
                    qx_op_has_profile(op, profiles[own]) && qx_op_has_profile(op, profiles[i]);
                const bool rescales_pairs =
                    qx_op_is(op, QX_BROADCASTS) && qx_op_has_param(op, QX_PARAM_OUTPUT_MULTIPLIER);
                if (has_both && (qx_op_is_weighted(op) || (rescales_pairs && own + i == 1))) {
                    cr_expect_eq(other.caught[op] > 0, own != i, "%s: %zu, %zu", qx_op_name(op),
                                 own, i);
                }
            }
        }
    }
}

typedef struct likeness {
    const qx_call *model;
    size_t cases;
    size_t with_own_weights;
    spread seen;
    rival other;
} likeness;

static bool check_like(void *user, const vector_case *next)
{
    likeness *like = user;
    const qx_call *model = like->model;
    cr_assert_eq(next->error, QX_OK, "%s", next->id);
    cr_assert(next->call.op == model->op && next->call.input_count == model->input_count);
    for (size_t i = 0; i < model->input_count; i++) {
        const qx_tensor *input = &next->call.inputs[i];
        cr_assert(input->type == model->inputs[i].type &&
                  qx_same_shape(&input->shape, &model->inputs[i].shape) &&
                  input->quantization.scales == model->inputs[i].quantization.scales);
    }
    like->cases++;
    like->with_own_weights +=
        qx_op_is_weighted(model->op) && next->call.inputs[1].data == model->inputs[1].data;
    return true;
}

static bool follow(void *user, const vector_case *next)
{
    (void)user;
    // Other operations may refuse a call for its data.
    if (next->error == QX_OK || qx_op_is_layer(next->call.op)) {
        cr_assert_eq(gen_like_check(&next->call, NULL), next->error, "%s", next->id);
    }
    if (next->error == QX_OK) {
        likeness like = {.model = &next->call};
        cr_assert(
            gen_like(&next->call, next->id, &(gen_request){.suite = GEN_SMOKE}, check_like, &like));
        cr_assert_geq(like.cases, qx_op_reads_data(next->call.op, 0) ? 3 : 1, "%s", next->id);
        cr_assert_eq(like.with_own_weights, qx_op_is_weighted(next->call.op), "%s", next->id);
    }
    return true;
}

Test(layer_vectors, cases_like_one_of_any_operation_keep_its_description)
{
    generate(GEN_SMOKE, NULL, 0, follow, NULL);
}

static bool measure_like(void *user, const vector_case *next)
{
    likeness *like = user;
    return count_caught(&like->other, next) && measure_spread(&like->seen, next);
}

Test(layer_vectors, cases_like_a_bare_description_spread_and_find_its_ties)
{
    static const float scales[] = {0.05F, 0.002F, 0.0001F, 0.1137F};
    const qx_tensor tensors[] = {
        {QX_I8, {2, {4, 64}}, {.count = 1, .scales = &scales[0]}, NULL},
        {QX_I8, {2, {16, 64}}, {.count = 1, .scales = &scales[1]}, NULL},
        {QX_I32, {1, {16}}, {.count = 1, .scales = &scales[2]}, NULL},
        {QX_I8, {2, {4, 16}}, {.count = 1, .scales = &scales[3]}, NULL},
    };
    const qx_call model = {.size = sizeof model,
                           .op = QX_OP_FULLY_CONNECTED,
                           .attrs = &(qx_attrs)QX_ATTRS_INIT,
                           .input_count = 3,
                           .inputs = tensors,
                           .output_count = 1,
                           .outputs = &tensors[3]};
    likeness like = {.other.profile = QX_PROFILE_TFLM_SINGLE};
    cr_assert_eq(gen_like_check(&model, NULL), QX_OK);
    cr_assert(gen_like(&model, "dense", &(gen_request){.seed = 1}, measure_like, &like));
    cr_assert_eq(like.seen.cases[model.op], 16);
    cr_assert_gt(like.seen.inside[model.op], 0.7 * 16);
    cr_assert_geq(like.other.caught[model.op], 4);
}
