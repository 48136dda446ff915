// A filter or a pooling window that slides over NHWC images.
#ifndef REF_WINDOW_H
#define REF_WINDOW_H

#include "layer.h"

typedef struct ref_position {
    size_t image;
    int64_t row;
    int64_t column;
    size_t channel;
} ref_position;

static inline void ref_set_front_padding(evaluation *e)
{
    e->params.padding_top = e->window.along[0].front;
    e->params.padding_left = e->window.along[1].front;
}

// Of element i of the output.
static inline ref_position ref_position_of(const evaluation *e, size_t i)
{
    const size_t height = (size_t)e->window.along[0].output;
    const size_t width = (size_t)e->window.along[1].output;
    const size_t pixel = i / e->channels;
    return (ref_position){.image = pixel / width / height,
                          .row = (int64_t)(pixel / width % height),
                          .column = (int64_t)(pixel % width),
                          .channel = i % e->channels};
}

// The input position that a tap reads at an output position.
static inline int64_t ref_tap(const qx_slide *slide, int64_t position, int64_t tap, int32_t front)
{
    return position * slide->stride + tap * slide->dilation - front;
}

// Where the window scatters: the input position whose tap reaches an output position, or -1.
static inline int64_t ref_scattering_tap(const qx_slide *slide, int64_t position, int64_t tap,
                                         int32_t front)
{
    const int64_t start = position + front - tap * slide->dilation;
    return start % slide->stride == 0 ? start / slide->stride : -1;
}

// The number of an input pixel, counted through all images.
static inline size_t ref_pixel(const evaluation *e, size_t image, int64_t y, int64_t x)
{
    return (image * (size_t)e->window.along[0].input + (size_t)y) *
               (size_t)e->window.along[1].input +
           (size_t)x;
}

// The input pixel that tap (i, j) reads. False if it is outside the input.
static inline bool ref_pixel_under(const evaluation *e, ref_position at, int32_t i, int32_t j,
                                   size_t *pixel)
{
    const qx_slide *along = e->window.along;
    const int32_t top = e->params.padding_top;
    const int32_t left = e->params.padding_left;
    const int64_t y = e->window.scatters ? ref_scattering_tap(&along[0], at.row, i, top)
                                         : ref_tap(&along[0], at.row, i, top);
    const int64_t x = e->window.scatters ? ref_scattering_tap(&along[1], at.column, j, left)
                                         : ref_tap(&along[1], at.column, j, left);
    *pixel = ref_pixel(e, at.image, y, x);
    return y >= 0 && y < e->window.along[0].input && x >= 0 && x < e->window.along[1].input;
}

#endif
