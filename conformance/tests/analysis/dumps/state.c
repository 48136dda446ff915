// A model whose variable tensor carries values from one sample to the next.
#include "command.h"
#include "models.h"

#define RUNNING_SUM OUR_MODELS "/running-sum.tflite"
// The reference in another process, with a mistake that no layer here can make.
#define PROGRAM ("--exec 'MISTAKE=bias-dropped \"" BUILD_DIR "/conformance/tests/mistaken\"'")

TestSuite(state, .init = enter_scratch, .fini = leave_scratch);

Test(state, it_starts_at_its_zero_point_and_lasts_on_every_way_to_run)
{
    static const char *const ways[] = {"", "--threads 2", "--port ref", "--dump dump", PROGRAM};
    write_text("steps.csv", "1,2,3,-4\n1,2,3,-4\n10,0,0,0\n");
    const int8_t sums[] = {6, 7, 8, 1, 7, 9, 11, -3, 17, 9, 11, -3};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const outcome ran =
            shell("qx run " RUNNING_SUM " --input steps.csv --output sums.bin %s", ways[i]);
        cr_assert_eq(ran.status, 0, "%s: %s", ways[i], ran.err);
        size_t size = 0;
        const char *got = read_file("sums.bin", &size);
        cr_assert_eq(size, sizeof sums);
        cr_expect_arr_eq(got, sums, sizeof sums, "%s", ways[i]);
    }
}

Test(state, a_device_that_starts_it_at_zero_is_wrong_in_the_layer_that_reads_it)
{
    write_text("step.csv", "1,2,3,-4\n");
    expect_success("qx run " RUNNING_SUM " --input step.csv --dump dump");
    expect_contains(expect_success("qx diff " RUNNING_SUM " --input step.csv --against dump"),
                    "2 same, 0 wrong");
    write_text("log", "tensor-2: 1 2 3 -4\ntensor-1: 1 2 3 -4\n");
    const outcome found = shell("qx diff " RUNNING_SUM " --input step.csv --against log");
    cr_expect_eq(found.status, 1);
    expect_contains(found.out, "The first layer that differs is layer 0");
    expect_contains(found.out, "1 wrong, 1 inherited");
}
