// qx run --dump into folders that hold something already.
#include <stdint.h>

#include "command.h"
#include "models.h"

#define RUN "qx run " SAMPLE_MODEL " --input "

static void prepare(void)
{
    enter_scratch();
    expect_success("cp " SAMPLE_INPUT " 1.i8 && for n in 2 3 11; do "
                   "tail -c $((n * 768)) " SAMPLE_MODEL " | cat - " SAMPLE_MODEL
                   " | head -c $((n * 768)) >$n.i8; done");
}

TestSuite(dump_folders, .init = prepare, .fini = leave_scratch);

Test(dump_folders, a_dump_replaces_an_earlier_one_whole)
{
    static const char *const runs[] = {
        "1.i8 --dump ",     "1.i8 --port wrong:bias-dropped --dump ",
        "1.i8 --dump npy:", "2.i8 --dump ",
        "3.i8 --dump csv:", "11.i8 --dump ",
    };
    const size_t count = sizeof runs / sizeof *runs;
    for (size_t i = 0; i < count; i++) {
        cr_assert_eq(shell(RUN "%swant%zu && echo mine >want%zu/notes", runs[i], i, i).status, 0);
    }
    for (size_t i = 0; i < count * count; i++) {
        const outcome result =
            shell("rm -rf d && cp -r want%zu d && " RUN "%sd >/dev/null && diff -r d want%zu",
                  i / count, runs[i % count], i % count);
        cr_expect_eq(result.status, 0, "%s after %s: %s%s", runs[i % count], runs[i / count],
                     result.out, result.err);
    }
}

Test(dump_folders, tensors_that_are_no_whole_dump_of_the_model_are_left_as_they_are)
{
    static const char *const fillings[] = {
        "mkdir d && echo mine >d/tensor-5.bin",
        "mkdir d && echo mine >d/Tensor_5.txt",
        "mkdir -p d/sample-7 && echo mine >d/sample-7/tensor-5.bin",
        "qx run " OUR_MODELS "/two-inputs.tflite --input four --input four --dump d",
        RUN "1.i8 --dump d && echo mine >d/tensor-5.bin",
        RUN "1.i8 --dump d && echo mine >d/tensor-5.txt",
        RUN "1.i8 --dump d && rm d/tensor-5.bin",
        RUN "1.i8 --dump d && mv d/tensor-5.bin mine && ln -s ../mine d/tensor-5.bin",
        RUN "2.i8 --dump d && " RUN "1.i8 --dump one && cp one/* d",
        RUN "3.i8 --dump d && rm -r d/sample-1",
    };
    write_file("four", (int8_t[]){1, 2, 3, 4}, 4);
    for (size_t i = 0; i < sizeof fillings / sizeof *fillings; i++) {
        cr_assert_eq(shell("rm -rf d was && %s && cp -a d was", fillings[i]).status, 0);
        expect_refusal(RUN "1.i8 -o y --dump d", "isn't one whole dump of this model");
        expect_refusal(RUN "2.i8 -o y --dump d", "isn't one whole dump of this model");
        expect_success("diff -r d was && ! test -e y");
    }
}

Test(dump_folders, other_files_stay_where_they_are)
{
    expect_success(RUN
                   "3.i8 --dump d && echo mine >d/sample-2/notes && cp 1.i8 d/tensor-0.bin && " RUN
                   "d/tensor-0.bin --dump d -o d/y && "
                   "cmp d/tensor-0.bin 1.i8 && cmp d/y d/tensor-28.bin");
    cr_expect_str_eq(expect_success("find d/sample-*; cat d/sample-2/notes"),
                     "d/sample-2\nd/sample-2/notes\nmine\n");
    expect_contains(expect_success("qx diff " SAMPLE " --against d"), "15 same");
}

Test(dump_folders, an_input_among_the_earlier_dump_is_not_replaced)
{
    write_file("four", (int8_t[]){1, 2, 3, 4}, 4);
#define TWO "qx run " OUR_MODELS "/two-inputs.tflite --input four --input "
    expect_success(TWO "four --dump d && cp -r d was && ln -s d/$(ls d | head -1) link");
    expect_refusal(TWO "link --dump d", "is an input");
    expect_refusal(TWO "link --dump npy:d", "is an input");
    expect_success("diff -r d was");
}
