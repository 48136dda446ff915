// The benchmark's check of outputs, and its peers.
#include <criterion/criterion.h>
#include <string.h>

#include "cases.h"
#include "command.h"
#include "lineup.h"
#include "measure.h"
#include "ref/ref.h"

static case_list list;
static arena memory;
static measurements results;
static problem trouble;

static void clear(void)
{
    arena_clear(&list.memory);
    arena_clear(&memory);
}

TestSuite(bench, .fini = clear);

static qx_call call_named(const char *name)
{
    list.count = 0;
    case_list_fill(&list);
    size_t i = 0;
    while (i < list.count && strcmp(list.cases[i].name, name) != 0) {
        i++;
    }
    cr_assert_lt(i, list.count, "no case is named %s", name);
    return list.cases[i].build(list.cases[i].recipe, &memory).call;
}

static qx_status flip_last_code(void *self, const qx_call *call)
{
    const qx_status status = ref_port.run(self, call);
    ((uint8_t *)call->outputs[0].data)[4095] ^= 1;
    return status;
}

static qx_status write_nothing(void *self, const qx_call *call)
{
    (void)self;
    (void)call;
    return QX_OK;
}

// The port under test follows a correct one, whose answer it must not inherit.
static bool measure_against_reference(qx_status (*run)(void *, const qx_call *), fidelity outputs)
{
    const qx_call call = call_named("quantize/4096");
    const entrant entrants[] = {
        {.port = ref_port},
        {.port = ref_port},
        {.port = {.name = "suspect", .run = run}, .outputs = outputs},
    };
    return measure(&call, entrants, 3, 0, &results, &trouble);
}

Test(bench, one_wrong_element_of_an_exact_port_fails_the_run)
{
    cr_assert_not(measure_against_reference(flip_last_code, MUST_MATCH));
    cr_assert_str_eq(trouble.text, "port suspect differs from the reference in 1 of its elements");
}

Test(bench, a_port_that_writes_nothing_fails_the_run)
{
    cr_assert_not(measure_against_reference(write_nothing, MUST_MATCH));
}

Test(bench, the_wrong_elements_of_a_peer_are_counted)
{
    cr_assert(measure_against_reference(flip_last_code, MAY_DIFFER));
    cr_assert_eq(results.count, 3);
    cr_assert_eq(results.of[2].differing, 1);
}

Test(bench, every_port_computes_the_same_thing_where_the_arithmetic_agrees)
{
    static const char *const names[] = {
        "quantize-xnnpack/4096",
        "dequantize/4096",
        "f16/4096",
        "requantize/4096",
        "symmetric/last",
        "quantize-channels/341x64x3",
        "dequantize-channels/341x64x3",
    };
    lineup ports;
    cr_assert(lineup_open(&ports, &(options){.threads = 1}, &trouble));
    for (size_t n = 0; n < sizeof names / sizeof names[0]; n++) {
        const qx_call call = call_named(names[n]);
        cr_assert(measure(&call, ports.entrants, ports.count, 0, &results, &trouble), "%s: %s",
                  names[n], trouble.text);
        cr_assert_geq(results.count, 3);
        for (size_t i = 0; i < results.count; i++) {
            cr_expect_eq(results.of[i].differing, 0, "%s on %s", results.of[i].who->port.name,
                         names[n]);
        }
    }
}

#define BENCH BUILD_DIR "/bench/qx-bench --filter add/16384 "

Test(bench, a_saved_run_is_compared_and_a_users_port_is_timed, .init = enter_scratch,
     .fini = leave_scratch)
{
    expect_success("MISTAKE=wraps " BENCH "--port " BUILD_DIR
                   "/conformance/tests/libmistaken-port.so --save a.jsonl");
    expect_contains(read_file("a.jsonl", NULL),
                    "{\"case\":\"add/16384\",\"port\":\"unknown\",\"ns\":");
    write_text("b.jsonl", "\xef\xbb\xbf{\"case\":\"add/16384\",\"port\":\"lib\",\"ns\":7}\r\n\r\n");
    cr_expect_str_eq(expect_success(BENCH "--compare b.jsonl --json | grep -o 'saved_ns.*'"),
                     "saved_ns\":7.0}\n");
    write_text("c.jsonl", "{\"case\":\"add/16384\"}\n");
    expect_refusal(BENCH "--compare c.jsonl --save a.jsonl", "c.jsonl:1: ");
    expect_refusal(BENCH "--threads many", "--threads: 'many'");
}
