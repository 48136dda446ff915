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

#define TANH_WITH(scale)                                                                           \
    "{\"format\":1,\"id\":\"t\",\"op\":\"tanh\",\"inputs\":[{\"type\":\"i8\",\"shape\":[9],"       \
    "\"scale\":[0.1]}],\"outputs\":[{\"type\":\"i8\",\"shape\":[9],\"scale\":[" scale "]}]}\n"

Test(gen, cases_like_bare_ones_have_distinct_ids_and_verify)
{
    write_text("mine", TANH_WITH("0.0078125") TANH_WITH("0.0078125"));
    cr_expect_str_eq(expect_success("qx gen --like mine -o a && cut -d, -f2 a | sort -u | wc -l"),
                     "32\n");
    expect_success("qx verify --port ref a && ! qx gen --like mine --seed 2 | cmp - a");
}

Test(gen, a_case_without_an_answer_is_named_and_leaves_no_file)
{
    write_text("mine", TANH_WITH("0.0078125") TANH_WITH("0.5"));
    expect_refusal("qx gen --like mine -o a", "mine: case 2 (t): output must have scale");
    expect_refusal("qx gen --like mine --op add -o a", "mine: has no case to follow");
    cr_expect_str_eq(expect_success("ls -A"), "mine\n");
}
