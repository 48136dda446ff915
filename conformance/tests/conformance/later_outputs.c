// Layers with several outputs, indices, bool tensors or state, on every transport and through every
// search. The wrong port spoils only a call's last output.
#include "command.h"
#include "core/operations.h"
#include "vectors/jsonl.h"

#define TESTS BUILD_DIR "/conformance/tests/"
#define OPS " --op split --op gather --op svdf "
#define WRONG "FLAW=last-output qx "
#define OBJECT " --port " TESTS "libmistaken-port.so"
#define PROGRAM " --exec " TESTS "mistaken"

TestSuite(later_outputs, .init = enter_scratch, .fini = leave_scratch);

static void expect_failure(outcome ran, const char *part)
{
    cr_expect_eq(ran.status, 1, "%s%s", ran.out, ran.err);
    expect_contains(ran.out, part);
}

static void write_cases(void)
{
    expect_success("qx gen" OPS
                   "| grep -E '^[^[]*(plain-types|layouts|refusals|histories|pieces)/' "
                   ">cases.jsonl && grep -q '\"bool\"' cases.jsonl");
}

Test(later_outputs, a_right_port_passes_on_every_transport)
{
    static const char *const ports[] = {OBJECT, PROGRAM, " --firmware " TESTS "board"};
    write_cases();
    for (size_t i = 0; i < sizeof ports / sizeof *ports; i++) {
        const outcome ran = shell("qx verify cases.jsonl --strict %s", ports[i]);
        expect_contains(ran.out, " passed, 0 failed, 0 skipped\n");
    }
    expect_contains(expect_success("qx export cases.jsonl --format jsonl -o asked && " TESTS
                                   "mistaken <asked >replies && "
                                   "qx verify cases.jsonl --strict --recorded replies"),
                    " passed, 0 failed, 0 skipped\n");
}

Test(later_outputs, a_wrong_state_is_named_with_the_references_steps)
{
    expect_failure(shell(WRONG "verify --op svdf --id '*/histories/*'" OBJECT), "  output 1 [");
    expect_failure(shell(WRONG "verify --op svdf --id '*/histories/*'" PROGRAM), "  output 1 [");
    expect_failure(shell(WRONG "verify --op svdf --id svdf/histories/4" OBJECT),
                   "reference: code of the next step");
}

Test(later_outputs, an_exported_folder_has_a_file_for_each_output_and_each_is_judged)
{
    write_cases();
    write_text("answer.sh", "for d in out/*/; do\n"
                            "  while read -r key word rest; do case $key:$word in\n"
                            "    status:*) echo $word >${d}status.txt;;\n"
                            "    file:expected*.*) cp $d$word ${d}output${word#expected};;\n"
                            "  esac; done <${d}case.txt\ndone\n");
    static const char *const formats[] = {"hex", "raw"};
    for (size_t i = 0; i < 2; i++) {
        expect_contains(
            shell("rm -rf out; qx export cases.jsonl --id svdf/histories/10 --id "
                  "gather/plain-types/4 "
                  "--format %s -o out && sh answer.sh && qx verify --strict --recorded out",
                  formats[i])
                .out,
            " passed, 0 failed, 0 skipped\n");
        expect_failure(shell("for f in out/*svdf*/; do cp $f/input4.* $f/output1.%s; done; "
                             "qx verify --strict --recorded out",
                             i == 0 ? "hex" : "bin"),
                       "  output 1 [");
    }
}

static bool note_call(void *user, const vector_case *vector)
{
    size_t *elements = user;
    elements[vector->call.op] = qx_elements_of(vector->call.outputs);
    return true;
}

Test(later_outputs, fuzzing_finds_each_wrong_layer_and_shrinks_it)
{
    expect_success("qx fuzz" OPS "--port lib --cases 300");
    expect_failure(shell(WRONG "fuzz" OPS "--profile tflm --cases 60 --seed 3" OBJECT), "Replay: ");
    size_t elements[QX_OP_COUNT] = {0};
    problem trouble;
    cr_assert(jsonl_read_calls("fuzz-failures.jsonl", true, note_call, elements, &trouble));
    cr_expect_eq(elements[QX_OP_SPLIT], 1);
    cr_expect_eq(elements[QX_OP_GATHER], 1);
    cr_expect_eq(elements[QX_OP_SVDF], 1);
    expect_success("qx verify fuzz-failures.jsonl --port lib");
}

Test(later_outputs, identify_looks_at_every_output)
{
    const char *right = expect_success("qx identify" OPS OBJECT);
    expect_contains(right, "right in tflm, tflm-single");
    cr_expect_null(strstr(right, "no known profile"));
    expect_contains(shell(WRONG "identify --op split" OBJECT).out, "no known profile");
    expect_contains(shell(WRONG "identify --op svdf" OBJECT).out, "no known profile");
}
