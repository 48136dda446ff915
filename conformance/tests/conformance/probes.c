// The probes find the step in which a port goes wrong, and never name another.
#include "explain/probes.h"

#include <criterion/criterion.h>

#include "core/layers.h"
#include "explain/experiments.h"
#include "ref/ref.h"
#include "vectors/generate.h"

#define MAX_CASES 2000
#define MAX_FAILURES 12

static arena memory;
static const vector_case *cases[MAX_CASES];
static size_t case_count;

static bool keep_small_case(void *user, const vector_case *next)
{
    (void)user;
    const bool hybrid = qx_op_is_weighted(next->call.op) && next->call.params == NULL;
    if (next->error == QX_OK && !hybrid && !case_rests_on_project_rule(next) &&
        call_bytes(&next->call) < 3000 && case_count < MAX_CASES) {
        const answer none = {.transport_status = VERDICT_MISSING};
        cases[case_count++] = &exhibit_of(next, &none, &memory)->vector;
    }
    return true;
}

static void load_suite(gen_suite suite, qx_op_set ops)
{
    case_count = 0;
    gen_cases(&(gen_request){suite, GEN_DEFAULT_SEED, ops, QX_BIT(QX_PROFILE_TFLM)},
              keep_small_case, NULL);
}

static void load_cases(qx_op_set ops)
{
    load_suite(GEN_SMOKE, ops);
}

static void free_memory(void)
{
    arena_clear(&memory);
}

TestSuite(probes, .fini = free_memory);

// Probes the smallest of the candidate's first failures, and closes it. False if none fails.
static bool locate(candidate *tested, qx_op op, size_t questions, located_step *found)
{
    evidence kept = {0};
    const exhibit *smallest = NULL;
    for (size_t i = 0, failures = 0; i < case_count && failures < MAX_FAILURES; i++) {
        if (cases[i]->call.op != op) {
            continue;
        }
        const answer given = tested->ask(tested, cases[i], &kept.memory);
        exhibit *shown = exhibit_of(cases[i], &given, &kept.memory);
        shown->next = kept.of[op];
        kept.of[op] = shown;
        failures += shown->judged.differing != 0;
        if (shown->judged.differing != 0 &&
            (smallest == NULL ||
             call_bytes(&cases[i]->call) < call_bytes(&smallest->vector.call))) {
            smallest = shown;
        }
    }
    experimenter lab = experimenter_of(tested, &kept, questions, NULL);
    *found = smallest != NULL ? locate_step(&lab, smallest, &memory) : (located_step){0};
    cr_expect_leq(lab.asked, MAX_PROBES);
    arena_clear(&kept.memory);
    tested->close(tested);
    return smallest != NULL;
}

// A wrong port is the reference, given other elements than the call has.
typedef struct misreading {
    qx_op op;
    stage step;
    size_t input;
    int64_t (*read)(const qx_tensor *tensor, size_t i);
    const char *words;
} misreading;

static int64_t at(const qx_tensor *tensor, size_t i)
{
    return qx_load_element(tensor->type, tensor->data, i);
}

static size_t last_size(const qx_tensor *tensor)
{
    return tensor->shape.rank != 0 ? tensor->shape.dims[tensor->shape.rank - 1] : 1;
}

static int64_t previous_element(const qx_tensor *tensor, size_t i)
{
    return at(tensor, i - (i != 0));
}

static int64_t previous_row(const qx_tensor *tensor, size_t i)
{
    return at(tensor, i >= last_size(tensor) ? i - last_size(tensor) : i);
}

static int64_t without_first_of_row(const qx_tensor *tensor, size_t i)
{
    return i % last_size(tensor) == 0 ? qx_zero_point_of(tensor, 0) : at(tensor, i);
}

static int64_t one_higher(const qx_tensor *tensor, size_t i)
{
    return at(tensor, i) + (at(tensor, i) != 0 && at(tensor, i) < INT32_MAX);
}

