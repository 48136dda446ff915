// Tests an arithmetic against a port's answers, and keeps those that fit in order of likelihood.
#include <math.h>

#include "match_search.h"

#define FAILURES_THAT_CONFIRM 8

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

static bool leaves_unwritten(const ref_combination *arithmetic)
{
    bool leaves = false;
    for (size_t i = 0; i < arithmetic->count; i++) {
        leaves |= arithmetic->parts[i]->symptom == REF_LEAVES_UNWRITTEN;
    }
    return leaves;
}

vector_case case_as(const ref_combination *arithmetic, const vector_case *vector,
                    const answer *filler, arena *memory)
{
    vector_case supposed = {.call = vector->call, .any_nan = vector->any_nan};
    qx_call *call = &supposed.call;
    qx_tensor *outputs = arena_copy(memory, call->outputs, call->output_count, sizeof *outputs);
    for (size_t i = 0; i < call->output_count; i++) {
        outputs[i].data = arena_take(memory, qx_tensor_bytes(&outputs[i]), 1);
        if (filler != NULL && filler->outputs[i] != NULL && leaves_unwritten(arithmetic)) {
            fill_like_the_end(&outputs[i], filler->outputs[i]);
        }
    }
    call->outputs = outputs;
    supposed.error = ref_compute_as(arithmetic, call, NULL);
    return supposed;
}

vector_case prediction_of(const ref_combination *arithmetic, const vector_case *vector,
                          const answer *filler, arena *memory)
{
    const vector_case supposed = case_as(arithmetic, vector, filler, memory);
    ref_combination in_label = *arithmetic;
    in_label.has_profile = false;
    return supposed.error != QX_OK && arithmetic->has_profile
               ? case_as(&in_label, vector, filler, memory)
               : supposed;
}

bool cases_answer_alike(const vector_case *one, const vector_case *other)
{
    bool alike = one->error == other->error;
    for (size_t i = 0; alike && one->error == QX_OK && i < one->call.output_count; i++) {
        const size_t bytes = qx_tensor_bytes(&one->call.outputs[i]);
        alike = bytes == 0 ||
                memcmp(one->call.outputs[i].data, other->call.outputs[i].data, bytes) == 0;
    }
    return alike;
}

static bool gives_the_answer(const ref_combination *arithmetic, const exhibit *shown,
                             qx_status *status)
{
    arena memory = {0};
    answer given = shown->given;
    const vector_case supposed = case_as(arithmetic, &shown->vector, &given, &memory);
    if (leaves_unwritten(arithmetic) && given.found.misdeed == QX_MISDEED_UNSTABLE) {
        given.found.misdeed = QX_MISDEED_NONE;
    }
    *status = supposed.error;
    // Where a refusal was due, not every transport brings the values that came instead.
    const bool same =
        shown->vector.error != QX_OK
            ? supposed.error == given.found.status && given.found.misdeed == QX_MISDEED_NONE
            : judge(&supposed, &given).outcome == VERDICT_PASS;
    arena_clear(&memory);
    return same;
}

static bool has_symptom(ref_symptom symptom, const exhibit *shown)
{
    const qx_call *call = &shown->vector.call;
    const qx_findings *found = &shown->given.found;
    return symptom == REF_DEPENDS_ON_ALIGNMENT
               ? found->misdeed == QX_MISDEED_ALIGNMENT
               : found->misdeed == QX_MISDEED_WROTE_AFTER && found->slot >= call->input_count &&
                     found->slot < call->input_count + call->output_count;
}

