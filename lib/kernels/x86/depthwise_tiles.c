// Runs a tiled depthwise convolution: finds what is padding, and keeps vectors inside the buffers.
#include "depthwise_tiles.h"

#include "kernels/parallel.h"

typedef struct tile_job {
    const qx_tiled_depthwise *plan;
    const uint8_t *image;
    const uint8_t *input_end;
    uint8_t *scratch;
    size_t first[2]; // output position
    size_t size[2];
} tile_job;

// The entries begin..end-1 of a plane lie inside the input.
typedef struct inside_entries {
    size_t begin;
    size_t end;
} inside_entries;

static size_t entries_before(int64_t distance, int64_t step, size_t count)
{
    if (distance <= 0) {
        return 0;
    }
    const size_t entries = (size_t)(step == 1 ? distance : (distance + step - 1) / step);
    return entries < count ? entries : count;
}

static inside_entries inside_entries_of(const qx_slide *slide, int64_t start, int64_t step,
                                        size_t count)
{
    return (inside_entries){entries_before(-start, step, count),
                            entries_before(slide->input - start, step, count)};
}

// Whether staging would read past the input at this pixel of the area.
static bool overruns(const tile_job *job, const qx_stage_area *area, size_t row, size_t pixel)
{
    const size_t reach = job->plan->pixel_bytes + QX_STAGED_SLACK_BYTES;
    for (size_t h = 0; h < 2; h++) {
        const qx_stage_source *half = &area->halves[h];
        const uint8_t *codes = half->codes + row * half->row_step + pixel * half->pixel_step;
        if (half->pixel_step != 0 && (size_t)(job->input_end - codes) < reach) {
            return true;
        }
    }
    return false;
}

static qx_stage_area area_from(const tile_job *job, qx_stage_area area, size_t row, size_t pixel)
{
    for (size_t h = 0; h < 2; h++) {
        area.halves[h].codes += row * area.halves[h].row_step + pixel * area.halves[h].pixel_step;
    }
    area.to += row * job->plan->stage.pitch + pixel * job->plan->stage.channels;
    area.rows = 1;
    return area;
}

// The input's last few pixels are staged from copies.
static void stage_last_row(const tile_job *job, qx_stage_area row)
{
    const qx_tiled_depthwise *plan = job->plan;
    const size_t pixels = row.pixels;
    while (row.pixels != 0 && overruns(job, &row, 0, row.pixels - 1)) {
        row.pixels--;
    }
    if (row.pixels != 0) {
        qx_avx2_stage_depthwise(&plan->stage, &row);
    }
    qx_stage_area rest = area_from(job, row, 0, row.pixels);
    rest.pixels = pixels - row.pixels;
    for (size_t h = 0; h < 2; h++) {
        qx_stage_source *half = &rest.halves[h];
        if (half->pixel_step != 0) {
            half->codes = memcpy(
                job->scratch + plan->spare_pixels_at + h * QX_SPARE_PIXELS_BYTES(plan->pixel_bytes),
                half->codes, (rest.pixels - 1) * half->pixel_step + plan->pixel_bytes);
        }
    }
    qx_avx2_stage_depthwise(&plan->stage, &rest);
}

static void stage_within_input(const tile_job *job, qx_stage_area *area)
{
    const qx_stage_format *format = &job->plan->stage;
    const size_t rows = area->rows;
    const bool reads_whole_pixels =
        format->spread == NULL && format->channels % QX_STAGED_AT_ONCE == 0;
    while (!reads_whole_pixels && area->rows != 0 &&
           overruns(job, area, area->rows - 1, area->pixels - 1)) {
        area->rows--;
    }
    if (area->rows != 0) {
        qx_avx2_stage_depthwise(format, area);
    }
    for (size_t row = area->rows; row < rows; row++) {
        stage_last_row(job, area_from(job, *area, row, 0));
    }
}

// Stages one plane across of rows that lie inside the input. It goes from left to right, because
// a pixel's last vector may run into the next pixel.
static void stage_columns(const tile_job *job, const qx_stage_source *rows, size_t row_count,
                          int64_t start, int32_t *to)
{
    const qx_tiled_depthwise *plan = job->plan;
    const qx_slide *across = &plan->shape.window.along[1];
    const size_t count = qx_staged_entries(&plan->axes[1], job->size[1]);
    const int64_t starts[2] = {start, start + across->dilation};
    const inside_entries inside[2] = {inside_entries_of(across, starts[0], across->stride, count),
                                      inside_entries_of(across, starts[1], across->stride, count)};
    for (size_t begin = 0, end = count; begin < count; begin = end, end = count) {
        qx_stage_area area;
        for (size_t h = 0; h < 2; h++) {
            area.halves[h] = (qx_stage_source){.codes = plan->padding};
            if (begin < inside[h].begin) {
                end = inside[h].begin < end ? inside[h].begin : end;
            } else if (begin < inside[h].end) {
                end = inside[h].end < end ? inside[h].end : end;
                const size_t column = (size_t)(starts[h] + (int64_t)begin * across->stride);
                area.halves[h] = *rows;
                area.halves[h].codes += column * plan->pixel_bytes;
            }
        }
        area.to = to + begin * plan->stage.channels;
        area.rows = row_count;
        area.pixels = end - begin;
        stage_within_input(job, &area);
    }
}

