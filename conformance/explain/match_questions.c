// Puts the arithmetics that fit a port's answers to fresh questions. Generated cases are computed
// in each rival, and the port is asked only those on which they differ from each other or from the
// right answer.
#include "explain/experiments.h"
#include "match_search.h"
#include "vectors/generate.h"

#define FRESH_SEED 0x6e616d65
#define MAX_SEARCHES 6
#define MAX_QUESTION_COST 2000000

// For each part of the likeliest rival, the answers that it must help to foretell: to be called
// confirmed, and to end the asking.
#define LEAST_CONFIRMATIONS 4
#define ENOUGH_CONFIRMATIONS 24

// A smaller docket may never have met what parts a name from its near neighbours. With so many
// questions to spare, the port then gets a few of every family, right or wrong.
#define WHOLE_SUITE 200
#define QUESTIONS_TO_SPARE 2000

#define SMOKE_SEEDS 4
#define QUESTIONS_OF_A_FAMILY 3
#define MAX_ANSWERS 512
#define MAX_DECLINED 256

typedef struct hearing {
    experimenter *lab;
    const scope *about;
    const docket *all;
    matches found;
    uint32_t standing;          // QX_BIT of each rival that no answer has contradicted
    uint32_t apart[MAX_RIVALS]; // for each, those from which some case parts it
    bool on_rules;
    bool has_other_faults; // the port fails cases of the operation that are out of scope
    bool tours_families;
    size_t wanted;
    size_t confirmations[REF_MAX_PARTS + 1]; // for each part, and then for its profile
    size_t set_aside;
    size_t declined[2]; // by whether the question would have parted rivals
    const exhibit *answers[2 * MAX_ANSWERS];
    size_t answer_count;
    // The cases that are being offered:
    qx_profile label;
    size_t offered;
    char family[96];
    size_t asked_of_family[2]; // by whether they confirm a part
} hearing;

static size_t likeliest(const hearing *h)
{
    size_t first = 0;
    while ((h->standing & QX_BIT(first)) == 0) {
        first++;
    }
    return first;
}

static size_t least_confirmations(const hearing *h)
{
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < arithmetic_size(&h->found.rivals[likeliest(h)]); i++) {
        least = h->confirmations[i] < least ? h->confirmations[i] : least;
    }
    return least;
}

static bool wants_confirming(const hearing *h)
{
    return (h->tours_families || least_confirmations(h) < h->wanted) &&
           h->answer_count < MAX_ANSWERS && h->declined[0] < MAX_DECLINED && can_experiment(h->lab);
}

static bool is_open(const hearing *h)
{
    return h->standing != 0 && (wants_confirming(h) || (h->standing & (h->standing - 1)) != 0);
}

static bool is_in_scope(const scope *about, const exhibit *shown)
{
    const exhibit *each = scope_next(about, NULL);
    while (each != NULL && each != shown) {
        each = scope_next(about, each);
    }
    return each != NULL;
}

static uint32_t borne_out_by(const hearing *h, const exhibit *shown)
{
    uint32_t borne_out = 0;
    for (size_t i = 0; i < h->found.rival_count; i++) {
        if ((h->standing & QX_BIT(i)) != 0 && arithmetic_reproduces(&h->found.rivals[i], shown)) {
            borne_out |= QX_BIT(i);
        }
    }
    return borne_out;
}

static void keep_answer(hearing *h, const exhibit *shown)
{
    if (h->answer_count < QX_COUNT_OF(h->answers)) {
        h->answers[h->answer_count++] = shown;
    }
}

// `shown_parts` has the QX_BIT of each part of the likeliest rival that the call would bear out.
static void ask(hearing *h, const qx_call *call, bool parts, uint32_t shown_parts, arena *scratch)
{
    const exhibit *shown = (h->on_rules ? experiment_on_rules : experiment)(h->lab, call, scratch);
    if (shown == NULL || shown->given.transport_status != VERDICT_PASS) {
        h->declined[parts] += shown != NULL ? MAX_DECLINED / 4 : 1;
        return;
    }
    const uint32_t borne_out = borne_out_by(h, shown);
    // A wrong answer may be another fault's. A right one always counts against a rival.
    const bool failed = shown->judged.outcome != VERDICT_PASS;
    if (borne_out == 0 && failed && h->has_other_faults && h->set_aside < MAX_ANSWERS &&
        !is_in_scope(h->about, shown)) {
        h->set_aside++;
        return;
    }
    const bool holds = (borne_out & QX_BIT(likeliest(h))) != 0;
    for (size_t i = 0; i < QX_COUNT_OF(h->confirmations); i++) {
        h->confirmations[i] = holds ? h->confirmations[i] + ((shown_parts & QX_BIT(i)) != 0) : 0;
    }
    h->standing = borne_out;
    keep_answer(h, shown);
}

