// Fuzzes in rounds: each has the next seed, and gives every operation and profile a turn.
#include "sweep/fuzz.h"

#include "explain/describe.h"
#include "transports/child.h"

// Round 0 is one case a turn, so that the shortest run reaches everything. Later turns are the
// smoke suite's, and now and then the standard suite's, which has every family.
#define STANDARD_EVERY 4
// What the port has never answered gets a turn only this often.
#define RETRY_EVERY 16

static void see(observer *base, const result *seen)
{
    fuzzer *self = (fuzzer *)base;
    const qx_call *call = &seen->vector->call;
    evidence_add(&self->kept, seen);
    if (seen->counted != STANDING_FAILED) {
        self->report->base.see(&self->report->base, seen);
    } else if (self->failures[call->op][call->profile] == NULL) {
        self->failures[call->op][call->profile] =
            exhibit_of(seen->vector, seen->given, &self->kept.memory);
    }
}

static bool is_over(const fuzzer *self)
{
    return child_clock() - self->started >= self->seconds ||
           tally_size(&self->counts.all) >= self->max_cases;
}

static bool take(void *user, const vector_case *vector)
{
    fuzzer *self = user;
    arena memory = {0};
    vector_case named = *vector;
    named.id = arena_print(&memory, "seed-%llu/%s",
                           (unsigned long long)(self->request.seed + self->rounds - 1), vector->id);
    session_take(&self->run, &named);
    arena_clear(&memory);
    progress_bar(self->meter, "fuzzing", child_clock() - self->started, self->seconds);
    return self->rounds > 1 && !is_over(self);
}

static bool has_turn(const fuzzer *self, uint64_t round, qx_op op, qx_profile profile)
{
    const tally *cell = &self->counts.cells[op][profile];
    const bool fruitless =
        tally_size(cell) != 0 && tally_all_skipped(cell) && !tally_all_skipped(&self->counts.all);
    return gen_selects(&self->request, op, profile) && (!fruitless || round % RETRY_EVERY == 1);
}

static void play_round(fuzzer *self)
{
    const uint64_t round = self->rounds++;
    const gen_suite suite = round % STANDARD_EVERY == STANDARD_EVERY - 1 ? GEN_STANDARD : GEN_SMOKE;
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        for (qx_op op = 0; op < QX_OP_COUNT && !is_over(self); op++) {
            const gen_request turn = {suite, self->request.seed + round, qx_op_set_of(op),
                                      QX_BIT(profile)};
            if (has_turn(self, round, op, profile)) {
                gen_cases(&turn, take, self);
            }
        }
    }
}

// Returns what stands for the failure's operation and profile in the file.
static const exhibit *save(fuzzer *self, const exhibit *failure)
{
    const qx_call *call = &failure->vector.call;
    for (size_t i = 0; i < self->saved_count; i++) {
        const qx_call *other = &self->saved[i]->vector.call;
        if (other->op == call->op && other->profile == call->profile) {
            return self->saved[i];
        }
    }
    if (self->saved_count == FUZZ_MAX_SAVED) {
        return failure;
    }
    progress_say(self->meter, "shrinking %s", qx_op_name(call->op));
    arena *memory = &self->kept.memory;
    exhibit *small = arena_copy(memory, shrink(self->tested, failure, memory), 1, sizeof *small);
    small->vector.id = failure->vector.id;
    small->vector.why = failure->vector.why;
    small->file = self->file;
    self->saved[self->saved_count++] = small;
    return small;
}

void fuzz(fuzzer *self)
{
    self->base.see = see;
    self->run = (session){&self->tested, &self->counts, 1, self->strict, .observers = &self->base};
    const selection chosen = {.ops = self->request.ops, .profiles = self->request.profiles};
    self->run.demands = demands_of(&chosen, 1, &self->kept.memory);
    self->started = child_clock();
    // If a whole cycle brings no case, the request selects none.
    while (!is_over(self) &&
           (self->rounds < STANDARD_EVERY || tally_size(&self->counts.all) != 0)) {
        play_round(self);
    }
    experimenter lab = experimenter_of(self->tested, &self->kept, DEFAULT_QUESTIONS, self->meter);
    self->findings = diagnose(&lab);
    for (finding *each = self->findings; each != NULL; each = each->next) {
        each->example = save(self, each->example);
    }
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        for (qx_op op = 0; op < QX_OP_COUNT; op++) {
            if (self->failures[op][profile] != NULL) {
                save(self, self->failures[op][profile]);
            }
        }
    }
    progress_erase(self->meter);
}

void fuzz_report(const fuzzer *self)
{
    terminal_report *report = self->report;
    for (size_t i = 0; i < self->saved_count; i++) {
        const exhibit *saved = self->saved[i];
        report->base.see(&report->base,
                         &(result){self->tested, 0, saved->file, &saved->vector, &saved->given,
                                   saved->judged, STANDING_FAILED, false});
    }
    terminal_report_explain(report, self->tested, self->findings, self->kept.dropped);
    if (self->saved_count != 0) {
        fprintf(report->stream, "Saved %zu failing case%s in ", self->saved_count,
                self->saved_count == 1 ? "" : "s");
        print_shell_word(report->stream, self->file);
        fputs(".\n", report->stream);
    }
    fprintf(
        report->stream, "Seeds %llu to %llu, %zu cases.\n", (unsigned long long)self->request.seed,
        (unsigned long long)(self->request.seed + self->rounds - 1), tally_size(&self->counts.all));
    terminal_report_finish(report, &self->run);
}

void fuzz_close(fuzzer *self)
{
    arena_clear(&self->kept.memory);
}
