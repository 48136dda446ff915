// The charts of qx-bench.
#include <math.h>
#include <stdlib.h>

#include "parsed.h"

#define LINE(name, port, ns, more)                                                                 \
    "{\"case\":\"" name "\",\"port\":\"" port "\",\"ns\":" ns                                      \
    ",\"work\":4096,\"unit\":\"Gelem/s\",\"yardstick\":\"xnnpack\"" more "}\n"
#define EXACT ",\"differing\":0"

TestSuite(charts, .init = enter_scratch, .fini = leave_scratch);

// Of the last element that the path selects, whose outline starts with "Mx y".
static double x_of(const char *path)
{
    return strtod(strrchr(parsed("out/ratios.svg", path), 'M') + 1, NULL);
}

Test(charts, ratios_lie_on_a_logarithmic_axis_and_inexact_ports_are_hollow)
{
    write_text("run.jsonl", LINE("a", "ref", "9000", EXACT) LINE("a", "lib", "25", EXACT)
                                LINE("a", "xnnpack", "100", EXACT)
                                    LINE("a", "onednn", "200", ",\"differing\":5"));
    cr_expect_str_empty(expect_success(BENCH "--from run.jsonl --svg out"));
    const double one = x_of(".//path[@class='level']/@d");
    const double four = x_of("g/path[@class='mark c0']/@d");
    const double half = x_of("g/path[@class='mark c2 inexact']/@d");
    cr_expect_eq(x_of("g/path[@class='mark c1']/@d"), one);
    cr_expect_gt(four, one);
    cr_expect_eq(lround(100 * (four - one) / (one - half)), 200);
    const char *words = parsed("out/ratios.svg", ".//text");
    expect_contains(words, "\n4.00×\n");
    expect_contains(words, "\nagainst xnnpack\n");
    expect_contains(words, "A hollow mark is inexact");
    expect_contains(parsed("out/throughput.svg", ".//text"), "None of these cases");
}

Test(charts, a_curve_runs_through_its_sizes_in_order)
{
    write_text("run.jsonl", LINE("q/4096", "xnnpack", "10", EXACT ",\"size\":4096")
                                LINE("q/1024", "xnnpack", "100", EXACT ",\"size\":1024")
                                    LINE("qq/512", "xnnpack", "1", EXACT ",\"size\":512"));
    expect_success(BENCH "--from run.jsonl --svg out");
    cr_expect_str_eq(parsed("out/throughput.svg", ".//text[@class='heading']"), "q\nqq\n");
    char *at = (char *)parsed("out/throughput.svg", ".//polyline/@points");
    double numbers[4];
    for (size_t i = 0; i < 4; i++, at++) {
        numbers[i] = strtod(at, &at);
    }
    cr_expect_lt(numbers[0], numbers[2]);
    cr_expect_gt(numbers[1], numbers[3], "the faster point is higher");
    // Only the usual sizes get a row of ratios.
    cr_expect_str_eq(expect_success("grep -o '>q[^<]*<' out/ratios.svg"), ">q/4096<\n");
}

Test(charts, a_saved_run_draws_what_the_run_drew)
{
    expect_success(BENCH "--filter f16/512 --save run.jsonl --svg live");
    expect_success(BENCH "--from run.jsonl --svg again && diff -r live again");
    expect_contains(parsed("live/throughput.svg", "text"), "\nlib\n");
    cr_expect_str_eq(expect_success(BENCH "--list --sizes --filter f16/ | wc -l"), "18\n");
    cr_expect_str_eq(expect_success(BENCH "--list --filter f16/ | wc -l"), "3\n");
}

Test(charts, names_stay_text)
{
    write_text("run.jsonl", LINE("</text>&\\u001b/4096", "xnnpack", "1", ",\"size\":4096")
                                LINE("</text>&\\u001b/4096", "<script>'", "2", ",\"size\":4096"));
    expect_success(BENCH "--from run.jsonl --svg out");
    expect_contains(parsed("out/ratios.svg", ".//text"), "\n</text>&\\x1b/4096\n");
    expect_contains(parsed("out/throughput.svg", ".//text"), "\n<script>' (computes nothing)\n");
}

Test(charts, a_run_that_cannot_be_drawn_is_refused)
{
    write_text("old.jsonl", "{\"case\":\"a\",\"port\":\"lib\",\"ns\":7}\n");
    expect_refusal(BENCH "--from old.jsonl --svg out", "old.jsonl: a: a line lacks");
    write_text("run.jsonl", LINE("a", "lib", "1", "") LINE("b", "xnnpack", "1e-300", ""));
    expect_refusal(BENCH "--from run.jsonl --svg out", "a: its yardstick has no line");
    expect_refusal(BENCH "--from run.jsonl --svg out --filter b", "b: a line lacks a plausible");
    expect_refusal(BENCH "--from run.jsonl --svg out --filter c", "--filter c: no case");
    expect_refusal(BENCH "--from run.jsonl --svg no/out", "can't make the folder");
    expect_refusal(BENCH "--from run.jsonl", "--from needs --svg");
    expect_refusal(BENCH "--cliffs --svg out", "--cliffs can't go with");
    cr_expect_str_empty(expect_success("find . -name '*.svg*'"));
}
