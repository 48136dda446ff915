// Depthwise convolution in vectors, a tile of the output at a time.
//
// A tile's input is first staged in scratch: padded, spread over the output's channels, and with
// each code next to the one that the next tap across reads, as two 16-bit halves of a word. A row
// of the output is then a flat sum of such words times pairs of weights, whatever the stride,
// dilation and multiplier, so a vector may as well hold several pixels. Bytes are staged as
// unsigned and their zero point goes into the bias, which is exact because accumulators wrap. An
// i16 layer comes here only if its sums of products are sure to fit 32 bits.
#ifndef QX_X86_DEPTHWISE_TILES_H
#define QX_X86_DEPTHWISE_TILES_H

#include "finish_lanes.h"
#include "kernels/depthwise.h"

// Staging reads and writes this many channels at once, also past a pixel's last.
#define QX_STAGED_AT_ONCE 8
#define QX_STAGED_SLACK_BYTES (QX_STAGED_AT_ONCE * sizeof(int16_t))
// Room for a copy of the pixels that end within that slack of the input's end.
#define QX_SPARE_PIXELS_BYTES(pixel_bytes) ((pixel_bytes) + 2 * QX_STAGED_SLACK_BYTES)

// How one of those vectors picks its codes, where they aren't one pixel's in order.
typedef struct qx_spread_step {
    uint8_t shuffle[32];
    size_t first_byte; // in the input's pixel
} qx_spread_step;

// What staging needs to know of the layer.
typedef struct qx_stage_format {
    size_t channels;
    size_t pitch;                 // words from one staged row to the next
    const qx_spread_step *spread; // NULL for more than 4 channels with a multiplier of 1
    size_t spread_pixels;         // that share a vector
    uint8_t flip;                 // makes a byte unsigned
    size_t code_bytes;
} qx_stage_format;

// Where one half of the words comes from. Padding is a single pixel, with steps of 0.
typedef struct qx_stage_source {
    const uint8_t *codes;
    size_t row_step;
    size_t pixel_step;
} qx_stage_source;

typedef struct qx_stage_area {
    qx_stage_source halves[2];
    int32_t *to;
    size_t rows;
    size_t pixels;
} qx_stage_area;

// What summing needs to know of the layer. A group is the few pixels that share some vectors.
typedef struct qx_sum_format {
    qx_finisher finisher;
    qx_finish_form form;
    size_t pairs;          // of taps, in the whole filter
    const size_t *offsets; // of each pair's words from the first's
    size_t group;          // elements
    size_t vectors;        // that cover a group
    size_t pitch;          // words from what one output row reads to what the next does
    const int32_t *blocks; // for each vector: its finishing block, its bias, each pair's weights
} qx_sum_format;

// Whole vectors are written, so a row may run on past its last group.
typedef struct qx_sum_area {
    const int32_t *staged;
    uint8_t *to;
    size_t pitch_bytes;
    size_t rows;
    size_t groups; // in a row
} qx_sum_area;

typedef struct qx_depthwise_kernels {
    size_t lanes;
    void (*sum)(const qx_sum_format *format, const qx_sum_area *area);
} qx_depthwise_kernels;

// Staging has little arithmetic, so AVX-512 uses this too.
void qx_avx2_stage_depthwise(const qx_stage_format *format, const qx_stage_area *area);

// Along the height or the width, a tile is staged as planes. Entry i of plane p is input position
// start + p * plane_step + i * step. Taps share one plane unless that would be larger.
typedef struct qx_staged_axis {
    size_t tile; // output positions
    size_t planes;
    size_t per_output; // entries
    size_t halo;       // entries that a plane has beyond its last output's first
    int64_t plane_step;
    int64_t step;
} qx_staged_axis;

static inline size_t qx_staged_entries(const qx_staged_axis *axis, size_t outputs)
{
    return (outputs - 1) * axis->per_output + 1 + axis->halo;
}

typedef struct qx_tiled_depthwise {
    qx_weighted_shape shape;
    qx_staged_axis axes[2];
    qx_stage_format stage;
    qx_sum_format sum;
    const qx_depthwise_kernels *kernels;
    const uint8_t *padding; // a pixel of the input's zero point
    size_t pixel_bytes;     // of the input
    size_t group_pixels;
    size_t element_bytes; // of the output
    size_t tiles[2];      // in an image
    size_t parts;
    // A part's scratch has the staged tile, then these.
    size_t spare_pixels_at;
    size_t spare_rows_at;
    size_t spare_pitch_bytes; // 0 if vectors fit the output's rows, and go straight there
    size_t part_bytes;
} qx_tiled_depthwise;

// Whether the sums and the biases of an i16 layer are within what the vectors finish exactly.
bool qx_wide_depthwise_fits(const qx_weighted *layer);

// Returns the bias that an i16 channel's sums start from. One that would take them beyond 32 bits
// goes into the lane's finishing constants instead.
int32_t qx_place_wide_depthwise_bias(const qx_weighted *layer, size_t channel, int32_t *block,
                                     size_t lanes, size_t lane);

qx_layer_sizes qx_tiled_depthwise_sizes(const qx_depthwise_kernels *kernels,
                                        const qx_context *context, const qx_weighted *layer);
qx_layer_runner *qx_tiled_depthwise_prepare(const qx_depthwise_kernels *kernels,
                                            const qx_context *context, const qx_weighted *layer,
                                            void *memory);
qx_layer_runner qx_run_tiled_depthwise;

// Summing kernels take this many groups at once, which share the loads of their constants.
#define QX_GROUPS_AT_ONCE 4

// Walks over an area's groups, row after row, and stays at the last.
typedef struct qx_group_cursor {
    size_t from; // words
    size_t to;   // bytes
    size_t left_in_row;
    size_t rows_left;
} qx_group_cursor;

static inline qx_group_cursor qx_first_group(const qx_sum_area *area)
{
    return (qx_group_cursor){.left_in_row = area->groups, .rows_left = area->rows};
}

static inline void qx_next_group(qx_group_cursor *cursor, const qx_sum_format *format,
                                 const qx_sum_area *area, size_t element_bytes)
{
    if (__builtin_expect(--cursor->left_in_row != 0, 1)) {
        cursor->from += format->group;
        cursor->to += format->group * element_bytes;
    } else if (cursor->rows_left > 1) {
        const size_t row = area->rows - --cursor->rows_left;
        cursor->from = row * format->pitch;
        cursor->to = row * area->pitch_bytes;
        cursor->left_in_row = area->groups;
    } else {
        cursor->rows_left = 0;
        cursor->left_in_row = 1;
    }
}

#endif
