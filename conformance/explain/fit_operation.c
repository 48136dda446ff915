// Asks a stage's questions and descends, parts the rivals that remain, and then checks on a suite.
// A case that fails the check is one more clue, and the check starts again.
#include "fit_operation.h"

#include "fit_questions.h"

#define MAX_DRAWS 64 // for a stage's opening questions, of which the port may decline many
#define MAX_PARTINGS 8
#define LONG_SUMS 4
#define MAX_CHECKS 12
#define DECLINES_OF_A_KIND 3

// A failed check goes on for a while, in search of a small failure.
#define CASES_AFTER_A_FAILURE 150
#define KEPT_FAILURES 4

// A line at 115200 baud takes most of a second for this.
#define MAX_SERIAL_BYTES 8192

static const struct {
    size_t opening; // questions that are asked in any case
    size_t draws;   // and those that are asked only if they part rivals
} stages[FIT_STAGE_COUNT] = {
    [FIT_ROUNDINGS] = {6, 16},
    [FIT_SUMS] = {8, 16},
    [FIT_MULTIPLIER] = {8, 64},
};

// The types of a call, and whether it has a scale for each channel.
#define KINDS 64
typedef struct kind {
    uint64_t key;
    size_t declines;
    bool answered;
} kind;

typedef struct fitting {
    observer base;
    session run;
    score counts;
    port_fit *fit;
    op_fit *found;
    qx_op op;
    progress *meter;
    arena *memory;
    fit_search searches[REF_WIDTH_COUNT];
    fit_questioner askers[REF_WIDTH_COUNT];
    kind kinds[KINDS];
    bool answered[REF_WIDTH_COUNT];
    const exhibit *broken; // an answer that no arithmetic explains: a crash, a refusal, an overrun

    // Of the last case.
    bool keeps_passes;
    const exhibit *reply; // NULL if it was skipped, or passed and isn't kept
    verdict outcome;
    bool has_values;

    // Of the current check.
    ref_profile *checked;
    size_t cases;
    size_t passes;
    size_t since_failure;
    size_t failure_count;
    const exhibit *failures[KEPT_FAILURES]; // the smallest first
} fitting;

static void see(observer *self, const result *seen)
{
    fitting *work = (fitting *)self;
    work->outcome = seen->judged.outcome;
    work->has_values = seen->judged.compared != 0;
    // A port that has stopped answering has not passed.
    const bool failed = seen->counted != STANDING_PASSED && work->outcome != VERDICT_UNSUPPORTED &&
                        work->outcome != VERDICT_TOO_LARGE;
    work->reply = failed || (work->keeps_passes && work->has_values)
                      ? exhibit_of(seen->vector, seen->given, work->memory)
                      : NULL;
    work->answered[ref_width_of(&seen->vector->call)] |= work->has_values;
    work->fit->questions++;
    progress_say(work->meter, "fitting %s: %zu asked", qx_op_name(work->op), work->fit->questions);
}

static bool shows_arithmetic(const exhibit *shown)
{
    return shown->judged.compared != 0 && shown->given.found.misdeed == QX_MISDEED_NONE;
}

static kind *kind_of(fitting *work, const qx_call *call)
{
    uint64_t key = call->outputs[0].type;
    for (size_t i = 0; i < call->input_count; i++) {
        key = key * 32 + 2 * (uint64_t)call->inputs[i].type + call->inputs[i].quantization.per_channel;
    }
    kind *each = work->kinds;
    while (each < work->kinds + KINDS - 1 && each->key != 0 && each->key != key) {
        each++;
    }
    each->key = key;
    return each;
}

static bool is_worth_asking(fitting *work, fit_search *search, const qx_call *call, bool on_rule,
                            arena *memory)
{
    if (call->input_count == 0 || qx_check_description(call) != QX_OK) {
        return false;
    }
    const char *way_in = work->fit->tested->option;
    if (way_in != NULL && strcmp(way_in, "--serial") == 0 && call_bytes(call) > MAX_SERIAL_BYTES) {
        return false;
    }
    const kind *sort = kind_of(work, call);
    if (!sort->answered && sort->declines >= DECLINES_OF_A_KIND) {
        return false;
    }
    const vector_case stock = case_of_call(call, memory);
    bool decides = false;
    return stock.error == QX_OK && fit_compute(search, &search->best, &stock.call, &decides) &&
           decides == on_rule;
}

