// Descends over groups of settings: each group tries all its values while the others stay. The
// whole space has billions of points, and the largest group two thousand.
#include "fit_search.h"

#include "ref/own_steps.h"
#include "ref/ref.h"

// A few seconds. It is counted, not timed, so that every machine finds the same.
#define MAX_WORK UINT64_C(600000000)
#define WORK_OF_A_CALL 200
#define WORK_OF_AN_OUTPUT 20

#define MAX_GROUP 4
#define AT(name) (offsetof(ref_arithmetic, name) + 1)

// Settings that only make sense together, or that can stand in for each other.
typedef struct group {
    fit_stage stage;
    bool has_rivals;        // small enough to list all its values that fit
    size_t keys[MAX_GROUP]; // AT of each; then 0
} group;

static const group groups[] = {
    {FIT_ROUNDINGS, false, {AT(first_rounding), AT(rounding), AT(output_zero_point), AT(bias)}},
    {FIT_ROUNDINGS, true, {AT(first_rounding), AT(rounding)}},
    {FIT_ROUNDINGS, true, {AT(output_zero_point), AT(bias)}},
    {FIT_SUMS, true, {AT(accumulator_bits), AT(overflow)}},
    {FIT_SUMS, true, {AT(overflow), AT(order), AT(bias), AT(input_zero_point)}},
    {FIT_SUMS, false, {AT(accumulator_bits), AT(overflow), AT(bias), AT(input_zero_point)}},
    {FIT_MULTIPLIER, true, {AT(multiplier), AT(multiplier_bits), AT(multiplier_from)}},
    {FIT_MULTIPLIER, true, {AT(multiplier_rounding), AT(multiplier_from), AT(multiplier_carry)}},
    {FIT_MULTIPLIER, true, {AT(first_rounding), AT(multiplier_carry)}},
    {FIT_MULTIPLIER,
     false,
     {AT(multiplier), AT(multiplier_bits), AT(multiplier_rounding), AT(multiplier_from)}},
    {FIT_MULTIPLIER, false, {AT(multiplier), AT(multiplier_bits), AT(rounding)}},
};

typedef struct fit_clue {
    const exhibit *shown;
    qx_call call; // with outputs to compute into
    bool strict;
    struct fit_clue *next;
} fit_clue;

fit_search fit_search_of(qx_op op, ref_width width, qx_profile parent, arena *memory)
{
    ref_profile *trial = arena_take(memory, 1, sizeof *trial);
    trial->parent = parent;
    return (fit_search){.op = op, .width = width, .trial = trial, .memory = memory};
}

static uint64_t work_of(const qx_call *call)
{
    const uint64_t outputs = qx_elements_of(&call->outputs[0]);
    uint64_t terms = 4 * (uint64_t)qx_elements_of(&call->inputs[0]);
    if (qx_op_is_weighted(call->op) && outputs != 0) {
        const qx_shape *shape = &call->outputs[0].shape;
        terms = outputs / shape->dims[shape->rank - 1] * qx_elements_of(&call->inputs[1]);
    }
    return WORK_OF_A_CALL + WORK_OF_AN_OUTPUT * outputs + terms;
}

bool fit_compute(fit_search *search, const ref_arithmetic *own, const qx_call *call, bool *on_rule)
{
    search->trial->arithmetic[search->op][search->width] = *own;
    search->work += work_of(call);
    ref_run run = {.profile = search->trial};
    const bool computed = ref_compute(call, &run) == QX_OK;
    if (on_rule != NULL) {
        *on_rule = run.rule != NULL;
    }
    return computed;
}

static qx_call with_new_outputs(const qx_call *call, arena *memory)
{
    qx_tensor *outputs = arena_copy(memory, call->outputs, call->output_count, sizeof *outputs);
    for (size_t i = 0; i < call->output_count; i++) {
        outputs[i].data =
            arena_take(memory, qx_bytes_of(outputs[i].type, qx_elements_of(&outputs[i])), 1);
    }
    qx_call copy = *call;
    copy.outputs = outputs;
    return copy;
}

