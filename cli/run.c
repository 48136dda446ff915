// qx run: runs a model on one sample or a data set.
#include <inttypes.h>

#include "analysis/batch_runner.h"
#include "analysis/dump_writer.h"
#include "base/output_file.h"
#include "base/progress.h"
#include "base/thread_pool.h"
#include "candidates.h"
#include "formats/floats.h"
#include "formats/tensor_file.h"
#include "model_inputs.h"

#define PRINTED_VALUES 32

static qx_tensor output_of(const inference *run, size_t position)
{
    return inference_tensor(run, (size_t)run->graph->outputs.values[position]);
}

// One of the model's outputs, for all samples.
typedef struct result_file {
    tensor_output output;
    qx_tensor whole; // has data only if the format can't be written a sample at a time
} result_file;

// A data set's samples take the place of a batch of 1, or else a new first axis.
static qx_shape stacked_shape(const char *path, qx_shape shape, size_t samples)
{
    const bool adds_axis = samples != 1 && (shape.rank == 0 || shape.dims[0] != 1);
    if (adds_axis && shape.rank == QX_MAX_RANK) {
        fail("%s: a stack of these outputs has a rank above %d (use raw bytes)", path, QX_MAX_RANK);
    }
    if (adds_axis) {
        memmove(shape.dims + 1, shape.dims, shape.rank++ * sizeof *shape.dims);
    }
    shape.dims[0] = samples != 1 ? samples : shape.dims[0];
    return shape;
}

static void start_result(result_file *file, const qx_tensor *each, size_t samples, arena *memory)
{
    const tensor_name *name = &file->output.name;
    if (name->format == TENSOR_RAW) {
        return;
    }
    file->whole =
        (qx_tensor){.type = each->type, .shape = stacked_shape(name->path, each->shape, samples)};
    if (name->format == TENSOR_NPY && each->type != QX_I4 && each->type != QX_BF16) {
        tensor_file_write_header(file->output.stream, each->type, &file->whole.shape);
        return;
    }
    size_t bytes = 0;
    if (qx_byte_count(each->type, &file->whole.shape, &bytes) != QX_OK ||
        bytes > tensor_max_bytes()) {
        fail("%s: the outputs take more than the limit of %zu MiB a tensor (use .npy or raw bytes)",
             name->path, tensor_max_bytes() >> 20);
    }
    file->whole.data = arena_take(memory, bytes, 1);
}

// NULL without --output.
static result_file *open_outputs(const arguments *given, const inference *run, size_t samples)
{
    const size_t count = run->graph->outputs.count;
    if (!argument_given(given, "--output")) {
        return NULL;
    }
    if (count == 0 || argument_nth(given, "--output", count - 1) == NULL ||
        argument_nth(given, "--output", count) != NULL) {
        fail("%s: has %zu output%s; give --output once for each, in the model's order",
             given->operands[0], count, count == 1 ? "" : "s");
    }
    result_file *files = arena_take(given->memory, count, sizeof *files);
    for (size_t i = 0; i < count; i++) {
        const char *path = argument_nth(given, "--output", i);
        problem trouble;
        if (!tensor_output_open(&files[i].output, path, TENSOR_RAW, given->memory, &trouble)) {
            fail("%s", trouble.text);
        }
        const qx_tensor output = output_of(run, i);
        start_result(&files[i], &output, samples, given->memory);
    }
    return files;
}

static double value_at(const qx_tensor *tensor, size_t i)
{
    const int64_t bits = qx_load_element(tensor->type, tensor->data, i);
    return qx_type_in(tensor->type, QX_FLOAT_TYPES) ? float_value(tensor->type, bits)
                                                    : (double)bits;
}

static void print_output(const qx_tensor *output)
{
    const size_t count = qx_elements_of(output);
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = value_at(output, i) > value_at(output, largest) ? i : largest;
        if (i < PRINTED_VALUES && qx_type_in(output->type, QX_FLOAT_TYPES)) {
            printf(" %s", spell_f32((float)value_at(output, i)).text);
        } else if (i < PRINTED_VALUES) {
            printf(" %" PRId64, qx_load_element(output->type, output->data, i));
        }
    }
    if (count > PRINTED_VALUES) {
        printf(" and %zu more", count - PRINTED_VALUES);
    }
    const qx_quantization *encoding = &output->quantization;
    if (count != 0) {
        const bool scaled = encoding->count == 1 && encoding->scales != NULL;
        printf(" (largest: %g at %zu)",
               scaled
                   ? (value_at(output, largest) - qx_zero_point_of(output, 0)) * *encoding->scales
                   : value_at(output, largest),
               largest);
    }
    putchar('\n');
}

static void print_outputs(const inference *run, size_t sample, size_t samples)
{
    const size_t count = run->graph->outputs.count;
    for (size_t i = 0; sample == 0 && i < count; i++) {
        const qx_tensor output = output_of(run, i);
        printf("output %zu is tensor %d: %s %s", i, run->graph->outputs.values[i],
               qx_type_name(output.type), spell_shape(&output.shape).text);
        if (output.quantization.count == 1 && output.quantization.scales != NULL) {
            printf(", scale %s, zero point %" PRId32, spell_f32(*output.quantization.scales).text,
                   qx_zero_point_of(&output, 0));
        }
        putchar('\n');
    }
    for (size_t i = 0; i < count; i++) {
        const qx_tensor output = output_of(run, i);
        if (samples != 1) {
            printf("sample %zu, ", sample);
        }
        printf("output %zu:", i);
        print_output(&output);
    }
}

