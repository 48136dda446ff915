// qx gen, through the real program.
#include "command.h"

TestSuite(gen, .init = enter_scratch, .fini = leave_scratch);

Test(gen, a_seed_decides_the_bytes_wherever_they_go)
{
    expect_success("qx gen --suite smoke -o a && qx gen --suite smoke --seed 1 | cmp - a");
    expect_success("qx gen --suite smoke --seed 2 -o b && ! cmp a b");
}

Test(gen, selecting_changes_no_case)
{
    expect_success(
        "qx gen --suite smoke --op quantize --profile onnx -o a && qx gen --suite smoke | "
        "grep '\"op\":\"quantize\",\"profile\":\"onnx\"' | cmp - a");
}

Test(gen, a_refused_or_failed_run_leaves_no_file)
{
    expect_refusal("qx gen --profile exact -o a", "exact has no vectors");
    expect_refusal("qx gen --op rescale --profile onnx -o a", "no cases");
    expect_refusal("qx gen --op recsale -o a", "did you mean 'rescale'");
    expect_refusal("qx gen --seed -1 -o a", "--seed must be an integer");
    expect_refusal("ulimit -f 8; qx gen -o a", "a: can't write: File too large");
    cr_expect_str_empty(expect_success("ls -A"));
}