bool arithmetic_reproduces(const ref_combination *arithmetic, const exhibit *shown)
{
    const qx_call *call = &shown->vector.call;
    const bool passed = shown->judged.outcome == VERDICT_PASS;
    if (shown->given.transport_status != VERDICT_PASS) {
        return false;
    }
    if (arithmetic->count != 0 && ref_mistake_is_about_buffers(arithmetic->parts[0])) {
        return passed || has_symptom(arithmetic->parts[0]->symptom, shown);
    }
    bool departs = arithmetic->has_profile;
    for (size_t i = 0; i < arithmetic->count; i++) {
        departs |= ref_mistake_applies(arithmetic->parts[i], call->op, call->profile);
    }
    qx_status status = QX_OK;
    if (!departs || gives_the_answer(arithmetic, shown, &status)) {
        return departs || passed;
    }
    if (status == QX_OK || !arithmetic->has_profile) {
        return false;
    }
    ref_combination in_label = *arithmetic;
    in_label.has_profile = false;
    return in_label.count == 0 ? passed : gives_the_answer(&in_label, shown, &status);
}

bool mistake_reproduces(const ref_mistake *mistake, const exhibit *shown)
{
    return arithmetic_reproduces(&(ref_combination){.count = 1, .parts = {mistake}}, shown);
}

bool matches_reproduce(const matches *matching, const exhibit *shown)
{
    return is_explained(matching) && arithmetic_reproduces(matching->rivals, shown);
}

// Lower is likelier: a runtime's profile, fewer mistakes, commoner ones, and earlier ones.
static long long rank_of(const ref_combination *arithmetic)
{
    const bool of_no_runtime =
        arithmetic->has_profile && ref_runtime_of(arithmetic->profile) == NULL;
    long long rarity = REF_MAX_PARTS;
    long long places = arithmetic->has_profile ? arithmetic->profile : 0;
    for (size_t i = 0; i < arithmetic->count; i++) {
        rarity += arithmetic->parts[i]->likelihood;
        places += (long long)ref_mistake_index(arithmetic->parts[i]);
    }
    const long long mistakes = of_no_runtime ? REF_MAX_PARTS + 1 : (long long)arithmetic->count;
    return mistakes << 32 | rarity << 16 | places;
}

void add_rival(matches *matching, const ref_combination *rival)
{
    size_t place = 0;
    for (; place < matching->rival_count && rank_of(&matching->rivals[place]) <= rank_of(rival);
         place++) {
        if (ref_combinations_equal(&matching->rivals[place], rival)) {
            return;
        }
    }
    if (place < MAX_RIVALS) {
        matching->rival_count += matching->rival_count < MAX_RIVALS;
        memmove(&matching->rivals[place + 1], &matching->rivals[place],
                (matching->rival_count - 1 - place) * sizeof *rival);
        matching->rivals[place] = *rival;
    }
}

void keep_rivals(matches *matching, uint32_t kept)
{
    matches left = {.op = matching->op, .unconfirmed = matching->unconfirmed};
    for (size_t i = 0; i < matching->rival_count; i++) {
        const ref_combination *rival = &matching->rivals[i];
        if ((kept & QX_BIT(i)) != 0) {
            left.profiles |= rival->count == 0 ? QX_BIT(rival->profile) : 0;
            left.alike |= (matching->alike & QX_BIT(i)) != 0 ? QX_BIT(left.rival_count) : 0;
            left.rivals[left.rival_count++] = *rival;
        }
    }
    const ref_combination *first = left.rivals;
    for (int stock = 0; stock < 2; stock++) {
        for (size_t i = 0; i < first->count; i++) {
            if ((ref_stock_of(first, first->parts[i], left.op) != NULL) == stock) {
                left.mistakes[left.mistake_count++] = first->parts[i];
            }
        }
    }
    *matching = left;
}

// What it takes to guess which of an answer's elements are wrong, and how.
static double bits_of_failure(const exhibit *shown)
{
    const judgement *judged = &shown->judged;
    if (judged->differing == 0) {
        // Few arithmetics accept what must be refused, and many refuse what they don't define.
        return shown->vector.error != QX_OK ? 12 : 0;
    }
    const double wrong = (double)judged->differing;
    return wrong * log2((double)judged->compared / wrong) +
           fmin(wrong, 8) * (judged->widest > 1 ? 3 : 1);
}

