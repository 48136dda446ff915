// Groups a port's failures into findings.
#include "explain/diagnosis.h"

// So many findings get their example shrunk, with a tenth of the budget.
#define SHRUNK_FINDINGS 8
// With fewer questions than this, a study would confirm little.
#define QUESTIONS_OF_A_STUDY 3000

static uint32_t failing_profiles(const scope *about)
{
    uint32_t profiles = 0;
    for (const exhibit *each = scope_next(about, NULL); each != NULL;
         each = scope_next(about, each)) {
        profiles |= each->judged.outcome != VERDICT_PASS ? QX_BIT(each->vector.call.profile) : 0;
    }
    return profiles;
}

static bool has_cases_on_rules(const scope *about)
{
    for (const exhibit *each = scope_next(about, NULL); each != NULL;
         each = scope_next(about, each)) {
        if (case_rests_on_project_rule(&each->vector)) {
            return true;
        }
    }
    return false;
}

// Wrong values teach more than a refusal, and a small case more than a large one.
static bool is_better_example(const exhibit *one, const exhibit *other)
{
    if (other == NULL || one->is_experiment != other->is_experiment) {
        return other == NULL || other->is_experiment;
    }
    if ((one->judged.differing != 0) != (other->judged.differing != 0)) {
        return one->judged.differing != 0;
    }
    return call_bytes(&one->vector.call) <= call_bytes(&other->vector.call);
}

static const exhibit *worse_of(const exhibit *one, const exhibit *other)
{
    if (other != NULL && one->is_experiment != other->is_experiment) {
        return one->is_experiment ? other : one;
    }
    return other == NULL || one->judged.differing > other->judged.differing ? one : other;
}

static finding tally_of(const scope *about)
{
    finding found = {.ops = qx_op_set_of(about->first->vector.call.op),
                     .profiles = about->profiles,
                     .on_project_rules = true};
    found.profiles_of[about->first->vector.call.op] = about->profiles;
    for (const exhibit *each = scope_next(about, NULL); each != NULL;
         each = scope_next(about, each)) {
        found.compared += !each->is_experiment;
        if (each->judged.outcome != VERDICT_PASS) {
            found.failed += !each->is_experiment;
            found.on_project_rules =
                found.on_project_rules && case_rests_on_project_rule(&each->vector);
            found.example = is_better_example(each, found.example) ? each : found.example;
            found.worst = worse_of(each, found.worst);
        }
    }
    return found;
}

static bool can_ask_about(const experimenter *lab, const finding *found)
{
    return can_experiment(lab) && follows_reference(found->example);
}

static finding finding_on(experimenter *lab, const scope *about)
{
    finding found = tally_of(about);
    found.matching = lab->budget != 0 && follows_reference(found.example)
                         ? settle_matches(lab, about, &lab->kept->memory)
                         : find_matches(about);
    return found;
}

static bool are_same_phrases(const char *const *a, const char *const *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(a[i], b[i]) != 0) {
            return false;
        }
    }
    return true;
}

// Kernels share code, so one condition in one step of two operations is one fault.
static bool are_alike(const finding *a, const finding *b)
{
    const explained_class *one = a->studied;
    const explained_class *other = b->studied;
    if (is_explained(&a->matching) || is_explained(&b->matching) || one == NULL || other == NULL) {
        return matches_agree(&a->matching, &b->matching);
    }
    return !qx_op_set_has(&a->ops, b->example->vector.call.op) && one->condition.count != 0 &&
           one->symptoms == other->symptoms && one->step.step == other->step.step &&
           one->condition.count == other->condition.count &&
           are_same_phrases(one->condition.phrases, other->condition.phrases, one->condition.count);
}

// The size comes first, as in the pattern of a recording.
static patterns pattern_of_class(const explained_class *told, arena *memory)
{
    const exhibit *widest = NULL;
    for (const exhibit *each = told->members; each != NULL; each = each->next) {
        widest = widest == NULL || each->judged.widest > widest->judged.widest ? each : widest;
    }
    patterns said = {0};
    if (widest != NULL && widest->judged.widest != 0) {
        const bool in_ulp =
            qx_type_in(widest->vector.call.outputs[widest->judged.output].type, QX_FLOAT_TYPES);
        said.phrases[said.count++] = spell_widest(widest->judged.widest, in_ulp, memory);
    }
    if (fails_everywhere(told)) {
        said.phrases[said.count++] = "in calls of all sizes and kinds";
    }
    for (size_t i = 0; i < told->condition.count && said.count < MAX_PATTERNS; i++) {
        said.phrases[said.count++] = told->condition.phrases[i];
    }
    return said;
}

// Both classes' members and counts, with the first's shrunk case.
static const explained_class *joined(const explained_class *one, const explained_class *other,
                                     arena *memory)
{
    explained_class *both = arena_copy(memory, one, 1, sizeof *one);
    both->meeting += other->meeting;
    both->meeting_failed += other->meeting_failed;
    both->experiments += other->experiments;
    both->has_siblings = one->has_siblings || other->has_siblings;
    exhibit **end = &both->members;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = other->members;
    return both;
}