// A difference counts by its length in bits, so that nearer is better even where all are wrong.
static uint64_t misfit_on(fit_search *search, const ref_arithmetic *own, const fit_clue *clue)
{
    bool on_rule = false;
    if (!fit_compute(search, own, &clue->call, &on_rule)) {
        return 64 * (uint64_t)qx_elements_of(&clue->call.outputs[0]);
    }
    const vector_case wanted = {.call = clue->call, .any_nan = clue->shown->vector.any_nan};
    const answer *given = &clue->shown->given;
    uint64_t bits = 0;
    for (size_t k = 0; k < clue->call.output_count && (clue->strict || !on_rule); k++) {
        const qx_tensor *output = &clue->call.outputs[k];
        const bool same = memcmp(output->data, given->outputs[k], qx_tensor_bytes(output)) == 0;
        for (size_t i = same ? 0 : qx_elements_of(output); i-- > 0;) {
            for (uint64_t gap = gap_at(&wanted, given, k, i).size; gap != 0; gap /= 2) {
                bits++;
            }
        }
    }
    return bits;
}

// Stops once it is above `most`. The answer that took it there is the first to try next time.
static uint64_t misfit_of(fit_search *search, const ref_arithmetic *own, uint64_t most)
{
    uint64_t total = 0;
    for (fit_clue **place = &search->clues; *place != NULL; place = &(*place)->next) {
        fit_clue *clue = *place;
        total += misfit_on(search, own, clue);
        if (total > most) {
            *place = clue->next;
            clue->next = search->clues;
            search->clues = clue;
            break;
        }
    }
    return total;
}

void fit_add_clue(fit_search *search, const exhibit *shown, bool strict)
{
    fit_clue *clue = arena_take(search->memory, 1, sizeof *clue);
    *clue = (fit_clue){shown, with_new_outputs(&shown->vector.call, search->memory), strict,
                       search->clues};
    search->clues = clue;
    search->misfit += misfit_on(search, &search->best, clue);
}

void fit_retreat(fit_search *search, const ref_arithmetic *earlier)
{
    for (fit_clue **place = &search->clues; *place != NULL;) {
        if ((*place)->strict) {
            *place = (*place)->next;
        } else {
            place = &(*place)->next;
        }
    }
    search->best = search->last_exact = *earlier;
    search->misfit = 0;
}

fit_misses fit_misses_of(fit_search *search, const ref_arithmetic *own)
{
    fit_misses misses = {0};
    for (const fit_clue *clue = search->clues; clue != NULL; clue = clue->next) {
        if (misfit_on(search, own, clue) == 0) {
            continue;
        }
        if (misses.count++ == 0 || work_of(&clue->call) < work_of(&misses.smallest->vector.call)) {
            misses.smallest = clue->shown;
        }
    }
    return misses;
}

// Among values that nothing tells apart, those that hardware is likelier to have come first.
static unsigned rarity_of(const ref_setting *setting, uint8_t value)
{
    if (setting->values.count == 0) {
        return value % 8 == 0 ? 0 : value % 8 == 7 ? 1 : 2;
    }
    if (setting->values.count < REF_TO_ODD) {
        return value - 1U;
    }
    return value == REF_TIES_UP || value == REF_FLOOR                                     ? 0
           : value == REF_TIES_AWAY || value == REF_TIES_EVEN || value == REF_TOWARD_ZERO ? 1
                                                                                          : 2;
}

// The parent's own, then the sibling, whose entry it can share; then fewer settings, more in common
// with the sibling, and likelier values.
static unsigned complexity_of(const fit_search *search, const ref_arithmetic *own)
{
    unsigned total = 0;
    for (size_t i = 0; i < REF_SETTING_COUNT; i++) {
        const ref_setting *setting = &ref_settings[i];
        const uint8_t value = ref_setting_value(own, setting);
        if (value != 0) {
            total += 1024 + 64 * (value != ref_setting_value(&search->sibling, setting)) +
                     rarity_of(setting, value);
        }
    }
    return total != 0 && memcmp(own, &search->sibling, sizeof *own) == 0 ? 1 : total;
}

