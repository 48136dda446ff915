// Checks what the experiments found on a suite. A case that fails is one more clue, and if some
// arithmetic gives that too, the check starts again.
#include "fit_operation.h"

#include "fit_experiments.h"

#define MAX_CHECKS 12

// A failed check goes on for a while, in search of a small failure.
#define CASES_AFTER_A_FAILURE 150

static void keep_failure(fitting *work, const exhibit *failure)
{
    work->broken = exhibit_shows_arithmetic(failure) ? work->broken : failure;
    work->failure_count += work->failure_count < FIT_KEPT_FAILURES;
    for (size_t i = 0; i < work->failure_count && failure != NULL; i++) {
        const exhibit *other = work->failures[i];
        if (other == NULL || call_bytes(&failure->vector.call) < call_bytes(&other->vector.call)) {
            work->failures[i] = failure;
            failure = other;
        }
    }
}

static bool check_case(void *user, const vector_case *vector)
{
    fitting *work = user;
    if (case_rests_on_project_rule(vector) || work->cases++ % work->fit->stride != 0) {
        return true;
    }
    // A port in this process may be made of the reference, and must not follow the profile.
    ref_use_profile(NULL);
    work->keeps_passes = false;
    session_take(&work->run, vector);
    const exhibit *failure = work->reply;
    ref_use_profile(work->checked);
    work->passes += failure == NULL && work->has_values;
    if (failure != NULL) {
        keep_failure(work, failure);
    }
    work->since_failure += work->failure_count != 0;
    return work->since_failure < CASES_AFTER_A_FAILURE &&
           (failure == NULL || work->outcome == VERDICT_MISMATCH);
}

// No result may contradict an answer that the port has given.
static void judge_earlier_answers(fitting *work)
{
    const scope earlier = {work->fit->known->of[work->op].answers, QX_BIT(work->askers[0].label),
                           false};
    for (const exhibit *each = scope_next(&earlier, NULL); each != NULL;
         each = scope_next(&earlier, each)) {
        vector_case vector = case_of_call(&each->vector.call, work->memory);
        vector.id = each->vector.id;
        if (!case_rests_on_project_rule(&vector) &&
            judge(&vector, &each->given).outcome != VERDICT_PASS) {
            keep_failure(work, exhibit_of(&vector, &each->given, work->memory));
        }
    }
}

static bool passes_check(fitting *work, const ref_arithmetic own[REF_WIDTH_COUNT])
{
    memcpy(work->checked->arithmetic[work->op], own, REF_WIDTH_COUNT * sizeof *own);
    work->cases = work->passes = work->since_failure = work->failure_count = 0;
    memset((void *)work->failures, 0, sizeof work->failures);
    gen_request request = work->fit->request;
    request.ops = qx_op_set_of(work->op);
    request.profiles = QX_BIT(work->askers[0].label);
    ref_use_profile(work->checked);
    judge_earlier_answers(work);
    gen_cases(&request, check_case, work);
    ref_use_profile(NULL);
    return work->failure_count == 0;
}

// Whether some arithmetic gives the failures of the check, and all the earlier answers.
static bool learn_from_failures(fitting *work)
{
    for (size_t i = 0; i < work->failure_count; i++) {
        fit_add_clue(&work->searches[ref_width_of(&work->failures[i]->vector.call)],
                     work->failures[i], false);
    }
    work->found->questions += work->failure_count;
    for (ref_width width = 0; width < REF_WIDTH_COUNT; width++) {
        if (work->searches[width].misfit != 0) {
            if (fit_solve(&work->searches[width], FIT_ROUNDINGS)) {
                fit_part_rivals(work, &work->askers[width]);
            }
            if (work->searches[width].misfit != 0) {
                return false;
            }
        }
    }
    return true;
}

static const char *reason_of(const fitting *work, const exhibit *failing)
{
    if (!exhibit_shows_arithmetic(failing)) {
        return "it fails in a way that is not arithmetic";
    }
    if (!fit_has_stage(&work->searches[0], FIT_ROUNDINGS)) {
        return "its answers are not the parent's, and a profile file has no settings for it";
    }
    return "no settings were found that give all its answers";
}

static void give_up(fitting *work, const exhibit *failing, const ref_arithmetic *nearest,
                    bool from_suite)
{
    op_fit *found = work->found;
    found->outcome = FIT_FAILED;
    found->failing = failing;
    found->reason = reason_of(work, failing);
    found->nearest = exhibit_shows_arithmetic(failing) ? *nearest : (ref_arithmetic){0};
    found->is_replayable = from_suite && ref_states_nothing(nearest);
}

