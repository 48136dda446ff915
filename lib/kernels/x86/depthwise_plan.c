// Chooses the tiles of a depthwise convolution, and packs its constants.
#include "depthwise_tiles.h"
#include "kernels/parallel.h"

// With a 3x3 filter's weights and the rows in flight, this fills a 32 KB first-level cache.
#define STAGED_TILE_WORDS 5632
#define TILED_PRODUCTS_FOR_A_THREAD 262144
// Keeps every size here far from overflowing. A larger filter goes to the scalar kernel.
#define MAX_TILED_WEIGHTS ((size_t)1 << 32)

static size_t count_pieces(size_t whole, size_t piece)
{
    return (whole + piece - 1) / piece;
}

static size_t pairs_across(const qx_slide *across)
{
    return count_pieces((size_t)across->taps, 2);
}

static qx_staged_axis stage_down(const qx_slide *down, size_t tile)
{
    const size_t taps = (size_t)down->taps;
    const qx_staged_axis shared = {
        tile, 1, (size_t)down->stride, (taps - 1) * (size_t)down->dilation, 0, 1};
    return qx_staged_entries(&shared, tile) <= taps * tile
               ? shared
               : (qx_staged_axis){tile, taps, 1, 0, down->dilation, down->stride};
}

// The tap that a pair begins with, in a shared plane. A last odd tap is the second of its pair
// where that saves a staged column.
static size_t first_tap_of_pair(const qx_slide *across, size_t pair)
{
    const bool steps_back =
        pair != 0 && 2 * pair + 1 == (size_t)across->taps && across->dilation % across->stride == 0;
    return 2 * pair - steps_back;
}

static size_t entry_of_pair(const qx_slide *across, size_t pair)
{
    return first_tap_of_pair(across, pair) * (size_t)across->dilation / (size_t)across->stride;
}

static qx_staged_axis stage_across(const qx_slide *across, size_t tile)
{
    const size_t pairs = pairs_across(across);
    const int64_t pair_step = 2 * (int64_t)across->dilation;
    const size_t halo = entry_of_pair(across, pairs - 1);
    return pair_step % across->stride == 0 && tile + halo <= pairs * tile
               ? (qx_staged_axis){tile, 1, 1, halo, 0, across->stride}
               : (qx_staged_axis){tile, pairs, 1, 0, pair_step, across->stride};
}

static size_t staged_size(const qx_staged_axis *axis)
{
    return axis->planes * qx_staged_entries(axis, axis->tile);
}

// A row ends with room for the vectors that run past it, which also spreads rows over cache sets.
static size_t staged_pitch(const qx_tiled_depthwise *plan)
{
    return qx_round_size_up(staged_size(&plan->axes[1]) * plan->shape.channels, 16) + 16;
}

static size_t staged_words(const qx_tiled_depthwise *plan)
{
    return staged_size(&plan->axes[0]) * staged_pitch(plan);
}

// Cuts the longer side of the tile until it fits, counting a row as dearer than a column.
static void choose_tile(qx_tiled_depthwise *plan, size_t least_tiles)
{
    const qx_slide *along = plan->shape.window.along;
    const size_t whole[2] = {(size_t)along[0].output,
                             count_pieces((size_t)along[1].output, plan->group_pixels)};
    size_t size[2];
    for (size_t side = 0; side < 2; side++) {
        size[side] = whole[side] < STAGED_TILE_WORDS / 8 ? whole[side] : STAGED_TILE_WORDS / 8;
    }
    for (;;) {
        for (size_t side = 0; side < 2; side++) {
            plan->tiles[side] = count_pieces(whole[side], size[side]);
            size[side] = count_pieces(whole[side], plan->tiles[side]);
        }
        plan->axes[0] = stage_down(&along[0], size[0]);
        plan->axes[1] = stage_across(&along[1], size[1] * plan->group_pixels);
        const bool fits = staged_words(plan) <= STAGED_TILE_WORDS &&
                          plan->shape.batch * plan->tiles[0] * plan->tiles[1] >= least_tiles;
        // Smaller tiles would stage the same input over and over.
        if (fits || size[0] * size[1] <= 4 * (size_t)QX_GROUPS_AT_ONCE) {
            return;
        }
        const size_t side = size[1] > 4 * size[0] || (size[0] <= 4 && size[1] > 4);
        size[side] -= count_pieces(size[side], 8);
    }
}

