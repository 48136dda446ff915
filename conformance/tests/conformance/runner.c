// The runner must catch every way in which a port can be wrong.
#include <criterion/criterion.h>
#include <math.h>

#include "calls.h"
#include "ref/ref.h"
#include "runner/session.h"
#include "vectors/jsonl.h"

typedef enum flaw {
    NO_FLAW,
    OFF_BY_ONE,
    WRITES_AFTER,
    WRITES_BEFORE,
    OVERRUNS_MEMORY,
    CHANGES_INPUT,
    SKIPS_LAST,
    KEEPS_STATE,
    WRONG_AT_ONE_OFFSET,
    REFUSES,
    REFUSES_AFTER_WRITING,
    DECLINES,
} flaw;

static size_t bad_offset;

static qx_status run_with_flaw(void *self, const qx_call *call)
{
    static int runs;
    const flaw kind = *(const flaw *)self;
    if (kind == REFUSES || kind == DECLINES) {
        return kind == REFUSES ? QX_ERROR_SCALE : QX_UNSUPPORTED;
    }
    int8_t *codes = call->outputs[0].data;
    const int8_t last = codes[2];
    const qx_status status = ref_port.run(NULL, call);
    const bool spoils = kind == OFF_BY_ONE || (kind == KEEPS_STATE && runs++ == 1) ||
                        (kind == WRONG_AT_ONE_OFFSET && (uintptr_t)codes % 64 == bad_offset);
    codes[1] = (int8_t)(codes[1] + spoils);
    if (kind == WRITES_AFTER || kind == WRITES_BEFORE) {
        codes[kind == WRITES_AFTER ? 3 : -1] = 0;
    } else if (kind == OVERRUNS_MEMORY) {
        ((char *)call->memory)[call->memory_size] = 0;
    } else if (kind == CHANGES_INPUT) {
        ((float *)call->inputs[0].data)[0] = 1.25F;
    } else if (kind == SKIPS_LAST) {
        codes[2] = last;
    }
    return kind == REFUSES_AFTER_WRITING ? QX_ERROR_SCALE : status;
}

static judgement judged;
static qx_findings found;

static void keep_result(observer *self, const result *seen)
{
    (void)self;
    judged = seen->judged;
    found = seen->given->found;
}

// The last expected code is the first poison, so that only the second can expose SKIPS_LAST.
static standing put_to(flaw kind, const char *source, session run)
{
    const qx_port port = {.name = "flawed", .self = &kind, .run = run_with_flaw};
    const qx_tensor input = VALUES(QX_F32, float, 1, 2, -91);
    qx_tensor output = VALUES(QX_I8, int8_t, 1, 2, (int8_t)QX_POISON);
    output.quantization = PER_TENSOR(1, 0);
    const vector_case vector = {
        .id = "a",
        .source = source,
        .call = call_of(QX_OP_QUANTIZE, QX_PROFILE_TFLM, NULL, 1, &input, 1, &output)};

    candidate *tested = candidate_of_port(&port);
    score kept = {0};
    run.candidates = &tested;
    run.candidate_count = 1;
    run.scores = &kept;
    run.observers = &(observer){.see = keep_result};
    session_take(&run, &vector);
    tested->close(tested);
    standing counted = STANDING_PASSED;
    while (kept.all.standings[counted] == 0) {
        counted++;
    }
    cr_expect_eq(session_succeeded(&run), counted == STANDING_PASSED);
    return counted;
}

Test(runner, a_right_port_passes_and_one_code_off_fails)
{
    cr_expect_eq(put_to(NO_FLAW, NULL, (session){0}), STANDING_PASSED);
    cr_expect_eq(put_to(OFF_BY_ONE, NULL, (session){0}), STANDING_FAILED);
    cr_expect(judged.differing == 1 && judged.element == 1 && judged.widest == 1);
    cr_expect_eq(put_to(REFUSES, NULL, (session){0}), STANDING_FAILED);
}

