// Writes a model's outputs for all samples of a data set.
#include <string.h>

#include "analysis/model_run.h"
#include "base/output_file.h"
#include "conformance/trial.h"
#include "core/elements.h"
#include "formats/tensor_file.h"

// One of the model's outputs, for all samples.
struct result_file {
    tensor_output output;
    qx_tensor whole; // has data only if the format can't be written a sample at a time
};

// A data set's samples take the place of a batch of 1, or else a new first axis.
static bool stack_shape(const char *path, qx_shape *shape, size_t samples, problem *trouble)
{
    const bool adds_axis = samples != 1 && (shape->rank == 0 || shape->dims[0] != 1);
    if (adds_axis && shape->rank == QX_MAX_RANK) {
        return PROBLEM(trouble, "%s: a stack of these outputs has a rank above %d (use raw bytes)",
                       path, QX_MAX_RANK);
    }
    if (adds_axis) {
        memmove(shape->dims + 1, shape->dims, shape->rank++ * sizeof *shape->dims);
    }
    shape->dims[0] = samples != 1 ? samples : shape->dims[0];
    return true;
}

static bool start_result(result_file *file, const qx_tensor *each, size_t samples, arena *memory,
                         problem *trouble)
{
    const tensor_name *name = &file->output.name;
    if (name->format == TENSOR_RAW) {
        return true;
    }
    file->whole = (qx_tensor){.type = each->type, .shape = each->shape};
    if (!stack_shape(name->path, &file->whole.shape, samples, trouble)) {
        return false;
    }
    if (name->format == TENSOR_NPY && each->type != QX_I4 && each->type != QX_BF16) {
        tensor_file_write_header(file->output.stream, each->type, &file->whole.shape);
        return true;
    }
    size_t bytes = 0;
    if (qx_byte_count(each->type, &file->whole.shape, &bytes) != QX_OK ||
        bytes > tensor_max_bytes()) {
        return PROBLEM(
            trouble,
            "%s: the outputs take more than the limit of %zu MiB a tensor (use .npy or raw bytes)",
            name->path, tensor_max_bytes() >> 20);
    }
    file->whole.data = arena_take(memory, bytes, 1);
    return true;
}

bool model_run_write_to(model_run *job, const char *const *paths, problem *trouble)
{
    const inference *run = &job->run;
    const size_t count = run->graph->outputs.count;
    job->results = arena_take(run->memory, count, sizeof *job->results);
    for (size_t i = 0; i < count; i++) {
        result_file *file = &job->results[i];
        const qx_tensor output = inference_output(run, i);
        if (!tensor_output_open(&file->output, paths[i], TENSOR_RAW, run->memory, trouble) ||
            !start_result(file, &output, job->samples, run->memory, trouble)) {
            return false;
        }
    }
    return true;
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

bool model_run_write(const model_run *job, size_t sample, problem *trouble)
{
    for (size_t i = 0; i < job->run.graph->outputs.count; i++) {
        const result_file *file = &job->results[i];
        const qx_tensor output = inference_output(&job->run, i);
        // After a failed write the commit can only fail, and says why.
        if (!add_result(file, &output, sample, job->samples, trouble) ||
            (ferror(file->output.stream) && !output_commit(trouble))) {
            return false;
        }
    }
    return true;
}