static int64_t within_100(const qx_tensor *tensor, size_t i)
{
    return tensor->type == QX_I8 && at(tensor, i) > 100 ? 100 : at(tensor, i);
}

static int64_t lowest_as_highest(const qx_tensor *tensor, size_t i)
{
    return at(tensor, i) == qx_type_min(tensor->type) ? qx_type_max(tensor->type) : at(tensor, i);
}

static int64_t reversed_row(const qx_tensor *tensor, size_t i)
{
    return at(tensor, i + last_size(tensor) - 1 - 2 * (i % last_size(tensor)));
}

static qx_status misread(void *self, const qx_call *call)
{
    const misreading *wrong = self;
    arena scratch = {0};
    qx_call copy = *call;
    qx_tensor *inputs = arena_copy(&scratch, call->inputs, call->input_count, sizeof *inputs);
    copy.inputs = inputs;
    if (wrong->input < call->input_count) {
        qx_tensor *changed = &inputs[wrong->input];
        changed->data = arena_take(&scratch, qx_tensor_bytes(changed), 1);
        for (size_t i = 0; i < qx_elements_of(changed); i++) {
            qx_store_element(changed->type, changed->data, i,
                             wrong->read(&call->inputs[wrong->input], i));
        }
    }
    const qx_status status = ref_compute(&copy, &(ref_run){0});
    arena_clear(&scratch);
    return status;
}

static located_step step_of(const misreading *wrong, size_t questions)
{
    qx_port port = ref_port;
    port.self = (void *)wrong;
    port.run = misread;
    located_step found;
    load_cases(qx_op_set_of(wrong->op));
    cr_assert(locate(candidate_of_port(&port), wrong->op, questions, &found));
    return found;
}

static void expect_step(located_step found, stage step, const char *words, const char *subject)
{
    const char *sentence = found.count != 0 ? found.sentences[0] : "";
    cr_expect(found.step == step && strstr(sentence, words) != NULL, "%s: stage %d, \"%s\"",
              subject, (int)found.step, sentence);
}

Test(probes, faults_that_no_hypothesis_has_get_their_step)
{
    static const misreading ports[] = {
        {QX_OP_CONV2D, STAGE_BIAS, 2, previous_element, "it reads bias["},
        {QX_OP_FULLY_CONNECTED, STAGE_BIAS, 2, one_higher, "A small bias alone comes out wrong"},
        {QX_OP_FULLY_CONNECTED, STAGE_ADDRESSING, 1, previous_row, "it reads filter["},
        {QX_OP_DEPTHWISE_CONV2D, STAGE_ADDRESSING, 0, previous_element, "input["},
        {QX_OP_FULLY_CONNECTED, STAGE_SUM, 1, without_first_of_row, "It leaves input["},
        {QX_OP_FULLY_CONNECTED, STAGE_PRODUCTS, 1, within_100, "gives a wrong product"},
        {QX_OP_MAX_POOL2D, STAGE_ADDRESSING, 0, previous_element, "it reads input["},
        {QX_OP_MUL, STAGE_ADDRESSING, 1, previous_element, "; the right element is input2["},
        {QX_OP_ADD, STAGE_PRODUCTS, 0, lowest_as_highest, "the code -128 in input"},
        {QX_OP_TANH, STAGE_ADDRESSING, 0, previous_element, "; the right element is input["},
        {QX_OP_SOFTMAX, STAGE_ADDRESSING, 0, previous_row, "it reads input["},
        {QX_OP_SOFTMAX, STAGE_ADDRESSING, 0, reversed_row, "the result for input["},
        {QX_OP_TRANSPOSE, STAGE_ADDRESSING, 0, previous_element, "It puts input["},
        {QX_OP_CONCATENATION, STAGE_ADDRESSING, 1, previous_element, "It puts input 1 at ["},
    };
    for (size_t i = 0; i < QX_COUNT_OF(ports); i++) {
        expect_step(step_of(&ports[i], DEFAULT_QUESTIONS), ports[i].step, ports[i].words,
                    arena_print(&memory, "port %zu", i));
    }
}