// Few channels take the number of pixels that fills whole vectors, unless rows are too short.
static size_t choose_group_pixels(size_t channels, size_t width, size_t lanes)
{
    size_t filling = 1;
    while (filling * channels % lanes != 0) {
        filling *= 2;
    }
    const size_t fitting = channels < lanes ? lanes / channels : 1;
    const size_t filled_vectors = count_pieces(width, filling) * filling * channels / lanes;
    const size_t fitted_vectors = count_pieces(width, fitting) * count_pieces(channels, lanes);
    return filling == 2 || (channels < 16 && filled_vectors < fitted_vectors) ? filling : fitting;
}

// As many as fit one vector, and the bytes that it picks from.
static size_t choose_spread_pixels(const qx_tiled_depthwise *plan)
{
    const size_t step = (size_t)plan->shape.window.along[1].stride * plan->pixel_bytes;
    size_t pixels = 1;
    while ((pixels + 1) * plan->shape.channels <= QX_STAGED_AT_ONCE &&
           pixels * step + plan->pixel_bytes <= QX_STAGED_SLACK_BYTES) {
        pixels++;
    }
    return pixels;
}

static void lay_out_scratch(qx_tiled_depthwise *plan)
{
    const size_t lanes = plan->kernels->lanes;
    const bool straight = plan->sum.group % lanes == 0 &&
                          (size_t)plan->shape.window.along[1].output % plan->group_pixels == 0;
    plan->spare_pitch_bytes =
        straight ? 0 : (plan->axes[1].tile * plan->shape.channels + lanes) * plan->element_bytes;
    plan->spare_pixels_at = staged_words(plan) * sizeof(int32_t);
    plan->spare_rows_at = plan->spare_pixels_at + 2 * QX_SPARE_PIXELS_BYTES(plan->pixel_bytes);
    plan->part_bytes = qx_round_size_up(
        plan->spare_rows_at + plan->axes[0].tile * plan->spare_pitch_bytes, QX_LAYER_ALIGNMENT);
}

// All of a plan that depends on no data and no params.
static qx_tiled_depthwise outline_tiles(const qx_depthwise_kernels *kernels,
                                        const qx_context *context, const qx_weighted *layer)
{
    qx_tiled_depthwise plan = {.shape = layer->shape, .kernels = kernels};
    const qx_slide *along = plan.shape.window.along;
    const size_t products = qx_multiply_sizes(qx_elements_of(layer->output),
                                              (size_t)along[0].taps * (size_t)along[1].taps);
    plan.parts = qx_count_parts(context, products, TILED_PRODUCTS_FOR_A_THREAD);
    plan.stage.code_bytes = qx_bytes_of(layer->input->type, 1);
    plan.pixel_bytes = plan.shape.input_channels * plan.stage.code_bytes;
    plan.element_bytes = qx_bytes_of(layer->output->type, 1);
    plan.group_pixels =
        choose_group_pixels(plan.shape.channels, (size_t)along[1].output, kernels->lanes);
    choose_tile(&plan, plan.parts);
    plan.stage.channels = plan.shape.channels;
    plan.stage.spread_pixels = choose_spread_pixels(&plan);
    plan.stage.pitch = staged_pitch(&plan);
    plan.sum.pairs = (size_t)along[0].taps * pairs_across(&along[1]);
    plan.sum.group = plan.group_pixels * plan.shape.channels;
    plan.sum.vectors = count_pieces(plan.sum.group, kernels->lanes);
    plan.sum.pitch = plan.axes[0].per_output * plan.stage.pitch;
    lay_out_scratch(&plan);
    return plan;
}

