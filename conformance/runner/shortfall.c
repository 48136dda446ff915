// Decides whether a run compared enough to pass, and says what it lacks.
#include "runner/session.h"

#define NOTHING_COMPARED "No output element was compared"

static void add_demand(demand ***end, const char *option, const char *value, selection cases,
                       size_t candidate_count, arena *memory)
{
    demand *added = arena_take(memory, 1, sizeof *added);
    *added = (demand){.spelling = arena_print(memory, "%s %.200s", option, value),
                      .cases = cases,
                      .met = arena_take(memory, candidate_count, sizeof(bool))};
    **end = added;
    *end = &added->next;
}

demand *demands_of(const selection *chosen, size_t candidate_count, arena *memory)
{
    demand *first = NULL;
    demand **end = &first;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (qx_op_set_has(&chosen->ops, op)) {
            add_demand(&end, "--op", qx_op_name(op), (selection){.ops = qx_op_set_of(op)},
                       candidate_count, memory);
        }
    }
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        if ((chosen->profiles & QX_BIT(profile)) != 0) {
            add_demand(&end, "--profile", qx_profile_name(profile),
                       (selection){.profiles = QX_BIT(profile)}, candidate_count, memory);
        }
    }
    for (qx_type type = 0; type < qx_type_names.count; type++) {
        if (qx_type_in(type, chosen->types)) {
            add_demand(&end, "--type", qx_type_name(type), (selection){.types = QX_ONLY(type)},
                       candidate_count, memory);
        }
    }
    for (size_t i = 0; i < chosen->id_count; i++) {
        add_demand(&end, "--id", chosen->ids[i], (selection){.ids = &chosen->ids[i], .id_count = 1},
                   candidate_count, memory);
    }
    return first;
}

const char *tally_shortfall(const tally *counts)
{
    if (counts->elements != 0 || counts->reproduced != 0) {
        return NULL;
    }
    if (tally_size(counts) == 0) {
        return NOTHING_COMPARED ": no case is chosen.";
    }
    if (counts->standings[STANDING_FAILED] != 0) {
        return NOTHING_COMPARED ".";
    }
    if (counts->standings[STANDING_KNOWN] != 0) {
        return NOTHING_COMPARED ", but for known failures.";
    }
    if (counts->standings[STANDING_PASSED] != 0) {
        return NOTHING_COMPARED ": only refusals and empty tensors passed.";
    }
    if (counts->standings[STANDING_EXCUSED] != 0) {
        return NOTHING_COMPARED ": the only answers differ on this project's own rules.";
    }
    return NOTHING_COMPARED ": every case was skipped.";
}

static const char *ids_of(const case_roll *roll, arena *memory)
{
    const char *ids = roll->ids[0];
    for (size_t i = 1; i < roll->count && i < NAMED_CASES; i++) {
        ids = arena_print(memory, "%s, %s", ids, roll->ids[i]);
    }
    return roll->count > NAMED_CASES ? arena_print(memory, "%s and more", ids) : ids;
}

// `before`, which may be NULL, and then a sentence on the roll unless it is empty.
static const char *with_roll(const char *before, const char *subject, const case_roll *roll,
                             const char *advice, arena *memory)
{
    if (roll->count == 0) {
        return before;
    }
    return arena_print(memory, "%s%s%s: %zu (%s). %s", before != NULL ? before : "",
                       before != NULL ? " " : "", subject, roll->count, ids_of(roll, memory),
                       advice);
}

static const char *absences_in_words(const score *kept, bool either_release, arena *memory)
{
    const size_t stale = kept->all.verdicts[VERDICT_STALE];
    return arena_print(
        memory,
        "Records are missing for %zu of %zu cases%s: %s. Name the files or the suite that "
        "were recorded, or give --partial if a part is meant.%s",
        kept->absent.count, tally_size(&kept->all),
        stale != 0 ? arena_print(memory, " (%zu with a stale one, of another call)", stale) : "",
        ids_of(&kept->absent, memory),
        stale != 0 && either_release ? " If the model was recorded in tflm, give --profile tflm."
                                     : "");
}

static const char *lack_of_comparisons(const session *run, size_t candidate_index, arena *memory)
{
    const score *kept = &run->scores[candidate_index];
    if (kept->absent.count != 0) {
        return absences_in_words(kept, run->either_release, memory);
    }
    if (tally_shortfall(&kept->all) != NULL) {
        return tally_shortfall(&kept->all);
    }
    const char *unmet = NULL;
    for (const demand *each = run->demands; each != NULL; each = each->next) {
        if (!each->met[candidate_index]) {
            unmet = unmet != NULL ? arena_print(memory, "%s, %s", unmet, each->spelling)
                                  : each->spelling;
        }
    }
    return unmet != NULL ? arena_print(memory, NOTHING_COMPARED " for %s.", unmet) : NULL;
}

const char *session_shortfall(const session *run, size_t candidate_index, arena *memory)
{
    const score *kept = &run->scores[candidate_index];
    const char *words = lack_of_comparisons(run, candidate_index, memory);
    words = with_roll(words, "Cases not tried, since the port had stopped answering",
                      &kept->untried, "Select them with --op or --id.", memory);
    words = with_roll(words, "Known failures that now fail differently", &kept->changed,
                      "They count as failed.", memory);
    return with_roll(words, "Known failures that have gone", &kept->gone,
                     "Renew the baseline with --save-failures.", memory);
}

bool session_succeeded(const session *run)
{
    arena memory = {0};
    bool succeeded = run->candidate_count != 0;
    for (size_t i = 0; succeeded && i < run->candidate_count; i++) {
        succeeded = run->scores[i].all.standings[STANDING_FAILED] == 0 &&
                    session_shortfall(run, i, &memory) == NULL;
    }
    arena_clear(&memory);
    return succeeded;
}