// Whether values came. Where a project rule decides, a faithful port may break down.
static bool ask(fitting *work, fit_search *search, const qx_call *call, bool on_rule, arena *memory)
{
    vector_case vector = case_of_call(call, memory);
    vector.id = arena_print(memory, "%s/experiment/%zu", qx_op_name(work->op), ++work->found->questions);
    work->keeps_passes = true;
    session_take(&work->run, &vector);
    kind *sort = kind_of(work, call);
    sort->answered |= work->has_values;
    sort->declines += work->outcome == VERDICT_UNSUPPORTED;
    if (work->reply != NULL && shows_arithmetic(work->reply)) {
        fit_add_clue(search, work->reply, on_rule);
        return true;
    }
    if (work->reply != NULL && !case_rests_on_project_rule(&vector)) {
        work->broken = work->reply;
    }
    return false;
}

// `reach` is 0 for those that open the stage.
static void ask_several(fitting *work, fit_questioner *asker, fit_stage stage, int reach, bool on_rule)
{
    size_t answers = 0;
    for (size_t i = 0; i < MAX_DRAWS && answers < stages[stage].opening && work->broken == NULL; i++) {
        arena memory = {0};
        const qx_call call = fit_draw_question(asker, stage, reach != 0 ? reach : fit_opening_reach(asker, i), &memory);
        answers += is_worth_asking(work, asker->search, &call, on_rule, &memory) &&
                   ask(work, asker->search, &call, on_rule, &memory);
        arena_clear(&memory);
    }
}

// False if an answer contradicts the best arithmetic.
static bool withstands_rivals(fitting *work, fit_questioner *asker, fit_stage stage)
{
    fit_search *search = asker->search;
    fit_rivals rivals;
    fit_find_rivals(search, stage, &rivals);
    for (size_t i = 0; i < stages[stage].draws && rivals.count != 0 && search->misfit == 0 && work->broken == NULL; i++) {
        arena memory = {0};
        const qx_call call = fit_draw_question(asker, stage, fit_any_reach(asker), &memory);
        fit_rivals rest = rivals;
        if (is_worth_asking(work, search, &call, false, &memory) && fit_drop_parted(search, &call, &rest) &&
            ask(work, search, &call, false, &memory)) {
            rivals = rest;
        }
        arena_clear(&memory);
    }
    return search->misfit == 0;
}

static void part_rivals(fitting *work, fit_questioner *asker)
{
    size_t partings = 0;
    for (fit_stage stage = 0, settled = 0; settled < FIT_STAGE_COUNT && asker->search->misfit == 0 && partings < MAX_PARTINGS;
         stage = (stage + 1) % FIT_STAGE_COUNT) {
        if (!fit_has_stage(asker->search, stage) || withstands_rivals(work, asker, stage)) {
            settled++;
        } else {
            (void)fit_descend(asker->search, stage);
            settled = 0;
            partings++;
        }
    }
}

// The runtimes leave a sum beyond 32 bits undefined, so nothing there counts against a port. A chip
// may well define it, and then the file should say how.
static void look_past_32_bits(fitting *work, fit_questioner *asker)
{
    fit_search *search = asker->search;
    if (search->misfit != 0 || search->best.accumulator_bits != 0 || !qx_op_is_weighted(work->op)) {
        return;
    }
    const ref_arithmetic earlier = search->best;
    ask_several(work, asker, FIT_SUMS, 31, true);
    if (search->misfit != 0 && fit_descend(search, FIT_SUMS)) {
        part_rivals(work, asker);
    }
    if (search->misfit != 0) {
        fit_retreat(search, &earlier);
    }
}

// A bias reaches the end of a wide accumulator, but doesn't show what the products do there.
static void part_by_long_sums(fitting *work, fit_questioner *asker)
{
    fit_search *search = asker->search;
    const int held = search->best.accumulator_bits;
    const bool is_open = held != 0 ? held > FIT_SHORT_REACH && held <= 32 && search->best.overflow != REF_WRAPS
                                   : search->best.bias == REF_BIAS_AFTER_RESCALE;
    fit_rivals rivals = {0};
    if (is_open && search->misfit == 0 && qx_op_is_weighted(work->op)) {
        fit_find_rivals(search, FIT_SUMS, &rivals);
    }
    for (size_t i = 0; i < LONG_SUMS && rivals.count != 0 && search->misfit == 0; i++) {
        arena memory = {0};
        const qx_call call = fit_draw_long_sum(asker, held != 0 ? held - 1 : 29, &memory);
        if (is_worth_asking(work, search, &call, false, &memory) && fit_drop_parted(search, &call, &rivals)) {
            (void)ask(work, search, &call, false, &memory);
        }
        arena_clear(&memory);
    }
    if (search->misfit != 0) {
        (void)fit_descend(search, FIT_SUMS);
    }
}

