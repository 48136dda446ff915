// Asks a stage's questions and descends, and then parts the rivals that remain.
#include "fit_experiments.h"

#define DECLINES_OF_A_KIND 3
#define LONG_SUMS 4
#define MAX_PARTINGS 8
#define MAX_DRAWS 64 // for a stage's opening questions, of which the port may decline many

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

void fit_see(observer *self, const result *seen)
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

bool exhibit_shows_arithmetic(const exhibit *shown)
{
    return shown->judged.compared != 0 && shown->given.found.misdeed == QX_MISDEED_NONE;
}

static call_kind *kind_of(fitting *work, const qx_call *call)
{
    uint64_t key = call->outputs[0].type;
    for (size_t i = 0; i < call->input_count; i++) {
        key = key * 32 + 2 * (uint64_t)call->inputs[i].type +
              call->inputs[i].quantization.per_channel;
    }
    call_kind *each = work->kinds;
    while (each < work->kinds + FIT_KINDS - 1 && each->key != 0 && each->key != key) {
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
    const call_kind *sort = kind_of(work, call);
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
    vector.id =
        arena_print(memory, "%s/experiment/%zu", qx_op_name(work->op), ++work->found->questions);
    work->keeps_passes = true;
    session_take(&work->run, &vector);
    call_kind *sort = kind_of(work, call);
    sort->answered |= work->has_values;
    sort->declines += work->outcome == VERDICT_UNSUPPORTED;
    if (work->reply != NULL && exhibit_shows_arithmetic(work->reply)) {
        fit_add_clue(search, work->reply, on_rule);
        return true;
    }
    if (work->reply != NULL && !case_rests_on_project_rule(&vector)) {
        work->broken = work->reply;
    }
    return false;
}

// `reach` is 0 for those that open the stage.
static void ask_several(fitting *work, fit_questioner *asker, fit_stage stage, int reach,
                        bool on_rule)
{
    size_t answers = 0;
    for (size_t i = 0; i < MAX_DRAWS && answers < stages[stage].opening && work->broken == NULL;
         i++) {
        arena memory = {0};
        const qx_call call = fit_draw_question(
            asker, stage, reach != 0 ? reach : fit_opening_reach(asker, i), &memory);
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
    for (size_t i = 0; i < stages[stage].draws && rivals.count != 0 && search->misfit == 0 &&
                       work->broken == NULL;
         i++) {
        arena memory = {0};
        const qx_call call = fit_draw_question(asker, stage, fit_any_reach(asker), &memory);
        fit_rivals rest = rivals;
        if (is_worth_asking(work, search, &call, false, &memory) &&
            fit_drop_parted(search, &call, &rest) && ask(work, search, &call, false, &memory)) {
            rivals = rest;
        }
        arena_clear(&memory);
    }
    return search->misfit == 0;
}

void fit_part_rivals(fitting *work, fit_questioner *asker)
{
    size_t partings = 0;
    for (fit_stage stage = 0, settled = 0;
         settled < FIT_STAGE_COUNT && asker->search->misfit == 0 && partings < MAX_PARTINGS;
         stage = (stage + 1) % FIT_STAGE_COUNT) {
        if (!fit_has_stage(asker->search, stage) || withstands_rivals(work, asker, stage)) {
            settled++;
        } else {
            (void)fit_solve(asker->search, stage);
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
    if (search->misfit != 0 && fit_solve(search, FIT_SUMS)) {
        fit_part_rivals(work, asker);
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
    const bool is_open =
        held != 0 ? held > FIT_SHORT_REACH && held <= 32 && search->best.overflow != REF_WRAPS
                  : search->best.bias == REF_BIAS_AFTER_RESCALE;
    fit_rivals rivals = {0};
    if (is_open && search->misfit == 0 && qx_op_is_weighted(work->op)) {
        fit_find_rivals(search, FIT_SUMS, &rivals);
    }
    for (size_t i = 0; i < LONG_SUMS && rivals.count != 0 && search->misfit == 0; i++) {
        arena memory = {0};
        const qx_call call = fit_draw_long_sum(asker, held != 0 ? held - 1 : 29, &memory);
        if (is_worth_asking(work, search, &call, false, &memory) &&
            fit_drop_parted(search, &call, &rivals)) {
            (void)ask(work, search, &call, false, &memory);
        }
        arena_clear(&memory);
    }
    if (search->misfit != 0) {
        (void)fit_solve(search, FIT_SUMS);
    }
}

void fit_experiment(fitting *work, fit_questioner *asker)
{
    fit_search *search = asker->search;
    for (fit_stage stage = 0; stage < FIT_STAGE_COUNT; stage++) {
        if (fit_has_stage(search, stage)) {
            ask_several(work, asker, stage, 0, false);
            fit_descend(search, stage);
        }
    }
    if (search->misfit != 0 && !fit_solve(search, FIT_ROUNDINGS)) {
        return;
    }
    if (work->answered[search->width]) {
        fit_part_rivals(work, asker);
        look_past_32_bits(work, asker);
        part_by_long_sums(work, asker);
    }
}
