// Tests profiles and known mistakes against a port's answers.
#include "explain/matches.h"

#include "core/stated.h"

// What a port leaves unwritten holds some filler, taken to be what its last element shows (its last
// byte, for i4).
static void fill_like_the_end(const qx_tensor *output, const void *got)
{
    const size_t count = qx_elements_of(output);
    const size_t period = output->type == QX_I4 ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        const size_t like = count - 1 - (count - 1 - i) % period;
        qx_store_element(output->type, output->data, i, qx_load_element(output->type, got, like));
    }
}

// Computes the call in `profile`, with `mistake` unless that is NULL, and judges the port by that.
static bool gives_the_answer(const exhibit *shown, qx_profile profile, const ref_mistake *mistake,
                             qx_status *status)
{
    arena memory = {0};
    vector_case supposed = {.call = shown->vector.call, .any_nan = shown->vector.any_nan};
    qx_call *call = &supposed.call;
    qx_tensor *outputs = arena_copy(&memory, call->outputs, call->output_count, sizeof *outputs);
    for (size_t i = 0; i < call->output_count; i++) {
        outputs[i].data = arena_take(&memory, qx_tensor_bytes(&outputs[i]), 1);
    }
    call->outputs = outputs;
    call->profile = profile;
    answer given = shown->given;
    if (mistake != NULL && mistake->symptom == REF_LEAVES_UNWRITTEN &&
        given.found.status == QX_OK) {
        for (size_t i = 0; i < call->output_count; i++) {
            fill_like_the_end(&outputs[i], given.outputs[i]);
        }
        given.found.misdeed =
            given.found.misdeed == QX_MISDEED_UNSTABLE ? QX_MISDEED_NONE : given.found.misdeed;
    }
    supposed.error = mistake != NULL ? ref_compute_wrongly(mistake, call, NULL)
                                     : ref_compute(call, &(ref_run){0});
    *status = supposed.error;
    // Where a refusal was due, not every transport brings the values that came instead.
    const bool same =
        shown->vector.error != QX_OK
            ? supposed.error == given.found.status && given.found.misdeed == QX_MISDEED_NONE
            : judge(&supposed, &given).outcome == VERDICT_PASS;
    arena_clear(&memory);
    // Arithmetic that needs scales has no answer to params alone, so it explains no refusal of
    // them.
    return same && !(*status == QX_ERROR_SCALE && qx_is_stated_by_params(&shown->vector.call));
}

bool mistake_reproduces(const ref_mistake *mistake, const exhibit *shown)
{
    const qx_call *call = &shown->vector.call;
    const qx_findings *found = &shown->given.found;
    const bool passed = shown->judged.outcome == VERDICT_PASS;
    if (mistake->symptom == REF_DEPENDS_ON_ALIGNMENT) {
        return passed || found->misdeed == QX_MISDEED_ALIGNMENT;
    }
    if (mistake->symptom == REF_WRITES_PAST_END) {
        return passed ||
               (found->misdeed == QX_MISDEED_WROTE_AFTER && found->slot >= call->input_count &&
                found->slot < call->input_count + call->output_count);
    }
    qx_status status = QX_OK;
    return ref_mistake_applies(mistake, call->op, call->profile)
               ? gives_the_answer(shown, call->profile, mistake, &status)
               : passed;
}

static bool profile_reproduces(qx_profile profile, const exhibit *shown)
{
    qx_status status = QX_OK;
    return gives_the_answer(shown, profile, NULL, &status) ||
           (status != QX_OK && shown->judged.outcome == VERDICT_PASS);
}

// The failures go first: one of them rules out nearly every wrong guess.
static bool reproduces_all(const scope *about, qx_profile profile, const ref_mistake *mistake)
{
    size_t failures = 0;
    for (int passes = 0; passes < 2 && (passes == 0 || failures != 0 || mistake == NULL);
         passes++) {
        for (const exhibit *each = scope_next(about, NULL); each != NULL;
             each = scope_next(about, each)) {
            if ((each->judged.outcome == VERDICT_PASS) != passes) {
                continue;
            }
            failures += !passes;
            if (mistake != NULL ? !mistake_reproduces(mistake, each)
                                : !profile_reproduces(profile, each)) {
                return false;
            }
        }
    }
    return failures != 0 || mistake == NULL;
}

matches find_matches(const scope *about)
{
    matches found = {0};
    const exhibit *any = scope_next(about, NULL);
    for (qx_profile profile = 0; any != NULL && profile < QX_PROFILE_COUNT; profile++) {
        if (qx_op_has_profile(any->vector.call.op, profile) &&
            reproduces_all(about, profile, NULL)) {
            found.profiles |= QX_BIT(profile);
        }
    }
    for (size_t i = 0; ref_mistake_at(i) != NULL && found.mistake_count < MAX_MATCHING_MISTAKES;
         i++) {
        if (reproduces_all(about, QX_PROFILE_TFLM, ref_mistake_at(i))) {
            found.mistakes[found.mistake_count++] = ref_mistake_at(i);
        }
    }
    return found;
}

matches settle_matches(struct experimenter *lab, const scope *about, arena *memory)
{
    (void)lab;
    (void)memory;
    return find_matches(about);
}

bool matches_agree(const matches *one, const matches *other)
{
    return is_explained(one) && one->profiles == other->profiles &&
           one->mistake_count == other->mistake_count &&
           memcmp(one->mistakes, other->mistakes, one->mistake_count * sizeof(ref_mistake *)) == 0;
}

bool matches_reproduce(const matches *matching, const exhibit *shown)
{
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        if ((matching->profiles & QX_BIT(profile)) != 0) {
            return profile_reproduces(profile, shown);
        }
    }
    return matching->mistake_count != 0 && mistake_reproduces(matching->mistakes[0], shown);
}

bool narrow_matches(matches *kept, const matches *other)
{
    matches both = {.profiles = kept->profiles & other->profiles};
    for (size_t i = 0; i < kept->mistake_count; i++) {
        for (size_t j = 0; j < other->mistake_count; j++) {
            if (kept->mistakes[i] == other->mistakes[j]) {
                both.mistakes[both.mistake_count++] = kept->mistakes[i];
            }
        }
    }
    if (is_explained(&both)) {
        *kept = both;
    }
    return is_explained(&both);
}