static void experiment_on(fitting *work, fit_questioner *asker)
{
    fit_search *search = asker->search;
    for (fit_stage stage = 0; stage < FIT_STAGE_COUNT; stage++) {
        if (fit_has_stage(search, stage)) {
            ask_several(work, asker, stage, 0, false);
            (void)fit_descend(search, stage);
        }
    }
    if (work->answered[search->width]) {
        part_rivals(work, asker);
        look_past_32_bits(work, asker);
        part_by_long_sums(work, asker);
    }
}

static void keep_failure(fitting *work, const exhibit *failure)
{
    work->broken = shows_arithmetic(failure) ? work->broken : failure;
    work->failure_count += work->failure_count < KEPT_FAILURES;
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
    return work->since_failure < CASES_AFTER_A_FAILURE && (failure == NULL || work->outcome == VERDICT_MISMATCH);
}

// No result may contradict an answer that the port has given.
static void judge_earlier_answers(fitting *work)
{
    const scope earlier = {work->fit->known->of[work->op].answers, QX_BIT(work->askers[0].label), false};
    for (const exhibit *each = scope_next(&earlier, NULL); each != NULL; each = scope_next(&earlier, each)) {
        vector_case vector = case_of_call(&each->vector.call, work->memory);
        vector.id = each->vector.id;
        if (!case_rests_on_project_rule(&vector) && judge(&vector, &each->given).outcome != VERDICT_PASS) {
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
        fit_add_clue(&work->searches[ref_width_of(&work->failures[i]->vector.call)], work->failures[i], false);
    }
    work->found->questions += work->failure_count;
    for (ref_width width = 0; width < REF_WIDTH_COUNT; width++) {
        if (work->searches[width].misfit != 0) {
            if (fit_descend(&work->searches[width], FIT_ROUNDINGS)) {
                part_rivals(work, &work->askers[width]);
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
    if (!shows_arithmetic(failing)) {
        return "it fails in a way that is not arithmetic";
    }
    if (!fit_has_stage(&work->searches[0], FIT_ROUNDINGS)) {
        return "its answers are not the parent's, and a profile file has no settings for it";
    }
    return "no settings were found that give all its answers";
}

static void give_up(fitting *work, const exhibit *failing, const ref_arithmetic *nearest, bool from_suite)
{
    op_fit *found = work->found;
    found->outcome = FIT_FAILED;
    found->failing = failing;
    found->reason = reason_of(work, failing);
    found->nearest = shows_arithmetic(failing) ? *nearest : (ref_arithmetic){0};
    found->is_replayable = from_suite && ref_states_nothing(nearest);
}

// A case of the suite can be replayed, so it is the better example.
static void give_up_early(fitting *work, fit_search *stuck)
{
    const ref_arithmetic none[REF_WIDTH_COUNT] = {{0}};
    const exhibit *broken = work->broken;
    if (!passes_check(work, none) && (broken == NULL || work->broken != broken)) {
        give_up(work, broken != NULL ? work->broken : work->failures[0], none, true);
    } else {
        give_up(work, broken != NULL ? broken : fit_smallest_miss(stuck, none), none, false);
    }
}

// The operation's share of what was found last: at its other width, or else for another operation.
static ref_arithmetic sibling_of(const fitting *work, ref_width width)
{
    ref_arithmetic sibling = width == REF_16_BIT ? work->searches[REF_8_BIT].best : (ref_arithmetic){0};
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
    work->found->outcome = ref_states_nothing(&own[0]) && ref_states_nothing(&own[1]) ? FIT_AS_PARENT : FIT_OWN;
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
        experiment_on(work, &work->askers[width]);
        if (search->misfit != 0 || work->broken != NULL) {
            give_up_early(work, search);
            return;
        }
    }
    for (size_t checks = 1;; checks++) {
        const ref_arithmetic own[] = {work->searches[REF_8_BIT].best, work->searches[REF_16_BIT].best};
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
    *work = (fitting){.base.see = see, .fit = fit, .found = &fit->of[op], .op = op, .meter = meter, .memory = &scratch};
    work->run = (session){&tested, &work->counts, 1, .observers = &work->base};
    const qx_profile parent = fit->profile.parent;
    work->checked = arena_copy(&scratch, &fit->profile, 1, sizeof *work->checked);
    for (ref_width width = 0; width < REF_WIDTH_COUNT; width++) {
        work->searches[width] = fit_search_of(op, width, parent, &scratch);
        work->askers[width] = (fit_questioner){&work->searches[width], qx_defining_profile(op, parent),
                                               .seed = ~fit->request.seed};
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
