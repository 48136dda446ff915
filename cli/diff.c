// qx diff: finds the layers in which a device goes wrong.
#include "base/output_file.h"
#include "diff/report.h"
#include "models.h"
#include "own_profile.h"

static int diff(const arguments *given)
{
    require_argument(given, "--input");
    require_argument(given, "--against");
    const char *against = argument_text(given, "--against");
    const char *page_path = argument_text(given, "--html");
    // Before the work, so that a path that can't be written costs no time.
    FILE *page = argument_output_file(given, "--html");
    problem lack;
    model_file *model = load_model_to_run(given, true, &lack);
    const bool is_sequence = keeps_state(&model->graph) || device_dump_has_samples(against);
    const diff_request asked = {
        .model = model,
        .inputs = open_inputs(given, model, !is_sequence),
        .against = against,
        .partial = argument_given(given, "--partial"),
        .either_release = !argument_given(given, "--profile") && ref_profile_in_use() == NULL,
    };
    static arena of_sample; // a failure ends the program, and so frees it
    model_diff found;
    const char *unread = NULL;
    problem trouble;
    or_fail(diff_sequence(&asked, given->memory, &of_sample, &found, &unread, &trouble), &trouble);
    close_inputs(model, asked.inputs);
    or_fail(found.compared != 0 || lack.text[0] == '\0', &lack);
    if (unread != NULL) {
        fputs("qx: note: not read, as their names are no layer's tensor-<index>: ", stderr);
        print_as_text(stderr, unread);
        fputc('\n', stderr);
    }
    tell_what_lacks(model, given->memory);
    print_model_diff(page != NULL && output_is_stdout(page_path) ? stderr : stdout, &found);
    if (page != NULL) {
        write_diff_page(page, &found, model->path, against);
        commit_outputs();
    }
    const bool agrees = model_diff_agrees(&found);
    arena_clear(&of_sample);
    return agrees ? 0 : EXIT_MISMATCH;
}

static const option options[] = {
    {"--input", "FILE", "a tensor file with the samples that the device ran; once for each input",
     0, true},
    INPUT_TYPE_OPTION,
    {"--against", "PATH", "a folder of tensor-<index>.bin or .npy, or a serial log", 0, false},
    {"--partial", NULL, "accept a dump that lacks the model's outputs", 0, false},
    {"--profile", "[OP=]P", "of the model (default: tflm-f64 or tflm), or of one operation", 0,
     true},
    PROFILE_FILE_OPTION,
    {"--html", "FILE", "write a page with each layer's differences and heat maps", 0, false},
    {0},
};

const command diff_command = {
    .name = "diff",
    .summary = "Name the layers in which a device's tensors go wrong, and why.",
    .usage = "MODEL --input FILE --against DIR_OR_LOG [options]",
    .example = "qx diff model.tflite --input sample.bin --against serial.log",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = diff,
};
