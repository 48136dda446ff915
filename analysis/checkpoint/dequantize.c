// A quantized checkpoint back to f32.
#include "rewriting.h"

// The channels that the shape of a tensor's scales tells, with no scales yet.
static bool find_channels(const rewriting *job, size_t index, size_t scales,
                          qx_quantization *channels, problem *trouble)
{
    const qx_shape *shape = &safetensors_entry_at(job->input, index)->shape;
    const qx_shape *list = &safetensors_entry_at(job->input, scales)->shape;
    *channels = (qx_quantization){.count = 1};
    for (size_t i = 0; i < list->rank; i++) {
        if (list->dims[i] == 1) {
            continue;
        }
        if (channels->per_channel || list->rank != shape->rank || list->dims[i] != shape->dims[i]) {
            return PROBLEM(
                trouble,
                "%s: has shape %s, but its scales have %s; they must be one number, or have its "
                "shape with 1 on every axis but one",
                place_of(job, index), spell_shape(shape).text, spell_shape(list).text);
        }
        *channels =
            (qx_quantization){.count = list->dims[i], .per_channel = true, .axis = (int32_t)i};
    }
    return true;
}

// Whether a tensor holds codes, of ours or of another tool; if so, the number of their scales.
static bool find_scales(const rewriting *job, size_t index, size_t *scales)
{
    return !qx_type_in(safetensors_entry_at(job->input, index)->type, QX_FLOAT_TYPES) &&
           (find_companion(job, index, SCALE_SUFFIX, scales) ||
            find_foreign_scales(job, index, scales));
}

// Refuses other tools' schemes, as copying their codes would give a file that only seems to be
// dequantized.
static bool check_scheme(const rewriting *job, size_t index, problem *trouble)
{
    size_t scales = 0;
    size_t zero_points = 0;
    if (!find_companion(job, index, SCALE_SUFFIX, &scales) ||
        safetensors_entry_at(job->input, index)->type != QX_I8 ||
        find_companion(job, index, ZERO_POINT_SUFFIX, &zero_points) ||
        !qx_type_in(safetensors_entry_at(job->input, scales)->type, QX_FLOAT_TYPES)) {
        return PROBLEM(
            trouble,
            "%s: is not I8 with a float NAME_scale and no zero points (copy it with --keep, or "
            "convert it alone as FILE:TENSOR)",
            place_of(job, index));
    }
    qx_quantization channels;
    return find_channels(job, index, scales, &channels, trouble);
}

static bool read_encoding(const rewriting *job, size_t index, size_t scales,
                          qx_quantization *encoding, problem *trouble)
{
    qx_tensor stored;
    qx_tensor list;
    if (!read_tensor(job, scales, &stored, trouble) ||
        !find_channels(job, index, scales, encoding, trouble) ||
        !converter_as_f32(job->work, &stored, &list, trouble)) {
        return false;
    }
    encoding->scales = list.data;
    return check_scales(job->work->place, encoding->scales, encoding->count, trouble);
}

static bool dequantize_one(const rewriting *job, size_t index, qx_tensor parts[MAX_PARTS],
                           void *own, problem *trouble)
{
    (void)own;
    qx_tensor stored;
    size_t scales = 0;
    return read_tensor(job, index, &stored, trouble) &&
           (!find_scales(job, index, &scales) ||
            read_encoding(job, index, scales, &stored.quantization, trouble)) &&
           converter_dequantize(job->work, &stored, &parts[0], trouble);
}

typedef enum role {
    PLAIN,
    CODES,
    SPENT_SCALES,
} role;

// The scales of codes that are kept are kept with them.
static bool find_roles(const rewriting *job, role *roles, bool *has_scales, problem *trouble)
{
    *has_scales = false;
    for (size_t i = 0; i < job->count; i++) {
        size_t scales = 0;
        if (!find_scales(job, i, &scales)) {
            continue;
        }
        *has_scales = true;
        if (job->kept[i]) {
            job->kept[scales] = true;
            continue;
        }
        if (!check_scheme(job, i, trouble)) {
            return false;
        }
        roles[i] = CODES;
        roles[scales] = SPENT_SCALES;
    }
    return true;
}

bool plan_dequantizing(rewriting *job, bool *has_scales, problem *trouble)
{
    role *roles = arena_take(job->work->memory, job->count, sizeof *roles);
    if (!find_roles(job, roles, has_scales, trouble)) {
        return false;
    }
    for (size_t i = 0; i < job->count; i++) {
        const safetensors_entry *stored = safetensors_entry_at(job->input, i);
        const bool widens = (stored->type == QX_F16 || stored->type == QX_BF16) && !job->kept[i];
        if (roles[i] == CODES || (roles[i] == PLAIN && widens)) {
            plan_part(job, i, 0, safetensors_entry_for(stored->name, QX_F32, &stored->shape));
        } else if (roles[i] == PLAIN || job->kept[i]) {
            plan_copy(job, i);
        }
    }
    return true;
}

bool write_dequantized(rewriting *job, problem *trouble)
{
    return write_pieces(job, dequantize_one, NULL, trouble);
}
