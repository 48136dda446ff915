// Groups a port's mismatches into findings.
#include "explain/diagnosis.h"

static uint32_t failing_profiles(const scope *about)
{
    uint32_t profiles = 0;
    for (const exhibit *each = scope_next(about, NULL); each != NULL;
         each = scope_next(about, each)) {
        profiles |= each->judged.outcome != VERDICT_PASS ? QX_BIT(each->vector.call.profile) : 0;
    }
    return profiles;
}

// Wrong values teach more than a refusal, and a small case more than a large one.
static bool is_better_example(const exhibit *one, const exhibit *other)
{
    if (other == NULL || (one->judged.differing != 0) != (other->judged.differing != 0)) {
        return other == NULL || one->judged.differing != 0;
    }
    return call_bytes(&one->vector.call) <= call_bytes(&other->vector.call);
}

static const exhibit *worse_of(const exhibit *one, const exhibit *other)
{
    return other == NULL || one->judged.differing > other->judged.differing ? one : other;
}

static finding finding_on(const scope *about)
{
    finding found = {.ops = qx_op_set_of(about->first->vector.call.op),
                     .profiles = about->profiles,
                     .on_project_rules = true,
                     .matching = find_matches(about)};
    for (const exhibit *each = scope_next(about, NULL); each != NULL;
         each = scope_next(about, each)) {
        found.compared++;
        if (each->judged.outcome != VERDICT_PASS) {
            found.failed++;
            found.on_project_rules =
                found.on_project_rules && case_rests_on_project_rule(&each->vector);
            found.example = is_better_example(each, found.example) ? each : found.example;
            found.worst = worse_of(each, found.worst);
        }
    }
    return found;
}

static void add_finding(finding **findings, finding found, const scope *about, arena *memory)
{
    const qx_op op = about->first->vector.call.op;
    found.profiles_of[op] = found.profiles;
    for (finding *each = *findings; each != NULL; each = each->next) {
        if (matches_agree(&each->matching, &found.matching)) {
            qx_op_set_add(&each->ops, op);
            each->profiles |= found.profiles;
            each->profiles_of[op] |= found.profiles;
            each->worst = worse_of(found.worst, each->worst);
            each->compared += found.compared;
            each->failed += found.failed;
            each->on_project_rules = each->on_project_rules && found.on_project_rules;
            each->example =
                is_better_example(each->example, found.example) ? each->example : found.example;
            return;
        }
    }
    if (!is_explained(&found.matching)) {
        found.pattern = find_patterns(about, memory);
    }
    found.next = *findings;
    *findings = arena_copy(memory, &found, 1, sizeof found);
}

// One explanation for all profiles if there is one; else one for each profile that has its own, and
// a pattern for the rest. A port may depart from project rules besides, so those cases are left out
// unless they are the only failures or the same explanation covers them.
static void explain_operation(const exhibit *first, finding **findings, arena *memory)
{
    scope about = {first, ~UINT32_C(0), true};
    about.profiles = failing_profiles(&about);
    if (about.profiles == 0) {
        return;
    }
    finding whole = finding_on(&about);
    if (!is_explained(&whole.matching) && !whole.on_project_rules) {
        about.project_rules = false;
        about.profiles = failing_profiles(&about);
        whole = finding_on(&about);
    }
    scope rest = about;
    for (qx_profile profile = 0; !is_explained(&whole.matching) && profile < QX_PROFILE_COUNT;
         profile++) {
        const scope one = {first, about.profiles & QX_BIT(profile), about.project_rules};
        const finding own =
            one.profiles != 0 && one.profiles != about.profiles ? finding_on(&one) : (finding){0};
        if (is_explained(&own.matching)) {
            add_finding(findings, own, &one, memory);
            rest.profiles &= ~one.profiles;
        }
    }
    if (rest.profiles != 0) {
        add_finding(findings, rest.profiles == about.profiles ? whole : finding_on(&rest), &rest,
                    memory);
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

finding *diagnose(evidence *kept)
{
    finding *findings = NULL;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        explain_operation(kept->of[op], &findings, &kept->memory);
    }
    return most_failures_first(findings);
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

void investigation_conclude(investigation *inquiry)
{
    for (size_t i = 0; i < inquiry->count; i++) {
        inquiry->findings[i] = diagnose(&inquiry->kept[i]);
    }
}

void investigation_shrink(investigation *inquiry, candidate *const *tested, size_t most)
{
    for (size_t i = 0; i < inquiry->count; i++) {
        finding *each = inquiry->findings[i];
        for (size_t done = 0; each != NULL && done < most; each = each->next, done++) {
            each->shrunk = shrink(tested[i], each->example, &inquiry->kept[i].memory);
        }
    }
}

void investigation_close(investigation *inquiry)
{
    for (size_t i = 0; i < inquiry->count; i++) {
        arena_clear(&inquiry->kept[i].memory);
    }
}