static bool add_result(const result_file *file, const qx_tensor *output, size_t sample,
                       size_t samples, problem *trouble)
{
    if (file->output.name.format == TENSOR_RAW) {
        return tensor_output_write(&file->output, output, trouble);
    }
    if (file->whole.data == NULL) {
        fwrite(output->data, 1, qx_tensor_bytes(output), file->output.stream);
        return true;
    }
    const size_t count = qx_elements_of(output);
    for (size_t i = 0; i < count; i++) {
        qx_store_element(output->type, file->whole.data, sample * count + i,
                         qx_load_element(output->type, output->data, i));
    }
    return sample + 1 < samples || tensor_output_write(&file->output, &file->whole, trouble);
}

static void write_outputs(const result_file *files, const inference *run, size_t sample,
                          size_t samples)
{
    for (size_t i = 0; i < run->graph->outputs.count; i++) {
        const qx_tensor output = output_of(run, i);
        problem trouble;
        // After a failed write the commit can only fail, and says why.
        if (!add_result(&files[i], &output, sample, samples, &trouble) ||
            (ferror(files[i].output.stream) && !output_commit(&trouble))) {
            fail("%s", trouble.text);
        }
    }
}

_Noreturn static void fail_to_run(const model_file *model, const inference *run)
{
    const int32_t node = run->fault.node;
    const bool exact = node >= 0 && model->graph.nodes[node].profile == QX_PROFILE_EXACT;
    fail("%s: %s%s", model->path, spell_fault(&model->graph, &run->fault, run->memory),
         exact && run->planned ? " (profile exact needs --port ref)" : "");
}

// Leaves one sample's outputs in the run's activations. A batch runner computes a batch at a time.
static void compute_sample(const model_file *model, sample_file *inputs, inference *run,
                           const batch_runner *runner, size_t sample)
{
    if (runner->capacity == 0) {
        read_sample(model, inputs, run->activations);
        if (!inference_run(run)) {
            fail_to_run(model, run);
        }
        return;
    }
    const size_t place = sample % runner->capacity;
    if (place == 0) {
        const size_t left = inputs[0].count - sample;
        const size_t count = left < runner->capacity ? left : runner->capacity;
        for (size_t i = 0; i < count; i++) {
            read_sample(model, inputs, runner->samples[i]);
        }
        if (!batch_runner_run(runner, count, &run->fault)) {
            fail_to_run(model, run);
        }
    }
    copy_activations(run->graph, run->graph->outputs, runner->samples[place], run->activations);
}

static int run_model(const arguments *given)
{
    require_argument(given, "--input");
    model_file *model = load_model(given, given->operands[0]);
    require_runnable(model, given->memory);
    sample_file *inputs = open_inputs(given, model, false);
    const size_t samples = inputs[0].count;
    const char *folder = argument_text(given, "--dump");
    start_threads(given);
    inference run;
    if (!inference_open(&run, &model->graph, open_one_candidate(given), folder != NULL,
                        given->memory)) {
        fail_to_run(model, &run);
    }
    batch_runner runner = {0};
    const bool side_by_side =
        run.planned && folder == NULL && thread_pool_size() > 1 && samples > 1;
    if (side_by_side && !batch_runner_open(&runner, &run)) {
        fail_to_run(model, &run);
    }
    const result_file *results = open_outputs(given, &run, samples);
    dump_writer dump;
    problem trouble;
    bool good = folder == NULL || dump_open(&dump, folder, &run, samples, &trouble);
    progress meter = progress_on(stderr);
    for (size_t sample = 0; good && sample < samples; sample++) {
        compute_sample(model, inputs, &run, &runner, sample);
        if (results != NULL) {
            write_outputs(results, &run, sample, samples);
        } else {
            progress_erase(&meter);
            print_outputs(&run, sample, samples);
        }
        good = folder == NULL || dump_sample(&dump, sample, &trouble);
        if (samples != 1) {
            progress_bar(&meter, "samples", (double)sample + 1, (double)samples);
        }
    }
    progress_erase(&meter);
    close_inputs(model, inputs);
    if (!good || !output_commit(&trouble) || (folder != NULL && !dump_commit(&dump, &trouble))) {
        fail("%s", trouble.text);
    }
    return 0;
}

static const option options[] = {
    {"--input", "FILE", "a tensor: one sample or a data set; once for each input", 0, true},
    INPUT_TYPE_OPTION,
    {"--output", "FILE", "by its ending, or else raw; once for each output (default: print them)",
     'o', true},
    {"--dump", "DIR", "write each layer's output as DIR/tensor-<index>.bin; npy:DIR for .npy", 0,
     false},
    MODEL_PROFILE_OPTION,
    CANDIDATE_OPTIONS,
    THREADS_OPTION,
    {0},
};

const command run_command = {
    .name = "run",
    .summary = "Run a .tflite model with a microcontroller's bits.",
    .usage = "MODEL --input FILE [--output FILE] [--dump DIR] [--port P] [options]",
    .example = "qx run model.tflite --input samples.npy --output scores.npy",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_model,
};