// A shortcut for equal scales, which gives the input's codes an offset of its own.
static qx_status shift_codes(void *self, const qx_call *call)
{
    (void)self;
    const qx_status status = ref_compute(call, &(ref_run){0});
    const qx_tensor *input = call->inputs;
    const qx_tensor *output = call->outputs;
    const bool equal = input->quantization.count == 1 && output->quantization.count == 1 &&
                       input->quantization.scales[0] == output->quantization.scales[0];
    for (size_t i = 0; equal && i < qx_elements_of(output); i++) {
        qx_store_element(output->type, output->data, i, (at(input, i) + 11) & 0x7F);
    }
    return status;
}

// Wrong only where the product of the two zero points is not 0.
static qx_status miscount_offsets(void *self, const qx_call *call)
{
    (void)self;
    const qx_status status = ref_compute(call, &(ref_run){0});
    const qx_tensor *output = call->outputs;
    const bool both = call->params->input_offset != 0 && call->params->filter_offset != 0;
    for (size_t i = 0; both && i < qx_elements_of(output); i++) {
        qx_store_element(output->type, output->data, i, at(output, i) ^ 9);
    }
    return status;
}

Test(probes, a_fault_of_zero_points_on_a_path_of_its_own_is_not_put_down_to_the_rescale)
{
    static const struct {
        qx_op op;
        qx_status (*run)(void *self, const qx_call *call);
        const char *words;
    } ports[] = {
        {QX_OP_REQUANTIZE, shift_codes, "but not the output's zero point"},
        {QX_OP_FULLY_CONNECTED, miscount_offsets, "wrong if both have 7"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(ports); i++) {
        qx_port port = ref_port;
        port.run = ports[i].run;
        located_step found;
        load_suite(GEN_STANDARD, qx_op_set_of(ports[i].op));
        cr_assert(locate(candidate_of_port(&port), ports[i].op, DEFAULT_QUESTIONS, &found),
                  "port %zu", i);
        expect_step(found, STAGE_ZERO_POINT, ports[i].words, qx_op_name(ports[i].op));
    }
}

// As when a null bias is offset, and then read.
static qx_status read_stray_bias(void *self, const qx_call *call)
{
    (void)self;
    const qx_status status = ref_compute(call, &(ref_run){0});
    const qx_tensor *output = call->outputs;
    for (size_t i = 0; qx_bias_of(call) == NULL && i < qx_elements_of(output); i++) {
        qx_store_element(output->type, output->data, i, qx_type_max(output->type));
    }
    return status;
}

Test(probes, an_output_that_is_stuck_at_an_end_is_not_put_down_to_the_clamp)
{
    qx_port port = ref_port;
    port.run = read_stray_bias;
    located_step found;
    load_cases(qx_op_set_of(QX_OP_DEPTHWISE_CONV2D));
    locate(candidate_of_port(&port), QX_OP_DEPTHWISE_CONV2D, DEFAULT_QUESTIONS, &found);
    expect_step(found, STAGE_BIAS, "Where there is no bias, it adds something", "stray bias");
}

static qx_status write_zeros(void *self, const qx_call *call)
{
    (void)self;
    memset(call->outputs->data, 0, qx_tensor_bytes(call->outputs));
    return QX_OK;
}

Test(probes, an_output_that_is_always_0_gets_no_step)
{
    qx_port port = ref_port;
    port.run = write_zeros;
    const qx_op ops[] = {QX_OP_QUANTIZE, QX_OP_CONV2D, QX_OP_ADD, QX_OP_MEAN, QX_OP_SOFTMAX};
    for (size_t i = 0; i < QX_COUNT_OF(ops); i++) {
        located_step found;
        load_cases(qx_op_set_of(ops[i]));
        cr_assert(locate(candidate_of_port(&port), ops[i], DEFAULT_QUESTIONS, &found));
        expect_step(found, STAGE_UNKNOWN, "", qx_op_name(ops[i]));
    }
}

Test(probes, a_spent_budget_gives_the_right_step_or_none)
{
    const misreading wrong = {QX_OP_FULLY_CONNECTED, STAGE_ADDRESSING, 1, previous_row, NULL};
    cr_expect_eq(step_of(&wrong, 0).count, 0);
    for (size_t questions = 1; questions < 20; questions += 3) {
        const stage step = step_of(&wrong, questions).step;
        cr_expect(step == STAGE_UNKNOWN || step == wrong.step, "%zu questions", questions);
    }
}

Test(probes, the_sentence_says_what_the_port_did)
{
    static const struct {
        const char *mistake;
        qx_op op;
        stage step;
        const char *words;
    } ports[] = {
        {"filter-flipped", QX_OP_CONV2D, STAGE_ADDRESSING,
         "flipped the filter in height and width"},
        {"padding-with-zero", QX_OP_CONV2D, STAGE_ZERO_POINT, "padded with code 0"},
        {"16-bit-accumulator", QX_OP_CONV2D, STAGE_SUM, "wrapped in 16 bits"},
        {"final-shift-truncates", QX_OP_MUL, STAGE_RESCALE, "the right shift downward"},
        {"pooling-counts-padding", QX_OP_AVERAGE_POOL2D, STAGE_RESCALE, "by the whole window"},
        {"stops-at-minus-127", QX_OP_ADD, STAGE_CLAMP, "the lower bound were -127"},
        {"i4-nibbles-swapped", QX_OP_CONV2D, STAGE_ADDRESSING, "the halves of each byte"},
        {"tail-skipped", QX_OP_SUB, STAGE_ADDRESSING, "It never writes"},
        {"padding-with-zero", QX_OP_PAD, STAGE_ZERO_POINT, "with 0, and not with"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(ports); i++) {
        located_step found;
        load_cases(qx_op_set_of(ports[i].op));
        locate(candidate_of_mistake(ref_mistake_named(ports[i].mistake)), ports[i].op,
               DEFAULT_QUESTIONS, &found);
        expect_step(found, ports[i].step, ports[i].words, ports[i].mistake);
    }
}

Test(probes, a_crash_at_a_guard_needs_no_question)
{
    load_cases(qx_op_set_of(QX_OP_CONV2D));
    experimenter lab = {0};
    const answer crashed = {.transport_status = VERDICT_CRASH, .trespass = 4 * (1 + 1)};
    expect_step(locate_step(&lab, exhibit_of(cases[0], &crashed, &memory), &memory),
                STAGE_ADDRESSING, "It reads past the end of the filter.", "guard");
    const answer elsewhere = {.transport_status = VERDICT_CRASH};
    cr_expect_eq(locate_step(&lab, exhibit_of(cases[0], &elsewhere, &memory), &memory).count, 0);
}

#define ONLY(step) QX_BIT(STAGE_##step)

// The stages that a mistake is in, by the first of these words that its name has.
static uint32_t stages_of(const char *name)
{
    static const struct {
        const char *word;
        uint32_t stages;
    } known[] = {
        {"clamp", ONLY(CLAMP)},
        {"offset-in-8-bits", ONLY(ZERO_POINT) | ONLY(PRODUCTS)},
        {"pool-sum", ONLY(SUM)},
        {"fma", ONLY(RESCALE) | ONLY(ZERO_POINT)},
        {"zero-point", ONLY(ZERO_POINT)},
        {"offset", ONLY(ZERO_POINT)},
        {"padding-with", ONLY(ZERO_POINT)},
        {"counts-padding", ONLY(RESCALE)},
        {"activation", ONLY(CLAMP)},
        {"relu-at", ONLY(CLAMP)},
        {"minus-12", ONLY(CLAMP)},
        {"left-shift", ONLY(RESCALE)},
        {"accumulator", ONLY(SUM)},
        {"wraps", ONLY(CLAMP)},
        {"pair-sums", ONLY(SUM) | ONLY(PRODUCTS)},
        {"depth-tail", ONLY(SUM)},
        {"bias", ONLY(BIAS)},
        {"8-as-", ONLY(ADDRESSING) | ONLY(PRODUCTS) | ONLY(CLAMP)},
        {"i4-unsigned", ONLY(PRODUCTS)},
        {"weights-clipped", ONLY(PRODUCTS)},
        {"nibbles", ONLY(ADDRESSING)},
        {"axis", ONLY(ADDRESSING)},
        {"channel-in", ONLY(ADDRESSING)},
        {"tail-skipped", ONLY(ADDRESSING)},
        {"padding", ONLY(ADDRESSING)},
        {"stride", ONLY(ADDRESSING)},
        {"dilation", ONLY(ADDRESSING)},
        {"group", ONLY(ADDRESSING)},
        {"adj-", ONLY(ADDRESSING)},
        {"as-a-filter", ONLY(ADDRESSING)},
        {"batches", ONLY(ADDRESSING)},
        {"flipped", ONLY(ADDRESSING)},
        {"depth-multiplier", ONLY(ADDRESSING)},
        {"first-slope", ONLY(ADDRESSING)},
        {"image", ONLY(ADDRESSING)},
    };
    for (size_t i = 0; i < QX_COUNT_OF(known); i++) {
        if (strstr(name, known[i].word) != NULL) {
            return known[i].stages;
        }
    }
    const size_t index = ref_mistake_index(ref_mistake_named(name));
    if (strcmp(ref_mistake_group(index), "moves") == 0) {
        return ONLY(ADDRESSING);
    }
    return ONLY(RESCALE); // most are about a rounding or a multiplier
}

typedef struct share {
    size_t tried;
    size_t located;
} share;

// Puts each mistake to one of `count` operations from `first` on, and the next mistake to another.
static share locate_catalogue(size_t first, size_t count)
{
    load_cases((qx_op_set){{0}});
    share sum = {0};
    for (size_t i = 0; ref_mistake_at(i) != NULL; i++) {
        const ref_mistake *mistake = ref_mistake_at(i);
        bool failed = ref_mistake_is_about_buffers(mistake);
        for (size_t nth = 0; nth < count && !failed; nth++) {
            const qx_op op = (qx_op)(first + (7 * i + nth) % count);
            located_step found = {0};
            failed = (qx_op_is_layer(op) || qx_operation_of(op)->is_conversion) &&
                     ref_mistake_applies(mistake, op, QX_PROFILE_TFLM) &&
                     locate(candidate_of_mistake(mistake), op, DEFAULT_QUESTIONS, &found);
            sum.tried += failed;
            sum.located += found.step != STAGE_UNKNOWN;
            cr_expect(found.step == STAGE_UNKNOWN ||
                          (stages_of(mistake->name) & QX_BIT(found.step)) != 0,
                      "%s in %s: %s. %s", mistake->name, qx_op_name(op), stage_name(found.step),
                      found.sentences[0]);
        }
    }
    return sum;
}

Test(probes, no_catalogued_mistake_gets_another_stage_than_its_own)
{
    const share found = locate_catalogue(0, QX_OP_SVDF + 1);
    cr_expect(found.tried >= 70 && 4 * found.located >= 3 * found.tried, "%zu of %zu",
              found.located, found.tried);
}

// Many of these have no stages that a probe could isolate, as docs/probes.md says.
Test(probes, nor_does_one_in_the_rarer_operations)
{
    const share found = locate_catalogue(QX_OP_SVDF + 1, QX_OP_COUNT - QX_OP_SVDF - 1);
    cr_expect(found.tried >= 70 && 2 * found.located >= found.tried, "%zu of %zu", found.located,
              found.tried);
}