static void stage_padding_rows(const qx_tiled_depthwise *plan, int32_t *plane, size_t begin,
                               size_t end)
{
    if (begin < end) {
        const qx_stage_area area = {
            .halves = {{.codes = plan->padding}, {.codes = plan->padding}},
            .to = plane + begin * plan->stage.pitch,
            .rows = end - begin,
            .pixels = plan->axes[1].planes * qx_staged_entries(&plan->axes[1], plan->axes[1].tile),
        };
        qx_avx2_stage_depthwise(&plan->stage, &area);
    }
}

static int64_t plane_start(const tile_job *job, size_t side, size_t plane)
{
    const qx_slide *slide = &job->plan->shape.window.along[side];
    return (int64_t)job->first[side] * slide->stride - slide->front +
           (int64_t)plane * job->plan->axes[side].plane_step;
}

static void stage_plane_down(const tile_job *job, size_t plane)
{
    const qx_tiled_depthwise *plan = job->plan;
    const qx_slide *along = plan->shape.window.along;
    const qx_staged_axis *axes = plan->axes;
    const size_t count = qx_staged_entries(&axes[0], job->size[0]);
    const int64_t start = plane_start(job, 0, plane);
    const inside_entries inside = inside_entries_of(&along[0], start, axes[0].step, count);
    int32_t *to = (int32_t *)job->scratch + plane * axes[0].tile * plan->stage.pitch;
    stage_padding_rows(plan, to, 0, inside.begin);
    stage_padding_rows(plan, to, inside.end, count);
    if (inside.begin == inside.end) {
        return;
    }
    const size_t row_bytes = (size_t)along[1].input * plan->pixel_bytes;
    const qx_stage_source rows = {
        job->image + (size_t)(start + (int64_t)inside.begin * axes[0].step) * row_bytes,
        (size_t)axes[0].step * row_bytes, (size_t)along[1].stride * plan->pixel_bytes};
    to += inside.begin * plan->stage.pitch;
    for (size_t across = 0; across < axes[1].planes; across++) {
        stage_columns(job, &rows, inside.end - inside.begin, plane_start(job, 1, across),
                      to + across * axes[1].tile * plan->stage.channels);
    }
}

static void sum_staged_tile(const tile_job *job, uint8_t *output_image)
{
    const qx_tiled_depthwise *plan = job->plan;
    const size_t pixel_bytes = plan->shape.channels * plan->element_bytes;
    const size_t row_bytes = (size_t)plan->shape.window.along[1].output * pixel_bytes;
    uint8_t *corner = output_image + job->first[0] * row_bytes + job->first[1] * pixel_bytes;
    const bool straight = plan->spare_pitch_bytes == 0;
    const qx_sum_area area = {
        .staged = (const int32_t *)job->scratch,
        .to = straight ? corner : job->scratch + plan->spare_rows_at,
        .pitch_bytes = straight ? row_bytes : plan->spare_pitch_bytes,
        .rows = job->size[0],
        .groups = (job->size[1] + plan->group_pixels - 1) / plan->group_pixels,
    };
    plan->kernels->sum(&plan->sum, &area);
    for (size_t row = 0; !straight && row < area.rows; row++) {
        memcpy(corner + row * row_bytes, area.to + row * area.pitch_bytes,
               job->size[1] * pixel_bytes);
    }
}

static void run_depthwise_tiles(const void *layer_job, const qx_part *part)
{
    const qx_layer_job *layer = layer_job;
    const qx_tiled_depthwise *plan = layer->plan;
    const qx_slide *along = plan->shape.window.along;
    const size_t input_bytes = (size_t)along[0].input * (size_t)along[1].input * plan->pixel_bytes;
    const size_t output_bytes = (size_t)along[0].output * (size_t)along[1].output *
                                plan->shape.channels * plan->element_bytes;
    const uint8_t *input = layer->inputs[0];
    tile_job job = {.plan = plan,
                    .input_end = input + plan->shape.batch * input_bytes,
                    .scratch = (uint8_t *)layer->scratch + part->index * plan->part_bytes};
    for (size_t tile = part->begin; tile < part->end; tile++) {
        size_t image = tile;
        for (size_t side = 2; side-- != 0; image /= plan->tiles[side]) {
            job.first[side] = image % plan->tiles[side] * plan->axes[side].tile;
            const size_t left = (size_t)along[side].output - job.first[side];
            job.size[side] = left < plan->axes[side].tile ? left : plan->axes[side].tile;
        }
        job.image = input + image * input_bytes;
        for (size_t plane = 0; plane < plan->axes[0].planes; plane++) {
            stage_plane_down(&job, plane);
        }
        sum_staged_tile(&job, (uint8_t *)layer->output + image * output_bytes);
    }
}

void qx_run_tiled_depthwise(const qx_layer_job *job)
{
    const qx_tiled_depthwise *plan = job->plan;
    const size_t threads = job->context->threads;
    qx_run_parts(job->context, plan->parts < threads ? plan->parts : threads,
                 plan->shape.batch * plan->tiles[0] * plan->tiles[1], 1, run_depthwise_tiles, job);
}