static void join_findings(finding *kept, const finding *other, arena *memory)
{
    const qx_op op = other->example->vector.call.op;
    // Classes of one operation count the same passes.
    const bool counted = other->studied != NULL && qx_op_set_has(&kept->ops, op);
    qx_op_set_add(&kept->ops, op);
    kept->profiles |= other->profiles;
    kept->profiles_of[op] |= other->profiles;
    kept->worst = worse_of(other->worst, kept->worst);
    kept->compared += counted ? 0 : other->compared;
    kept->failed += other->failed;
    kept->on_project_rules = kept->on_project_rules && other->on_project_rules;
    if (is_explained(&kept->matching) || kept->studied == NULL || other->studied == NULL) {
        // A name speaks for both, and the condition of one doesn't.
        kept->studied = NULL;
        kept->shrunk = NULL;
        kept->pattern = (patterns){0};
        kept->example =
            is_better_example(kept->example, other->example) ? kept->example : other->example;
    } else {
        kept->studied = joined(kept->studied, other->studied, memory);
        kept->pattern = pattern_of_class(kept->studied, memory);
    }
}

static void add_finding(finding **findings, finding found, arena *memory)
{
    if (found.example == NULL) {
        return;
    }
    for (finding *each = *findings; each != NULL; each = each->next) {
        if (are_alike(each, &found)) {
            join_findings(each, &found, memory);
            return;
        }
    }
    found.next = *findings;
    *findings = arena_copy(memory, &found, 1, sizeof found);
}

// What naming leaves of an operation.
typedef struct leftover {
    scope unnamed;
    uint32_t named; // profiles
} leftover;

// One name for all profiles if there is one; else one for each profile that has its own. A port may
// depart from project rules besides, so those cases are left out unless they are the only failures
// or the same name covers them.
static leftover name_operation(experimenter *lab, qx_op op, finding **findings)
{
    arena *memory = &lab->kept->memory;
    scope about = {lab->kept->of[op], ~UINT32_C(0), true};
    about.profiles = failing_profiles(&about);
    if (about.profiles == 0) {
        return (leftover){about, 0};
    }
    const scope of_runtimes = {about.first,
                               failing_profiles(&(scope){about.first, ~UINT32_C(0), false}), false};
    const bool has_rules = has_cases_on_rules(&about);
    finding whole = finding_on(lab, &about);
    if (!is_explained(&whole.matching) && of_runtimes.profiles != 0) {
        about = of_runtimes;
        whole = has_rules ? finding_on(lab, &about) : whole;
    }
    if (names_a_symptom(&whole.matching) && can_ask_about(lab, &whole)) {
        return (leftover){about, 0}; // its classes get the name, and a condition besides
    }
    leftover rest = {about, is_explained(&whole.matching) ? about.profiles : 0};
    if (rest.named != 0) {
        add_finding(findings, whole, memory);
    }
    for (qx_profile profile = 0; !is_explained(&whole.matching) && profile < QX_PROFILE_COUNT;
         profile++) {
        const scope one = {about.first, about.profiles & QX_BIT(profile), about.project_rules};
        const finding own = one.profiles != 0 && one.profiles != about.profiles
                                ? finding_on(lab, &one)
                                : (finding){0};
        if (is_explained(&own.matching)) {
            add_finding(findings, own, memory);
            rest.named |= one.profiles;
        }
    }
    rest.unnamed.profiles &= ~rest.named;
    return rest;
}

static size_t cases_of(const evidence *kept, qx_op op, uint32_t profiles, bool project_rules)
{
    size_t count = 0;
    for (size_t list = 0; list < 2; list++) {
        const scope all = {list == 0 ? kept->of[op] : kept->unanswered[op], profiles,
                           project_rules || list != 0};
        for (const exhibit *each = scope_next(&all, NULL); each != NULL;
             each = scope_next(&all, each)) {
            count += !each->is_experiment;
        }
    }
    return count;
}

static void study_operation(experimenter *lab, qx_op op, leftover rest, finding **findings)
{
    arena *memory = &lab->kept->memory;
    const scope silent = {lab->kept->unanswered[op], ~UINT32_C(0), true};
    const finding unnamed = rest.unnamed.profiles != 0 ? tally_of(&rest.unnamed) : (finding){0};
    if (!can_ask_about(lab,
                       unnamed.example != NULL ? &unnamed : &(finding){.example = silent.first})) {
        if (unnamed.example != NULL) {
            finding recorded = unnamed;
            recorded.pattern = find_patterns(&rest.unnamed, memory);
            add_finding(findings, recorded, memory);
        }
        if (silent.first != NULL && lab->budget != 0) {
            const scope failing = {silent.first, failing_profiles(&silent), true};
            finding unstudied = tally_of(&failing);
            unstudied.compared = cases_of(lab->kept, op, failing.profiles, true);
            add_finding(findings, unstudied, memory);
        }
        return;
    }
    scope about = rest.unnamed;
    about.profiles |= failing_profiles(&silent);
    for (const explained_class *told = find_classes(lab, op, &about, rest.named, memory);
         told != NULL; told = told->next) {
        scope members = {told->members, ~UINT32_C(0), true};
        members.profiles = failing_profiles(&members);
        const bool answered =
            (told->symptoms & (QX_BIT(SYMPTOM_CRASH) | QX_BIT(SYMPTOM_HANG))) == 0 &&
            told->shrunk->judged.outcome == VERDICT_MISMATCH;
        const bool misbehaves = told->shrunk->given.found.misdeed != QX_MISDEED_NONE;
        finding found = (told->has_siblings || misbehaves) && answered ? finding_on(lab, &members)
                                                                       : tally_of(&members);
        found.compared = cases_of(lab->kept, op, members.profiles, about.project_rules);
        found.studied = told;
        found.shrunk = told->shrunk;
        found.pattern = pattern_of_class(told, memory);
        add_finding(findings, found, memory);
    }
}

