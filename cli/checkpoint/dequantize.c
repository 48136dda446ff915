// A quantized checkpoint back to f32.
#include "rewriting.h"

// The channels that the shape of a tensor's scales tells, with no scales yet.
static qx_quantization channels_of(const rewriting *job, size_t index, size_t scales)
{
    const qx_shape *shape = &safetensors_entry_at(job->input, index)->shape;
    const qx_shape *list = &safetensors_entry_at(job->input, scales)->shape;
    qx_quantization channels = {.count = 1};
    for (size_t i = 0; i < list->rank; i++) {
        if (list->dims[i] == 1) {
            continue;
        }
        if (channels.per_channel || list->rank != shape->rank || list->dims[i] != shape->dims[i]) {
            fail("%s: has shape %s, but its scales have %s; they must be one number, or have its "
                 "shape with 1 on every axis but one",
                 place_of(job, index), spell_shape(shape).text, spell_shape(list).text);
        }
        channels =
            (qx_quantization){.count = list->dims[i], .per_channel = true, .axis = (int32_t)i};
    }
    return channels;
}

// Whether a tensor holds codes; if so, the number of their scales. Refuses other tools' schemes, as
// copying their codes would give a file that only seems to be dequantized.
static bool find_scales(const rewriting *job, size_t index, size_t *scales)
{
    const safetensors_entry *stored = safetensors_entry_at(job->input, index);
    if (qx_type_in(stored->type, QX_FLOAT_TYPES)) {
        return false;
    }
    const bool ours = find_companion(job, index, SCALE_SUFFIX, scales);
    if (!ours && !find_foreign_scales(job, index, scales)) {
        return false;
    }
    if (job->kept[index]) {
        return true;
    }
    size_t zero_points = 0;
    if (!ours || stored->type != QX_I8 ||
        find_companion(job, index, ZERO_POINT_SUFFIX, &zero_points) ||
        !qx_type_in(safetensors_entry_at(job->input, *scales)->type, QX_FLOAT_TYPES)) {
        fail("%s: is not I8 with a float NAME_scale and no zero points (copy it with --keep, or "
             "convert it alone as FILE:TENSOR)",
             place_of(job, index));
    }
    (void)channels_of(job, index, *scales);
    return true;
}

static void dequantize_one(const rewriting *job, size_t index, qx_tensor parts[MAX_PARTS],
                           void *own)
{
    (void)own;
    qx_tensor stored = read_tensor(job, index);
    size_t scales = 0;
    if (find_scales(job, index, &scales)) {
        const qx_tensor list = read_tensor(job, scales);
        stored.quantization = channels_of(job, index, scales);
        stored.quantization.scales = as_f32(job->work, &list).data;
        check_scales(job->work->place, stored.quantization.scales, stored.quantization.count);
    }
    parts[0] = dequantized(job->work, &stored);
}

typedef enum role {
    PLAIN,
    CODES,
    SPENT_SCALES,
} role;

// The scales of codes that are kept are kept with them.
static role *find_roles(const rewriting *job)
{
    role *roles = arena_take(job->work->memory, job->count, sizeof *roles);
    bool found = false;
    for (size_t i = 0; i < job->count; i++) {
        size_t scales = 0;
        if (!find_scales(job, i, &scales)) {
            continue;
        }
        found = true;
        if (job->kept[i]) {
            job->kept[scales] = true;
        } else {
            roles[i] = CODES;
            roles[scales] = SPENT_SCALES;
        }
    }
    if (!found) {
        fputs("qx: note: no tensor has a NAME" SCALE_SUFFIX ", so f16 and bf16 are only widened\n",
              stderr);
    }
    return roles;
}

void dequantize_checkpoint(conversion *work)
{
    rewriting job = start_rewriting(work, (const char *[]){"--keep", "--symmetric", NULL});
    const role *roles = find_roles(&job);
    for (size_t i = 0; i < job.count; i++) {
        const safetensors_entry *stored = safetensors_entry_at(job.input, i);
        const bool widens = (stored->type == QX_F16 || stored->type == QX_BF16) && !job.kept[i];
        if (roles[i] == CODES || (roles[i] == PLAIN && widens)) {
            plan_part(&job, i, 0, safetensors_entry_for(stored->name, QX_F32, &stored->shape));
        } else if (roles[i] == PLAIN || job.kept[i]) {
            plan_copy(&job, i);
        }
    }
    (void)write_pieces(&job, dequantize_one, NULL);
    commit_outputs();
    end_rewriting(&job);
}
