// Models of resize_bilinear and the reductions, in run and lint.
#include "command.h"
#include "models.h"

TestSuite(reductions, .init = enter_scratch, .fini = leave_scratch);

Test(reductions, every_layer_gives_tflite_micros_tensor)
{
    static const char *const ports[] = {"ref", "scalar", "lib"};
    for (size_t i = 0; i < sizeof ports / sizeof *ports; i++) {
        const outcome ran =
            shell("rm -rf dump; qx run " OUR_MODELS "/reductions.tflite --input " OUR_MODELS
                  "/sample.input.bin --dump dump --port %s && cd dump && "
                  "sha256sum --quiet -c " OUR_MODELS "/reductions.sha256",
                  ports[i]);
        cr_expect_eq(ran.status, 0, "%s: %s%s", ports[i], ran.out, ran.err);
    }
}

Test(reductions, lint_finds_each_fault_and_nothing_just_short_of_one)
{
    expect_success("qx lint --strict " OUR_MODELS "/reductions.tflite");
    const outcome found =
        shell("qx lint " OUR_MODELS "/faulty-reductions.tflite --json | python3 -c \"import json, "
              "sys\nfor f in json.load(sys.stdin)['findings']: print(f['layer'], f['rule'])\"");
    cr_expect_str_eq(found.out, "1 misread\n2 misread\n3 accumulator\n0 moved-scale\n");
}
