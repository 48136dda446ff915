// Runs a model on each sample of a data set.
#include "analysis/model_run.h"

#include "base/thread_pool.h"

static bool tell_fault(const model_run *job, problem *trouble)
{
    const qx_graph *graph = &job->model->graph;
    const inference *run = &job->run;
    const int32_t node = run->fault.node;
    const bool exact =
        node >= 0 && needs_reference(graph->nodes[node].op, graph->nodes[node].profile);
    return PROBLEM(trouble, "%s: %s%s", job->model->path,
                   spell_fault(graph, &run->fault, run->memory),
                   exact && run->planned ? " (profile exact needs --port ref)" : "");
}

bool model_run_open(model_run *job, model_file *model, sample_file *inputs, candidate *tested,
                    bool keeps_all, bool resets, arena *memory, problem *trouble)
{
    *job =
        (model_run){.model = model, .inputs = inputs, .samples = inputs[0].count, .resets = resets};
    if (!inference_open(&job->run, &model->graph, tested, keeps_all, memory)) {
        return tell_fault(job, trouble);
    }
    if (job->run.partial && (resets || job->samples == 1)) {
        inference_forgo_state(&job->run);
    }
    const bool side_by_side = job->run.planned && !keeps_all && thread_pool_size() > 1 &&
                              job->samples > 1 && (resets || !keeps_state(&model->graph));
    return !side_by_side || batch_runner_open(&job->batches, &job->run) || tell_fault(job, trouble);
}

static bool compute_batch(model_run *job, size_t first, problem *trouble)
{
    const batch_runner *batches = &job->batches;
    const size_t left = job->samples - first;
    const size_t count = left < batches->capacity ? left : batches->capacity;
    for (size_t i = 0; i < count; i++) {
        if (!model_inputs_next(job->inputs, job->run.graph, batches->samples[i], trouble)) {
            return false;
        }
    }
    return batch_runner_run(batches, count, &job->run.fault) || tell_fault(job, trouble);
}

bool model_run_compute(model_run *job, size_t sample, problem *trouble)
{
    inference *run = &job->run;
    if (job->batches.capacity == 0) {
        if (job->resets) {
            inference_reset(run);
        }
        return model_inputs_next(job->inputs, run->graph, run->activations, trouble) &&
               (inference_run(run) || tell_fault(job, trouble));
    }
    const size_t place = sample % job->batches.capacity;
    if (place == 0 && !compute_batch(job, sample, trouble)) {
        return false;
    }
    copy_activations(run->graph, run->graph->outputs, job->batches.samples[place],
                     run->activations);
    return true;
}