// Where the tables that follow a plan begin, in bytes.
typedef struct tiled_tables {
    size_t blocks;
    size_t offsets;
    size_t spread;
    size_t padding;
    size_t end;
} tiled_tables;

static size_t spread_steps(const qx_weighted_shape *shape)
{
    return shape->channels == shape->input_channels && 2 * shape->channels > QX_STAGED_AT_ONCE
               ? 0
               : count_pieces(shape->channels, QX_STAGED_AT_ONCE);
}

static size_t block_words(const qx_tiled_depthwise *plan)
{
    return (QX_FINISH_ROWS + 1 + plan->sum.pairs) * plan->kernels->lanes;
}

static tiled_tables tiled_tables_of(const qx_tiled_depthwise *plan)
{
    tiled_tables at = {.blocks = qx_round_size_up(sizeof *plan, QX_LAYER_ALIGNMENT)};
    at.offsets = at.blocks + plan->sum.vectors * block_words(plan) * sizeof(int32_t);
    at.spread = at.offsets + plan->sum.pairs * sizeof(size_t);
    at.padding = at.spread + spread_steps(&plan->shape) * sizeof(qx_spread_step);
    at.end = at.padding + plan->pixel_bytes + QX_STAGED_SLACK_BYTES;
    return at;
}

static void list_pair_offsets(const qx_tiled_depthwise *plan, size_t *offsets)
{
    const qx_slide *along = plan->shape.window.along;
    const qx_staged_axis *axes = plan->axes;
    for (size_t i = 0; i < (size_t)along[0].taps; i++) {
        const size_t row = i * (axes[0].planes == 1 ? (size_t)along[0].dilation : axes[0].tile);
        for (size_t j = 0; j < pairs_across(&along[1]); j++) {
            const size_t column =
                axes[1].planes == 1 ? entry_of_pair(&along[1], j) : j * axes[1].tile;
            *offsets++ = row * plan->stage.pitch + column * plan->shape.channels;
        }
    }
}

// A shuffle is applied to each half in turn.
static void list_spread_steps(const qx_tiled_depthwise *plan, qx_spread_step *steps)
{
    const qx_weighted_shape *shape = &plan->shape;
    const size_t code_bytes = plan->stage.code_bytes;
    const size_t multiplier = shape->channels / shape->input_channels;
    const size_t pixel_step = (size_t)shape->window.along[1].stride * shape->input_channels;
    for (size_t v = 0; v < spread_steps(shape); v++) {
        const size_t first = v * QX_STAGED_AT_ONCE / multiplier;
        steps[v].first_byte = first * code_bytes;
        for (size_t lane = 0; lane < QX_STAGED_AT_ONCE; lane++) {
            const size_t element = v * QX_STAGED_AT_ONCE + lane;
            const size_t pixel = element / shape->channels;
            const uint32_t code =
                (uint32_t)(pixel * pixel_step + element % shape->channels / multiplier - first);
            const uint32_t word =
                code_bytes == 1 ? 0x80008000 + code * 0x00010001 : 0x01000100 + code * 0x02020202;
            memcpy(steps[v].shuffle + sizeof word * lane, &word, sizeof word);
        }
    }
}

// `to` is the lane's word in the row of biases, which the rows of weights follow.
static void pack_depthwise_lane(const qx_tiled_depthwise *plan, const qx_weighted *layer,
                                size_t channel, int32_t *to)
{
    const qx_slide *along = plan->shape.window.along;
    const qx_tensor *filter = layer->filter;
    const size_t taps = (size_t)along[1].taps;
    uint32_t total = 0;
    for (size_t pair = 0, i = 0, j = 0; pair < plan->sum.pairs; pair++) {
        const size_t first = plan->axes[1].planes == 1 ? first_tap_of_pair(&along[1], j) : 2 * j;
        int16_t halves[2] = {0};
        for (size_t tap = 2 * j; tap < first + 2 && tap < taps; tap++) {
            const size_t index = (i * taps + tap) * plan->shape.channels + channel;
            halves[tap - first] = (int16_t)(qx_load_element(filter->type, filter->data, index) +
                                            layer->params->filter_offset);
        }
        total += (uint32_t)(halves[0] + halves[1]);
        memcpy(to + (1 + pair) * plan->kernels->lanes, halves, sizeof halves);
        if (++j == pairs_across(&along[1])) {
            j = 0;
            i++;
        }
    }
    const qx_tensor *bias = layer->bias;
    const uint32_t given =
        bias != NULL ? (uint32_t)qx_load_element(bias->type, bias->data, channel) : 0;
    *to = (int32_t)(given - total * (uint32_t)(plan->padding[0] ^ plan->stage.flip));
}