bool explains_wrong_values(const matches *matching, const docket *all)
{
    return is_explained(matching) && all->failures != 0 &&
           (matching->mistake_count == 0 || !ref_mistake_is_about_buffers(matching->mistakes[0]));
}

bool needs_confirming(const matches *matching, const docket *all)
{
    return explains_wrong_values(matching, all) && all->failures < FAILURES_THAT_CONFIRM;
}

bool is_beyond_chance(const matches *matching, const docket *all)
{
    if (!explains_wrong_values(matching, all)) {
        return true;
    }
    // Choosing a part takes about 6 bits, and a profile 2. The rest is the margin.
    const ref_combination *first = matching->rivals;
    double needed = 2 + 8 * (double)first->count + 4 * first->has_profile;
    for (size_t i = 0; i < all->failures && needed > 0; i++) {
        needed -= bits_of_failure(all->entries[i].shown);
    }
    return needed <= 0;
}

matches find_matches(const scope *about)
{
    arena memory = {0};
    const docket all = docket_of(about, NULL, 0, &memory);
    matches found = search_docket(&all);
    found.unconfirmed = needs_confirming(&found, &all);
    const bool named = is_beyond_chance(&found, &all);
    arena_clear(&memory);
    return named ? found : (matches){0};
}

bool matches_agree(const matches *one, const matches *other)
{
    return is_explained(one) && is_explained(other) && one->profiles == other->profiles &&
           ref_combinations_equal(one->rivals, other->rivals) &&
           one->unconfirmed == other->unconfirmed &&
           mistakes_to_fix(one) == mistakes_to_fix(other) &&
           stock_of_matches(one).runtime == stock_of_matches(other).runtime;
}

bool narrow_matches(matches *kept, const matches *other)
{
    uint32_t shared = 0;
    for (size_t i = 0; i < kept->rival_count; i++) {
        for (size_t j = 0; j < other->rival_count; j++) {
            shared |= ref_combinations_equal(&kept->rivals[i], &other->rivals[j]) ? QX_BIT(i) : 0;
        }
    }
    matches both = *kept;
    both.alike = (shared & 1) != 0 ? both.alike : 0;
    keep_rivals(&both, shared);
    // What is a runtime's arithmetic in one operation may be a mistake in the other.
    matches there = both;
    there.op = other->op;
    keep_rivals(&there, UINT32_MAX);
    if (!matches_agree(&both, &there)) {
        return false;
    }
    *kept = both;
    return true;
}

bool call_parts_matches(const matches *matching, const qx_call *call)
{
    arena memory = {0};
    const vector_case asked = {.call = *call};
    vector_case first = {0};
    bool apart = false;
    for (size_t i = 0; matching->rival_count > 1 && !apart && i < matching->rival_count; i++) {
        const ref_combination *rival = &matching->rivals[i];
        if (rival->count != 0 && ref_mistake_is_about_buffers(rival->parts[0])) {
            break;
        }
        const vector_case next = prediction_of(rival, &asked, NULL, &memory);
        first = i == 0 ? next : first;
        apart = !cases_answer_alike(&first, &next);
    }
    arena_clear(&memory);
    return apart;
}

size_t mistakes_to_fix(const matches *matching)
{
    size_t count = 0;
    while (count < matching->mistake_count &&
           ref_stock_of(matching->rivals, matching->mistakes[count], matching->op) == NULL) {
        count++;
    }
    return count;
}

stock_match stock_of_matches(const matches *matching)
{
    const ref_combination *first = matching->rivals;
    const size_t own = mistakes_to_fix(matching);
    if (own < matching->mistake_count) {
        const ref_stock *stock = ref_stock_of(first, matching->mistakes[own], matching->op);
        return (stock_match){stock->runtime, stock->has_profile, stock->profile};
    }
    const char *runtime = first->has_profile ? ref_runtime_of(first->profile) : NULL;
    return (stock_match){runtime, runtime != NULL, first->profile};
}