// Where an arithmetic explains most of the failures, the example is one that it doesn't. Otherwise
// a case of the suite is the better one, as it can be replayed.
static void give_up_early(fitting *work, fit_search *stuck)
{
    const ref_arithmetic none = {0};
    ref_arithmetic others[] = {work->searches[REF_8_BIT].best, work->searches[REF_16_BIT].best};
    others[stuck->width] = none;
    const exhibit *broken = work->broken;
    const fit_misses of_parent = fit_misses_of(stuck, &none);
    const fit_misses of_nearest = fit_misses_of(stuck, &stuck->last_exact);
    if (broken == NULL && 2 * of_nearest.count <= of_parent.count) {
        const exhibit *missed = of_nearest.smallest;
        vector_case vector = case_of_call(&missed->vector.call, work->memory);
        vector.id = missed->vector.id;
        (void)fit_compute(stuck, &stuck->last_exact, &vector.call, NULL);
        give_up(work, exhibit_of(&vector, &missed->given, work->memory), &stuck->last_exact, false);
    } else if (!passes_check(work, others) && (broken == NULL || work->broken != broken)) {
        const exhibit *failing = broken != NULL ? work->broken : work->failures[0];
        give_up(work, failing, &others[ref_width_of(&failing->vector.call)], true);
    } else {
        give_up(work, broken != NULL ? broken : of_parent.smallest, &none, false);
    }
}

// The operation's share of what was found last: at its other width, or else for another operation.
static ref_arithmetic sibling_of(const fitting *work, ref_width width)
{
    ref_arithmetic sibling =
        width == REF_16_BIT ? work->searches[REF_8_BIT].best : (ref_arithmetic){0};
    for (int pass = 0; pass < 2; pass++) {
        for (qx_op op = 0; op < QX_OP_COUNT && ref_states_nothing(&sibling); op++) {
            if (pass == 1 || qx_op_is_weighted(op)) {
                sibling = work->fit->profile.arithmetic[op][width];
            }
        }
    }
    for (size_t i = 0; i < REF_SETTING_COUNT; i++) {
        if (!ref_op_takes(work->op, &ref_settings[i])) {
            ref_set_setting(&sibling, &ref_settings[i], 0);
        }
    }
    return sibling;
}

static void conclude(fitting *work, const ref_arithmetic found[REF_WIDTH_COUNT])
{
    ref_arithmetic *own = work->fit->profile.arithmetic[work->op];
    // A width that the port declines needs no entry of its own.
    own[REF_8_BIT] = found[work->answered[REF_8_BIT] ? REF_8_BIT : REF_16_BIT];
    own[REF_16_BIT] = found[work->answered[REF_16_BIT] ? REF_16_BIT : REF_8_BIT];
    work->found->checked = work->passes;
    work->found->outcome =
        ref_states_nothing(&own[0]) && ref_states_nothing(&own[1]) ? FIT_AS_PARENT : FIT_OWN;
    if (work->passes == 0) {
        memset(own, 0, REF_WIDTH_COUNT * sizeof *own);
        work->found->outcome = FIT_UNANSWERED;
    }
}

static void fit_and_check(fitting *work)
{
    for (ref_width width = 0; width < REF_WIDTH_COUNT; width++) {
        fit_search *search = &work->searches[width];
        search->sibling = sibling_of(work, width);
        fit_experiment(work, &work->askers[width]);
        if (search->misfit != 0 || work->broken != NULL) {
            give_up_early(work, search);
            return;
        }
    }
    for (size_t checks = 1;; checks++) {
        const ref_arithmetic own[] = {work->searches[REF_8_BIT].best,
                                      work->searches[REF_16_BIT].best};
        if (passes_check(work, own)) {
            conclude(work, own);
            return;
        }
        const exhibit *failing = work->broken != NULL ? work->broken : work->failures[0];
        if (work->broken != NULL || checks == MAX_CHECKS || !learn_from_failures(work)) {
            give_up(work, failing, &own[ref_width_of(&failing->vector.call)], true);
            return;
        }
    }
}

void fit_operation(port_fit *fit, candidate *tested, qx_op op, progress *meter, arena *memory)
{
    arena scratch = {0};
    fitting *work = arena_take(&scratch, 1, sizeof *work);
    *work = (fitting){.base.see = fit_see,
                      .fit = fit,
                      .found = &fit->of[op],
                      .op = op,
                      .meter = meter,
                      .memory = &scratch};
    work->run = (session){&tested, &work->counts, 1, .observers = &work->base};
    const qx_profile parent = fit->profile.parent;
    work->checked = arena_copy(&scratch, &fit->profile, 1, sizeof *work->checked);
    for (ref_width width = 0; width < REF_WIDTH_COUNT; width++) {
        work->searches[width] = fit_search_of(op, width, parent, &scratch);
        work->askers[width] = (fit_questioner){
            &work->searches[width], qx_defining_profile(op, parent), .seed = ~fit->request.seed};
    }
    fit_and_check(work);
    const exhibit *failing = work->found->failing;
    if (failing != NULL) {
        work->found->failing = exhibit_of(&failing->vector, &failing->given, memory);
    }
    fit->failed += work->found->outcome == FIT_FAILED;
    fit->fitted += work->found->outcome == FIT_AS_PARENT || work->found->outcome == FIT_OWN;
    arena_clear(&scratch);
}