// Notes which rivals the case parts. Returns the QX_BIT of each part of the likeliest that still
// lacks confirmations, and without which it would answer otherwise.
static uint32_t foretell(hearing *h, const vector_case *vector, bool *parts, arena *scratch)
{
    vector_case foretold[MAX_RIVALS];
    for (size_t i = 0; i < h->found.rival_count; i++) {
        if ((h->standing & QX_BIT(i)) == 0) {
            continue;
        }
        foretold[i] = prediction_of(&h->found.rivals[i], vector, NULL, scratch);
        for (size_t j = 0; j < i; j++) {
            if ((h->standing & QX_BIT(j)) != 0 && !cases_answer_alike(&foretold[i], &foretold[j])) {
                h->apart[j] |= QX_BIT(i);
                *parts = true;
            }
        }
    }
    const ref_combination *first = &h->found.rivals[likeliest(h)];
    const size_t size = arithmetic_size(first);
    uint32_t shown_parts = 0;
    for (size_t i = 0; i < size; i++) {
        if (h->confirmations[i] < h->wanted * (h->tours_families ? 4 : 1)) {
            const ref_combination rest = without_part(first, i);
            const vector_case lesser =
                size == 1 ? *vector : prediction_of(&rest, vector, NULL, scratch);
            shown_parts |= cases_answer_alike(&foretold[likeliest(h)], &lesser) ? 0 : QX_BIT(i);
        }
    }
    return shown_parts;
}

// An id is its family, a slash and a number.
static void note_family(hearing *h, const char *id)
{
    const char *slash = strrchr(id, '/');
    char family[sizeof h->family];
    snprintf(family, sizeof family, "%.*s", slash != NULL ? (int)(slash - id) : 0, id);
    if (strcmp(family, h->family) != 0) {
        memcpy(h->family, family, sizeof family);
        h->asked_of_family[0] = h->asked_of_family[1] = 0;
    }
}

static bool consider(void *user, const vector_case *offered)
{
    hearing *h = user;
    h->offered++;
    if (h->standing == 0) {
        return false; // a generator may finish the step that it is in
    }
    note_family(h, offered->id);
    const bool may_confirm =
        wants_confirming(h) && h->asked_of_family[true] < QUESTIONS_OF_A_FAMILY;
    if (offered->error != QX_OK || cost_of_call(&offered->call) > MAX_QUESTION_COST ||
        (!may_confirm && (h->standing & (h->standing - 1)) == 0)) {
        return is_open(h);
    }
    arena scratch = {0};
    qx_call call = offered->call;
    call.profile = h->label;
    const vector_case vector =
        offered->call.profile == h->label ? *offered : case_of_call(&call, &scratch);
    if (vector.error == QX_OK && (h->on_rules || !case_rests_on_project_rule(&vector))) {
        bool parts = false;
        const uint32_t shown_parts = foretell(h, &vector, &parts, &scratch);
        const bool confirms = shown_parts != 0;
        parts = parts && h->declined[1] < MAX_DECLINED;
        const bool tours = h->tours_families && h->asked_of_family[false] == 0;
        if ((parts || (may_confirm && (confirms || tours))) &&
            h->answer_count < QX_COUNT_OF(h->answers) && can_experiment(h->lab)) {
            h->asked_of_family[confirms]++;
            ask(h, &vector.call, parts, shown_parts, &scratch);
        }
    }
    arena_clear(&scratch);
    return is_open(h);
}

