// The suites catch every catalogued mistake.
#include <criterion/criterion.h>

#include "conformance/judge.h"
#include "ref/mistakes.h"
#include "vectors/generate.h"

typedef struct hunt {
    candidate *ports[256];
    bool caught[256];
    size_t count;
} hunt;

static bool try_on_survivors(void *user, const vector_case *vector)
{
    hunt *run = user;
    size_t survivors = 0;
    for (size_t i = 0; i < run->count; i++) {
        const ref_mistake *mistake = ref_mistake_at(i);
        if (!run->caught[i] &&
            ref_mistake_applies(mistake, vector->call.op, vector->call.profile) &&
            (mistake->project_rule || !case_rests_on_project_rule(vector))) {
            arena memory = {0};
            const answer given = run->ports[i]->ask(run->ports[i], vector, &memory);
            run->caught[i] = judge(vector, &given).outcome == VERDICT_MISMATCH;
            arena_clear(&memory);
        }
        survivors += !run->caught[i];
    }
    return survivors != 0;
}

static void expect_all_caught(gen_suite suite, uint64_t seed)
{
    hunt run = {0};
    for (; ref_mistake_at(run.count) != NULL; run.count++) {
        cr_assert_lt(run.count, QX_COUNT_OF(run.ports));
        run.ports[run.count] = candidate_of_mistake(ref_mistake_at(run.count));
    }
    cr_assert_geq(run.count, 50);
    gen_cases(&(gen_request){.suite = suite, .seed = seed}, try_on_survivors, &run);
    for (size_t i = 0; i < run.count; i++) {
        cr_expect(run.caught[i], "%s survives", ref_mistake_at(i)->name);
        run.ports[i]->close(run.ports[i]);
    }
}

Test(power, the_smoke_suite_catches_every_mistake)
{
    expect_all_caught(GEN_SMOKE, GEN_DEFAULT_SEED);
}

Test(power, the_standard_suite_catches_every_mistake_whatever_its_seed)
{
    expect_all_caught(GEN_STANDARD, GEN_DEFAULT_SEED);
    expect_all_caught(GEN_STANDARD, 2);
}

Test(power, every_mistake_has_its_own_name_a_cause_and_a_fix)
{
    for (size_t i = 0; ref_mistake_at(i) != NULL; i++) {
        const ref_mistake *mistake = ref_mistake_at(i);
        cr_expect_eq(ref_mistake_named(mistake->name), mistake);
        cr_expect(strncmp(mistake->cause, "The port", 8) == 0 && strchr(mistake->fix, '.') != NULL,
                  "%s", mistake->name);
    }
}