Test(runner, right_values_do_not_hide_a_misuse_of_buffers)
{
    const struct {
        flaw kind;
        qx_misdeed misdeed;
    } expected[] = {
        {WRITES_AFTER, QX_MISDEED_WROTE_AFTER},
        {WRITES_BEFORE, QX_MISDEED_WROTE_BEFORE},
        {OVERRUNS_MEMORY, QX_MISDEED_WROTE_AFTER},
        {CHANGES_INPUT, QX_MISDEED_CHANGED_INPUT},
        {SKIPS_LAST, QX_MISDEED_UNSTABLE},
        {KEEPS_STATE, QX_MISDEED_UNSTABLE},
        {REFUSES_AFTER_WRITING, QX_MISDEED_WROTE_ON_REFUSAL},
    };
    for (size_t i = 0; i < QX_COUNT_OF(expected); i++) {
        cr_expect_eq(put_to(expected[i].kind, NULL, (session){0}), STANDING_FAILED, "row %zu", i);
        cr_expect_eq(found.misdeed, expected[i].misdeed, "row %zu", i);
    }
}

Test(runner, every_alignment_is_tried)
{
    for (bad_offset = 1; bad_offset < 64; bad_offset++) {
        cr_expect_eq(put_to(WRONG_AT_ONE_OFFSET, NULL, (session){0}), STANDING_FAILED);
        cr_expect(found.misdeed == QX_MISDEED_ALIGNMENT && found.output_offset == bad_offset);
    }
}

Test(runner, project_rules_bind_other_ports_only_when_strict)
{
    cr_expect_eq(put_to(OFF_BY_ONE, "project rule: x", (session){0}), STANDING_EXCUSED);
    cr_expect_eq(put_to(OFF_BY_ONE, "project rule: x", (session){.strict = true}), STANDING_FAILED);
}

Test(runner, unsupported_is_skipped_unless_required)
{
    cr_expect_eq(put_to(DECLINES, NULL, (session){0}), STANDING_SKIPPED);
    cr_expect_eq(put_to(DECLINES, NULL, (session){.require = true}), STANDING_FAILED);
}

Test(runner, floats_match_by_their_bits_and_only_a_wildcard_takes_any_nan)
{
    const qx_tensor wanted = VALUES(QX_F32, float, 0.0F, NAN);
    vector_case vector = {
        .call = call_of(QX_OP_DEQUANTIZE, QX_PROFILE_TFLM, NULL, 0, NULL, 1, &wanted)};
    const answer other_signs = {.outputs = (void *[]){LIST(float, -0.0F, -NAN)}};
    cr_expect_eq(judge(&vector, &other_signs).differing, 2);
    vector.any_nan = (const bool *[]){LIST(bool, false, true)};
    cr_expect_eq(judge(&vector, &other_signs).differing, 1);
    cr_expect_eq(
        judge(&vector, &(answer){.outputs = (void *[]){LIST(float, 0.0F, INFINITY)}}).differing, 1);
}

static bool check_rule(void *user, const vector_case *vector)
{
    if (vector->unknown != NULL || !case_rests_on_project_rule(vector)) {
        return true;
    }
    ref_run run = {0};
    arena memory = {0};
    qx_call call = vector->call;
    qx_tensor *outputs = arena_copy(&memory, call.outputs, call.output_count, sizeof *outputs);
    for (size_t i = 0; i < call.output_count; i++) {
        outputs[i].data = arena_take(&memory, qx_tensor_bytes(&outputs[i]), 1);
    }
    call.outputs = outputs;
    (void)ref_compute(&call, &run);
    cr_expect_not_null(run.rule, "%s", vector->id);
    ++*(size_t *)user;
    arena_clear(&memory);
    return true;
}

Test(runner, the_reference_knows_every_rule_that_the_peer_vectors_mark)
{
    const char *files[] = {
        SOURCE_DIR "/vectors/peer/quantize.jsonl", SOURCE_DIR "/vectors/peer/params.jsonl",
        SOURCE_DIR "/vectors/peer/profiles.jsonl", SOURCE_DIR "/vectors/peer/reports.jsonl"};
    for (size_t i = 0; i < QX_COUNT_OF(files); i++) {
        size_t marked = 0;
        problem trouble;
        cr_assert(jsonl_read_file(files[i], check_rule, &marked, &trouble), "%s", trouble.text);
        cr_expect_gt(marked, 0);
    }
}