static bool is_valid(const fit_search *search, const ref_arithmetic *own)
{
    return ref_check_arithmetic(own, search->op, search->trial->parent).key == NULL;
}

// Gives a group's values what they need of the other settings, and takes away what they rule out.
static bool mend(const fit_search *search, const group *varied, ref_arithmetic *own)
{
    if (varied->keys[0] == AT(multiplier)) {
        const bool has_shift = own->multiplier == REF_BITS || own->multiplier == REF_POWER_OF_TWO;
        const bool is_new = own->multiplier != search->best.multiplier;
        own->multiplier_carry = has_shift ? own->multiplier_carry : 0;
        if (own->multiplier == 0 && is_new) {
            own->multiplier_rounding = own->multiplier_from = 0;
        } else if (own->multiplier != 0 && !has_shift) {
            const qx_method *method = qx_method_of(search->op, search->trial->parent);
            own->rounding = ref_completed(own, method, false).rounding;
            own->first_rounding = 0;
        }
    }
    return is_valid(search, own);
}

static const ref_setting *setting_at(size_t key)
{
    const ref_setting *setting = ref_settings;
    while (setting->offset + 1 != key) {
        setting++;
    }
    return setting;
}

// The first value of these is the default, which is the same as stating none.
static bool starts_with_default(size_t key)
{
    return key == AT(multiplier_from) || key == AT(multiplier_carry) || key == AT(order) ||
           key == AT(bias) || key == AT(output_zero_point) || key == AT(input_zero_point);
}

static ref_arithmetic first_in(const group *varied, const ref_arithmetic *around)
{
    ref_arithmetic own = *around;
    for (size_t k = 0; k < MAX_GROUP && varied->keys[k] != 0; k++) {
        ref_set_setting(&own, setting_at(varied->keys[k]), 0);
    }
    return own;
}

// Counts through the group's values like an odometer; false after the last.
static bool next_in(qx_op op, const group *varied, ref_arithmetic *own)
{
    for (size_t k = 0; k < MAX_GROUP && varied->keys[k] != 0; k++) {
        const ref_setting *setting = setting_at(varied->keys[k]);
        const uint8_t value = ref_setting_value(own, setting);
        const int next =
            value != 0 ? value + 1 : setting->least + starts_with_default(varied->keys[k]);
        if (next <= setting->most && ref_op_takes(op, setting)) {
            ref_set_setting(own, setting, (uint8_t)next);
            return true;
        }
        ref_set_setting(own, setting, 0);
    }
    return false;
}

static bool take_if_better(fit_search *search, const ref_arithmetic *own)
{
    const bool simpler = complexity_of(search, own) < complexity_of(search, &search->best);
    if ((!simpler && search->misfit == 0) || search->work > MAX_WORK ||
        memcmp(own, &search->best, sizeof *own) == 0) {
        return false;
    }
    const uint64_t most = search->misfit - !simpler;
    const uint64_t misfit = misfit_of(search, own, most);
    if (misfit <= most) {
        search->best = *own;
        search->misfit = misfit;
    }
    return misfit <= most;
}

static bool descend_in(fit_search *search, const group *varied)
{
    bool moved = false;
    ref_arithmetic counter = first_in(varied, &search->best);
    do {
        ref_arithmetic own = counter;
        moved |= mend(search, varied, &own) && take_if_better(search, &own);
    } while (next_in(search->op, varied, &counter));
    return moved;
}

// `own` with the lender's settings of some stages, a QX_BIT each.
static ref_arithmetic borrowed(qx_op op, ref_arithmetic own, const ref_arithmetic *lender,
                               uint32_t stages)
{
    for (const group *each = groups; each < groups + QX_COUNT_OF(groups); each++) {
        for (size_t k = 0;
             k < MAX_GROUP && each->keys[k] != 0 && (stages & QX_BIT(each->stage)) != 0; k++) {
            const ref_setting *setting = setting_at(each->keys[k]);
            ref_set_setting(&own, setting,
                            ref_op_takes(op, setting) ? ref_setting_value(lender, setting) : 0);
        }
    }
    return own;
}

