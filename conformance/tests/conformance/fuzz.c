// qx fuzz.
#include "command.h"

#define WRONG " --port wrong:ties-up"
#define FUZZ_WRONG "qx fuzz --op quantize --profile tflm --profile onnx --cases 150" WRONG

TestSuite(fuzz, .init = enter_scratch, .fini = leave_scratch);

Test(fuzz, a_short_run_reaches_every_operation_and_writes_no_file_if_all_pass)
{
    write_text("out", expect_success("qx fuzz --port ref --cases 100 --seed 5"));
    expect_contains(read_file("out", NULL), "\n100 passed, 0 failed, 0 skipped\n");
    expect_success("qx list ops | while read op rest; do grep -q \"^  $op \" out || exit 1; done");
    cr_assert_str_eq(expect_success("ls -A"), "out\n");
}

Test(fuzz, failures_are_explained_shrunk_and_saved_once_for_each_profile)
{
    const outcome run = shell(FUZZ_WRONG);
    cr_assert_eq(run.status, 1);
    expect_contains(run.out, "mistake ties-up");
    expect_contains(run.out, "Replay: qx verify fuzz-failures.jsonl");
    expect_contains(shell("qx verify fuzz-failures.jsonl" WRONG).out,
                    "\n0 passed, 2 failed, 0 skipped\n");
    expect_contains(shell("qx verify fuzz-failures.jsonl" WRONG).out, "1 of 1 element differs");
    expect_success("qx verify fuzz-failures.jsonl --port ref");
}

Test(fuzz, a_seed_gives_one_sequence)
{
    shell(FUZZ_WRONG " --seed 9 -o a; " FUZZ_WRONG " --seed 9 -o b; " FUZZ_WRONG " --seed 99 -o c");
    cr_assert_str_eq(read_file("a", NULL), read_file("b", NULL));
    cr_assert_str_neq(read_file("a", NULL), read_file("c", NULL));
}

Test(fuzz, a_crash_is_saved_too)
{
    const outcome run = shell("qx fuzz --exec 'exit 3' --op rescale --cases 1 -o crash.jsonl");
    cr_assert_eq(run.status, 1);
    expect_contains(run.out, "exited with status 3");
    expect_success("qx verify crash.jsonl --port ref");
}

Test(fuzz, a_run_that_compares_nothing_fails)
{
    cr_assert_eq(shell("qx fuzz --op rescale --profile onnx --cases 5").status, 1);
    expect_refusal("qx fuzz --seconds 0", "--seconds");
    expect_refusal("qx fuzz -o missing/out.jsonl", "--output");
}