// A label for which the suite has no cases gets those of tflm.
static void offer_suite(hearing *h, gen_suite suite, uint64_t seed)
{
    for (h->label = 0; h->label < QX_PROFILE_COUNT && is_open(h); h->label++) {
        if ((h->all->labels & QX_BIT(h->label)) == 0) {
            continue;
        }
        gen_request request = {suite, seed, qx_op_set_of(h->all->op), QX_BIT(h->label)};
        h->offered = 0;
        gen_cases(&request, consider, h);
        if (h->offered == 0) {
            request.profiles = QX_BIT(QX_PROFILE_TFLM);
            gen_cases(&request, consider, h);
        }
        h->tours_families = false; // one label's families are much like the next one's
    }
}

// A port that is made for one model may answer nothing else.
static void offer_likenesses(hearing *h, uint64_t seed)
{
    const qx_call *model = &h->all->entries[0].shown->vector.call;
    if (is_open(h) && least_confirmations(h) < LEAST_CONFIRMATIONS &&
        gen_like_check(model, NULL) == QX_OK) {
        h->label = model->profile;
        h->declined[0] = 0;
        gen_like(model, "like", &(gen_request){.suite = GEN_FULL, .seed = seed}, consider, h);
    }
}

// The scope may be one class of failures. The operation's right answers speak against a rival all
// the same.
static void hear_the_rest(hearing *h)
{
    const scope whole = {.first = h->lab->kept->of[h->all->op],
                         .profiles = h->all->labels,
                         .project_rules = h->on_rules};
    const bool is_whole = h->about->first == whole.first;
    h->has_other_faults = false;
    for (const exhibit *each = scope_next(&whole, NULL); each != NULL && !is_whole;
         each = scope_next(&whole, each)) {
        if (each->judged.outcome == VERDICT_PASS) {
            h->standing = borne_out_by(h, each);
            if (h->standing == 0) {
                keep_answer(h, each);
                return;
            }
        } else if (!h->has_other_faults && !each->is_experiment) {
            h->has_other_faults = borne_out_by(h, each) == 0;
        }
    }
}

static void hear(hearing *h, uint64_t seed)
{
    h->standing = QX_BIT(h->found.rival_count) - 1;
    memset(h->apart, 0, sizeof h->apart);
    memset(h->confirmations, 0, sizeof h->confirmations);
    h->set_aside = h->declined[0] = h->declined[1] = 0;
    h->tours_families = false;
    h->on_rules = false;
    for (size_t i = 0; i < h->found.rivals->count; i++) {
        h->on_rules |= h->about->project_rules && h->found.rivals->parts[i]->project_rule;
    }
    hear_the_rest(h);
    const bool can_spare = h->lab->spent + QUESTIONS_TO_SPARE < h->lab->limit;
    h->wanted = can_spare ? ENOUGH_CONFIRMATIONS : 2 * LEAST_CONFIRMATIONS;
    // The smoke suite's few cases are the most varied.
    for (uint64_t i = 0; i < SMOKE_SEEDS && can_experiment(h->lab); i++) {
        offer_suite(h, GEN_SMOKE, seed + 1 + i);
    }
    h->tours_families = can_spare && h->all->count < WHOLE_SUITE;
    offer_suite(h, GEN_STANDARD, seed);
    offer_likenesses(h, seed);
}

matches settle_matches(experimenter *lab, const scope *about, arena *memory)
{
    hearing h = {.lab = lab, .about = about};
    for (uint64_t round = 0; round < MAX_SEARCHES; round++) {
        const docket all = docket_of(about, h.answers, h.answer_count, memory);
        h.all = &all;
        h.found = search_docket(&all);
        if (!explains_wrong_values(&h.found, &all)) {
            return h.found;
        }
        hear(&h, FRESH_SEED + round * (SMOKE_SEEDS + 1));
        if (h.standing == 0) {
            continue;
        }
        const size_t confirmations = least_confirmations(&h);
        h.found.alike = ~h.apart[likeliest(&h)];
        h.found.unconfirmed =
            confirmations < LEAST_CONFIRMATIONS && needs_confirming(&h.found, &all);
        keep_rivals(&h.found, h.standing);
        const docket heard = docket_of(about, h.answers, h.answer_count, memory);
        const bool holds = h.set_aside <= confirmations && is_beyond_chance(&h.found, &heard);
        return holds ? h.found : (matches){0};
    }
    return (matches){0};
}