static bool try_borrowing(fit_search *search)
{
    const ref_arithmetic lenders[] = {{0}, search->sibling};
    bool moved = false;
    for (uint32_t stages = 1; stages < QX_BIT(FIT_STAGE_COUNT); stages++) {
        for (size_t i = 0; i < QX_COUNT_OF(lenders); i++) {
            const ref_arithmetic own = borrowed(search->op, search->best, &lenders[i], stages);
            moved |= is_valid(search, &own) && take_if_better(search, &own);
        }
    }
    return moved;
}

void fit_descend(fit_search *search, fit_stage first)
{
    size_t at = 0;
    while (groups[at].stage != first) {
        at++;
    }
    // Every move lowers the misfit or the complexity, so this ends.
    (void)try_borrowing(search);
    do {
        for (size_t unmoved = 0; unmoved < QX_COUNT_OF(groups);
             at = (at + 1) % QX_COUNT_OF(groups)) {
            unmoved = descend_in(search, &groups[at]) ? 1 : unmoved + 1;
        }
    } while (try_borrowing(search));
    search->last_exact = search->misfit == 0 ? search->best : search->last_exact;
}

bool fit_solve(fit_search *search, fit_stage first)
{
    fit_descend(search, first);
    // A wrong setting that makes up for another can trap the descent. It starts again without them.
    const ref_arithmetic trapped = search->best;
    for (fit_stage stage = 0; stage < FIT_STAGE_COUNT && search->misfit != 0; stage++) {
        const ref_arithmetic start = borrowed(search->op, trapped, &(ref_arithmetic){0},
                                              QX_BIT(stage) | QX_BIT(FIT_MULTIPLIER));
        if (memcmp(&start, &trapped, sizeof start) != 0 && is_valid(search, &start)) {
            search->best = start;
            search->misfit = misfit_of(search, &start, UINT64_MAX);
            fit_descend(search, stage == FIT_MULTIPLIER ? FIT_ROUNDINGS : stage);
        }
    }
    return search->misfit == 0;
}

void fit_find_rivals(fit_search *search, fit_stage stage, fit_rivals *rivals)
{
    rivals->count = 0;
    for (const group *each = groups; each < groups + QX_COUNT_OF(groups); each++) {
        ref_arithmetic counter = first_in(each, &search->best);
        for (bool more = each->stage == stage && each->has_rivals;
             more && rivals->count < FIT_MAX_RIVALS && search->work <= MAX_WORK;
             more = next_in(search->op, each, &counter)) {
            ref_arithmetic own = counter;
            if (mend(search, each, &own) && memcmp(&own, &search->best, sizeof own) != 0 &&
                misfit_of(search, &own, 0) == 0) {
                rivals->each[rivals->count++] = own;
            }
        }
    }
}

bool fit_drop_parted(fit_search *search, const qx_call *call, fit_rivals *rivals)
{
    arena memory = {0};
    const qx_call ours = with_new_outputs(call, &memory);
    const qx_call theirs = with_new_outputs(call, &memory);
    const size_t before = rivals->count;
    const bool computed = fit_compute(search, &search->best, &ours, NULL);
    for (size_t i = before; computed && search->work <= MAX_WORK && i-- > 0;) {
        bool same = fit_compute(search, &rivals->each[i], &theirs, NULL);
        for (size_t k = 0; same && k < call->output_count; k++) {
            same = memcmp(ours.outputs[k].data, theirs.outputs[k].data,
                          qx_tensor_bytes(&ours.outputs[k])) == 0;
        }
        if (!same) {
            rivals->each[i] = rivals->each[--rivals->count];
        }
    }
    arena_clear(&memory);
    return rivals->count != before;
}

bool fit_has_stage(const fit_search *search, fit_stage stage)
{
    const ref_arithmetic samples[FIT_STAGE_COUNT] = {
        [FIT_ROUNDINGS] = {.rounding = REF_FLOOR},
        [FIT_SUMS] = {.accumulator_bits = 24, .overflow = REF_WRAPS},
        [FIT_MULTIPLIER] = {.multiplier = REF_POWER_OF_TWO},
    };
    return is_valid(search, &samples[stage]);
}