static void pack_depthwise_blocks(const qx_tiled_depthwise *plan, const qx_weighted *layer,
                                  int32_t *block)
{
    const size_t lanes = plan->kernels->lanes;
    const size_t channels = plan->shape.channels;
    for (size_t v = 0; v < plan->sum.vectors; v++, block += block_words(plan)) {
        qx_pack_finish_block(&plan->sum.finisher, v * lanes, channels, block, lanes);
        for (size_t lane = 0; lane < lanes; lane++) {
            const size_t channel = (v * lanes + lane) % channels;
            int32_t *bias = block + QX_FINISH_WORDS(lanes) + lane;
            pack_depthwise_lane(plan, layer, channel, bias);
            if (plan->sum.finisher.rule == QX_FINISH_WIDE) {
                *bias = qx_place_wide_depthwise_bias(layer, channel, block, lanes, lane);
            }
        }
    }
}

static bool can_be_tiled(const qx_weighted *layer)
{
    return qx_elements_of(layer->filter) <= MAX_TILED_WEIGHTS;
}

qx_layer_sizes qx_tiled_depthwise_sizes(const qx_depthwise_kernels *kernels,
                                        const qx_context *context, const qx_weighted *layer)
{
    const qx_layer_sizes scalar = qx_scalar_depthwise_sizes(context, layer);
    if (!can_be_tiled(layer)) {
        return scalar;
    }
    const qx_tiled_depthwise plan = outline_tiles(kernels, context, layer);
    const size_t bytes = tiled_tables_of(&plan).end;
    return (qx_layer_sizes){bytes > scalar.plan_bytes ? bytes : scalar.plan_bytes,
                            qx_multiply_sizes(plan.parts, plan.part_bytes)};
}

qx_layer_runner *qx_tiled_depthwise_prepare(const qx_depthwise_kernels *kernels,
                                            const qx_context *context, const qx_weighted *layer,
                                            void *memory)
{
    if (!can_be_tiled(layer) || (layer->input->type == QX_I16 && !qx_wide_depthwise_fits(layer))) {
        return qx_scalar_depthwise_prepare(context, layer, memory);
    }
    qx_tiled_depthwise *plan = memory;
    *plan = outline_tiles(kernels, context, layer);
    const tiled_tables at = tiled_tables_of(plan);
    uint8_t *bytes = memory;
    int32_t *blocks = (int32_t *)(bytes + at.blocks);
    size_t *offsets = (size_t *)(bytes + at.offsets);
    qx_spread_step *spread = (qx_spread_step *)(bytes + at.spread);

    plan->padding =
        memset(bytes + at.padding, (uint8_t)-layer->params->input_offset, at.end - at.padding);
    plan->stage.flip = layer->input->type == QX_I8 ? 0x80 : 0;
    plan->stage.spread = spread_steps(&plan->shape) != 0 ? spread : NULL;
    plan->sum.finisher = qx_finisher_of(layer);
    plan->sum.form = qx_finish_form_of(&plan->sum.finisher, plan->shape.channels);
    plan->sum.offsets = offsets;
    plan->sum.blocks = blocks;
    list_pair_offsets(plan, offsets);
    list_spread_steps(plan, spread);
    pack_depthwise_blocks(plan, layer, blocks);
    return qx_run_tiled_depthwise;
}