static finding *most_failures_first(finding *unsorted)
{
    finding *sorted = NULL;
    while (unsorted != NULL) {
        finding *moved = unsorted;
        unsorted = moved->next;
        finding **place = &sorted;
        while (*place != NULL && (*place)->failed > moved->failed) {
            place = &(*place)->next;
        }
        moved->next = *place;
        *place = moved;
    }
    return sorted;
}

typedef struct shrinking {
    experimenter *lab;
    bool on_rules;
} shrinking;

static const exhibit *ask_part(void *user, const qx_call *part, arena *scratch)
{
    const shrinking *job = user;
    const exhibit *shown =
        (job->on_rules ? experiment_on_rules : experiment)(job->lab, part, scratch);
    return shown != NULL && shown->judged.differing != 0 ? shown : NULL;
}

static void shrink_examples(experimenter *lab, finding *each)
{
    for (size_t done = 0; each != NULL && done < SHRUNK_FINDINGS; each = each->next, done++) {
        if (each->shrunk == NULL) {
            shrinking job = {lab, case_rests_on_project_rule(&each->example->vector)};
            each->shrunk = shrink_with(each->example, ask_part, &job);
        }
    }
}

// A port that answers nothing has no condition to find.
static bool has_answered(const evidence *kept)
{
    bool any = false;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        any = any || kept->of[op] != NULL;
    }
    return any;
}

finding *diagnose(experimenter *lab)
{
    finding *findings = NULL;
    leftover rest[QX_OP_COUNT];
    bool open[QX_OP_COUNT];
    size_t open_count = 0;
    const bool answers = has_answered(lab->kept);
    const size_t whole = experiments_limit(lab, lab->budget / 3);
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        const bool silent = answers && lab->kept->unanswered[op] != NULL;
        rest[op] = name_operation(lab, op, &findings);
        open[op] = rest[op].unnamed.profiles != 0 || silent;
        open_count += open[op];
    }
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (open[op]) {
            lab->limit = whole - (findings != NULL ? whole / 10 : 0);
            const size_t share =
                lab->spent < lab->limit ? (lab->limit - lab->spent) / open_count-- : 0;
            experiments_limit(lab, share > QUESTIONS_OF_A_STUDY ? share : QUESTIONS_OF_A_STUDY);
            study_operation(lab, op, rest[op], &findings);
        }
    }
    lab->limit = whole;
    findings = most_failures_first(findings);
    shrink_examples(lab, findings);
    if (lab->meter != NULL) {
        progress_erase(lab->meter);
    }
    return findings;
}

const finding *finding_with_case(const finding *findings, const vector_case *vector)
{
    for (; findings != NULL; findings = findings->next) {
        const bool may_hold =
            findings->studied != NULL && qx_op_set_has(&findings->ops, vector->call.op);
        for (const exhibit *each = may_hold ? findings->studied->members : NULL; each != NULL;
             each = each->next) {
            if (each->judged.outcome != VERDICT_PASS && strcmp(each->vector.id, vector->id) == 0 &&
                each->vector.call.profile == vector->call.profile) {
                return findings;
            }
        }
    }
    return NULL;
}

static void see(observer *self, const result *seen)
{
    if (!seen->tested->built_in || ((investigation *)self)->includes_built_in) {
        evidence_add(&((investigation *)self)->kept[seen->candidate_index], seen);
    }
}

investigation investigation_of(size_t candidates, arena *memory)
{
    return (investigation){
        .base.see = see,
        .kept = arena_take(memory, candidates, sizeof(evidence)),
        .findings = arena_take(memory, candidates, sizeof(finding *)),
        .count = candidates,
    };
}

void investigation_conclude(investigation *inquiry, candidate *const *tested, size_t questions,
                            progress *meter)
{
    for (size_t i = 0; i < inquiry->count; i++) {
        experimenter lab = experimenter_of(tested[i], &inquiry->kept[i], questions, meter);
        lab.types = inquiry->types;
        inquiry->findings[i] = diagnose(&lab);
    }
}

void investigation_close(investigation *inquiry)
{
    for (size_t i = 0; i < inquiry->count; i++) {
        arena_clear(&inquiry->kept[i].memory);
    }
}
