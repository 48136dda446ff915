// The one loop nest over {outer, channels, inner}, and the checks of what it walks.
//
// Where `inner` is long, each run of one channel goes to a plain kernel. Where it is short, the
// channels' parameters are spread into a tile with one lane an element, which then serves every
// row, so that a lanes kernel sees long stretches whatever the axis. A back end may also have
// kernels that take many runs, or many rows of a tile, in one call.
#ifndef QX_DRIVERS_CHANNELS_H
#define QX_DRIVERS_CHANNELS_H

#include "buffers.h"

// Loops over this many elements, without a branch, are what compilers vectorize at -O2.
#define QX_BLOCK 16

// `repeats` rows of `channels` channels, each `inner` lanes wide.
typedef struct qx_tile {
    size_t first_channel;
    size_t channels;
    size_t inner;
    size_t repeats;
    float *reals; // both arrays have QX_SPREAD_SLACK more entries than lanes
    int32_t *zero_points;
} qx_tile;

// What to do with elements first..first+count-1.
typedef struct qx_visitor {
    // They are all in one channel.
    void (*run)(const void *job, size_t first, size_t count, size_t channel);
    // They match these lanes of the open tile.
    void (*lanes)(const void *job, size_t first, size_t count, float *reals,
                  const int32_t *zero_points);
    void (*open_tile)(const void *job, const qx_tile *tile);
    void (*close_tile)(const void *job, const qx_tile *tile); // may be NULL
    // These may be NULL too. They start at element `first`, and return how many runs or rows they
    // did.
    size_t (*runs)(const void *job, size_t first, size_t channel, size_t count);
    size_t (*rows)(const void *job, size_t first, const qx_rows *rows);
} qx_visitor;

// Those of the elements begin..end-1 that are in channels first_channel..end_channel-1.
typedef struct qx_region {
    size_t begin;
    size_t end;
    size_t first_channel;
    size_t end_channel;
} qx_region;

static inline qx_region qx_region_of_part(const qx_layout *layout, const qx_part *part)
{
    return (qx_region){.begin = part->begin, .end = part->end, .end_channel = layout->channels};
}

static inline qx_runs qx_runs_of(const qx_channel_encoding *encoding, size_t channel, size_t count,
                                 size_t length)
{
    return (qx_runs){count, length, encoding->scales + channel,
                     encoding->zero_points != NULL ? encoding->zero_points + channel : NULL};
}

// Visits each element of a region that isn't empty once, in no particular order.
void qx_walk_channels(const qx_layout *layout, const qx_region *region, const qx_visitor *visitor,
                      const void *job);

// Gives each lane of a tile its channel's scale and zero point.
void qx_fill_tile(const qx_context *context, const qx_channel_encoding *encoding,
                  const qx_tile *tile);

// Checks the scales and zero points of a call's tensor, and gives its layout.
qx_status qx_plan_codes(const qx_call *call, const qx_tensor *codes, const char *subject,
                        qx_layout *layout);

static inline qx_channel_encoding qx_channel_encoding_of(const qx_tensor *codes, bool narrow)
{
    return (qx_channel_encoding){codes->type, codes->quantization.scales,
                                 codes->quantization.zero_points, narrow};
}

// Also that one float for each channel fits in memory.
qx_status qx_count_layout(const qx_layout *layout, size_t *count);

// Also checks the floating-point mode.
qx_status qx_check_channel_encoding(const qx_channel_encoding *encoding, size_t channels);

#endif
