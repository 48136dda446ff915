// qx diff: finds the layers in which a device goes wrong.
#include "base/output_file.h"
#include "diff/report.h"
#include "models.h"
#include "own_profile.h"

static device_dump read_dump(const arguments *given, const qx_graph *graph)
{
    device_dump dump = device_dump_for(graph, argument_given(given, "--partial"), given->memory);
    problem trouble;
    if (!device_dump_read(argument_text(given, "--against"), &dump, given->memory, &trouble)) {
        fail("%s", trouble.text);
    }
    if (dump.unread != NULL) {
        fputs("qx: note: not read, as their names are no layer's tensor-<index>: ", stderr);
        print_as_text(stderr, dump.unread);
        fputc('\n', stderr);
    }
    return dump;
}

static int diff(const arguments *given)
{
    require_argument(given, "--input");
    require_argument(given, "--against");
    const char *page_path = argument_text(given, "--html");
    // Before the work, so that a path that can't be written costs no time.
    FILE *page = argument_output_file(given, "--html");
    model_file *model = load_runnable_model(given, given->operands[0]);
    inference golden;
    const bool opened = inference_open(&golden, &model->graph, NULL, true, given->memory);
    read_only_sample(given, model, golden.activations);
    const device_dump dump = read_dump(given, &model->graph);
    if (!opened || !inference_run(&golden)) {
        fail("%s: %s", model->path, spell_fault(&model->graph, &golden.fault, given->memory));
    }
    const model_diff found = argument_given(given, "--profile") || ref_profile_in_use() != NULL
                                 ? diff_model(&golden, &dump)
                                 : diff_releases(&golden, &dump);
    print_model_diff(page != NULL && output_is_stdout(page_path) ? stderr : stdout, &found);
    if (page != NULL) {
        write_diff_page(page, &found, model->path, argument_text(given, "--against"));
        commit_outputs();
    }
    return model_diff_agrees(&found) ? 0 : EXIT_MISMATCH;
}

static const option options[] = {
    {"--input", "FILE", "a tensor file with the sample that the device ran; once for each input", 0,
     true},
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
