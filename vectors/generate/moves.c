// Families of the layers that work along chosen dimensions: mean, pad, transpose, reshape and
// concatenation.
#include <math.h>

#include "layer_families.h"

qx_shape gen_small_shape(gen_builder *b, size_t rank, size_t elements)
{
    qx_shape shape = {.rank = rank};
    size_t count = 1;
    for (size_t d = 0; d < rank; d++) {
        shape.dims[d] = count * 2 <= elements ? 2 : 1;
        count *= shape.dims[d];
    }
    for (size_t attempt = 0; attempt < 4 * rank; attempt++) {
        size_t *size = &shape.dims[gen_below(&b->random, rank)];
        const size_t grown = *size + 1 + gen_below(&b->random, rank < 3 ? 12 : 3);
        if (count / *size * grown <= elements) {
            count = count / *size * grown;
            *size = grown;
        }
    }
    gen_shuffle(&b->random, shape.dims, rank);
    return shape;
}

// Axes come in any order, and some count from the end.
static void describe_mean(gen_builder *b, qx_type type, qx_shape shape, size_t reduced)
{
    const bool keeps = gen_one_in(&b->random, 2);
    size_t axes[QX_MAX_RANK];
    size_t count = 0;
    qx_shape output = {0};
    for (size_t d = 0; d < shape.rank; d++) {
        const bool goes = (reduced >> d & 1) != 0;
        if (goes) {
            axes[count++] = d;
        }
        if (!goes || keeps) {
            output.dims[output.rank++] = goes ? 1 : shape.dims[d];
        }
    }
    gen_shuffle(&b->random, axes, count);
    for (size_t i = 0; i < count; i++) {
        const bool from_end = gen_one_in(&b->random, 3);
        b->attrs.axes.values[i] = (int32_t)axes[i] - (from_end ? (int32_t)shape.rank : 0);
    }
    b->attrs.axes.count = count;
    gen_input(b, gen_activations(b, type, shape));
    gen_output(b, gen_activations(b, type, output));
    if (b->number % 4 == 1) {
        b->outputs->quantization = b->inputs->quantization;
    }
}

void gen_sound_mean(gen_builder *b)
{
    describe_mean(b, QX_I8, (qx_shape){3, {2, 3, 5}}, 2);
    b->outputs->quantization = gen_activations(b, QX_I8, b->outputs->shape).quantization;
    gen_fill_layer(b, GEN_SPREAD);
}

static void mean_axes(gen_builder *b)
{
    const size_t rank = b->number < 32 ? 4 : 1 + b->number % QX_MAX_RANK;
    const size_t reduced = b->number < 32 ? (b->number + 5) % 16 : gen_below(&b->random, 256);
    const qx_shape shape = gen_small_shape(b, rank, 600);
    describe_mean(b, gen_layer_type(b), shape, reduced);
    gen_fill_layer(b, GEN_TIES);
    gen_explain(b, "every choice of axes");
}

static void mean_scattered(gen_builder *b)
{
    static const size_t patterns[][2] = {{5, 0x15}, {6, 0x15}, {6, 0x2a}, {7, 0x55}, {7, 0x2a}};
    const size_t *pattern = GEN_TURN_OF(b, patterns);
    const qx_shape shape = gen_small_shape(b, pattern[0], 600);
    describe_mean(b, gen_layer_type(b), shape, pattern[1]);
    gen_fill_layer(b, GEN_TIES);
    gen_explain(b, "three or four axes, no two of them neighbours");
}

static void mean_images(gen_builder *b)
{
    static const size_t images[][2] = {{7, 7}, {2, 2}, {4, 8}, {1, 3}, {5, 2}, {1, 1}, {3, 11}};
    const size_t *image = GEN_TURN_OF(b, images);
    const qx_shape shape = {4,
                            {1 + b->number % 2, image[0], image[1], gen_tile_size(b->number % 24)}};
    describe_mean(b, gen_layer_type(b), shape, 6);
    if (b->number % 5 == 4) {
        *gen_scales(b->outputs) = ldexpf(*gen_scales(b->outputs), gen_int(&b->random, -6, 6));
    }
    gen_fill_layer(b, GEN_TIES);
    gen_explain(b, "the mean of each channel, on and beside ties");
}

static void mean_sums(gen_builder *b)
{
    static const size_t lengths[] = {600, 257, 1024, 4099, 255, 2047, 20000};
    const size_t length = GEN_TURN_OF(b, lengths);
    const bool inner = b->number % 2 == 1;
    const size_t means = length < 1000 ? 6 : 2;
    const qx_shape shape = {2, {inner ? means : length, inner ? length : means}};
    describe_mean(b, gen_layer_type(b), shape, inner ? 2 : 1);
    gen_push_zero_point(b, b->inputs);
    *gen_scales(b->outputs) = *gen_scales(b->inputs) * gen_f32(&b->random, 2, 2);
    gen_fill_layer(b, b->number % 3 == 2 ? GEN_TIES : GEN_PAIR_SUMS);
    gen_explain(b, "sums beyond 16 bits");
}

static void build_empty_mean(gen_builder *b, bool zero_goes, const char *aim)
{
    qx_shape shape = {3, {2, 3, 5}};
    const size_t zero = gen_turn(b, 3);
    shape.dims[zero] = 0;
    const size_t others = (7 - gen_turn(b, 7)) & ~((size_t)1 << zero);
    describe_mean(b, gen_layer_type(b), shape, others | (size_t)zero_goes << zero);
    gen_explain(b, aim);
}

static void mean_empty(gen_builder *b)
{
    build_empty_mean(b, false, "a dimension of 0 that is kept");
}

static void mean_of_nothing(gen_builder *b)
{
    build_empty_mean(b, true, "a dimension of 0 that is reduced");
}

static void add_like_input(gen_builder *b, qx_shape shape, bool output)
{
    qx_tensor tensor = *b->inputs;
    tensor.shape = shape;
    (output ? gen_output : gen_input)(b, tensor);
}

static qx_shape padded(gen_builder *b, qx_shape shape)
{
    b->attrs.paddings.count = 2 * shape.rank;
    for (size_t i = 0; i < 2 * shape.rank; i++) {
        // A dimension of 1 is the one that a kernel is tempted to merge with its neighbour.
        const bool single = shape.rank == 4 && shape.dims[i / 2] == 1;
        const bool none = b->number != 0 && !single && gen_below(&b->random, shape.rank + 2) >= 3;
        const int most = shape.rank > 4 ? 1 : shape.rank > 2 ? 2 : 5;
        b->attrs.paddings.values[i] = none             ? 0
                                      : b->number == 0 ? (int32_t)(i % 3)
                                                       : gen_int(&b->random, 1, most);
        shape.dims[i / 2] += (size_t)b->attrs.paddings.values[i];
    }
    return shape;
}

// Rank 4 goes through all 24 orders.
static qx_shape permuted(gen_builder *b, qx_shape shape)
{
    size_t order[QX_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    size_t digits = shape.rank == 4 ? b->number + 9 : gen_below(&b->random, 40320);
    qx_shape result = shape;
    b->attrs.perm.count = shape.rank;
    for (size_t d = 0; d < shape.rank; d++) {
        const size_t chosen = d + digits % (shape.rank - d);
        digits /= shape.rank - d;
        b->attrs.perm.values[d] = (int32_t)order[chosen];
        result.dims[d] = shape.dims[order[chosen]];
        order[chosen] = order[d];
    }
    return result;
}

static qx_shape reshaped(gen_builder *b, qx_shape shape)
{
    gen_shuffle(&b->random, shape.dims, shape.rank);
    if (shape.rank < 2) {
        shape.dims[shape.rank++] = 1;
    } else {
        shape.rank--;
        shape.dims[0] *= shape.dims[shape.rank];
    }
    return shape;
}

static qx_shape joined(gen_builder *b, qx_shape shape)
{
    static const size_t counts[] = {3, 2, 2, 1, 4, 2, 11};
    const size_t axis = (b->number + 2) % shape.rank;
    b->attrs.has_axis = true;
    b->attrs.axis = (int32_t)axis - (gen_one_in(&b->random, 3) ? (int32_t)shape.rank : 0);
    for (size_t i = 1; i < counts[b->number % QX_COUNT_OF(counts)]; i++) {
        qx_shape next = shape;
        next.dims[axis] = b->number < 2 ? i : gen_below(&b->random, 5);
        add_like_input(b, next, false);
        shape.dims[axis] += next.dims[axis];
    }
    return shape;
}

static void build_move(gen_builder *b, qx_type type, qx_shape shape, const char *aim)
{
    static qx_shape (*const output_shapes[])(gen_builder *, qx_shape) = {padded, permuted, reshaped,
                                                                         joined};
    gen_input(b, gen_activations(b, type, shape));
    if (b->number % 4 == 3) {
        gen_push_zero_point(b, b->inputs);
    }
    add_like_input(b, output_shapes[b->call.op - QX_OP_PAD](b, shape), true);
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, aim);
}

void gen_sound_move(gen_builder *b)
{
    build_move(b, QX_I8, (qx_shape){3, {2, 3, 5}}, "");
    b->outputs->quantization = gen_activations(b, QX_I8, b->outputs->shape).quantization;
    *gen_scales(b->outputs) = *gen_scales(b->inputs);
    *gen_zero_points(b->outputs) = *gen_zero_points(b->inputs);
}

static void images(gen_builder *b)
{
    const qx_shape shape = gen_small_shape(b, 4, 200);
    build_move(b, gen_layer_type(b), shape, "rank 4, in every way");
}

static void ranks(gen_builder *b)
{
    const size_t rank = (b->number + 3) % (QX_MAX_RANK + 1);
    qx_shape shape =
        gen_small_shape(b, rank + (rank == 0 && b->call.op == QX_OP_CONCATENATION), 130);
    if (b->number % 5 == 4 && rank != 0) {
        shape.dims[gen_below(&b->random, rank)] = 0;
    }
    build_move(b, gen_layer_type(b), shape, "every rank, and no elements");
}

static void tails(gen_builder *b)
{
    const size_t height = b->number % 12 == 11 ? 259 : gen_tile_size(gen_below(&b->random, 14));
    const qx_shape shape = {2, {height, gen_tile_size(b->number * 7)}};
    build_move(b, gen_layer_type(b), shape, "rows and columns around the size of a tile");
}

static void mean_combinations(gen_builder *b)
{
    const qx_shape shape = gen_long_shape(b);
    const size_t every = ((size_t)1 << shape.rank) - 1;
    describe_mean(b, QX_I8, shape, 1 + gen_below(&b->random, every - 1));
    gen_end_zero_point(b, b->inputs);
    gen_fill_layer(b, GEN_TIES);
    gen_explain(b, GEN_LONG_AIM);
}

static void combinations(gen_builder *b)
{
    build_move(b, QX_I8, gen_long_shape(b), GEN_LONG_AIM);
    gen_end_zero_point(b, b->inputs); // which all the tensors share
}

static void ones(gen_builder *b)
{
    qx_shape shape = {4, {2 + b->number / 4 % 2, 2, 3, 2}};
    shape.dims[3 - b->number % 4] = 1;
    build_move(b, b->number / 8 % 2 == 0 ? QX_I16 : QX_I8, shape,
               "a dimension of 1, in each place");
}

const gen_family gen_move_families[] = {
    {QX_OP_MEAN, GEN_TFLM, "scattered", mean_scattered, 10, 0},
    {QX_OP_PAD, GEN_TFLM, "ones", ones, 16, 0},
    {QX_OP_MEAN, GEN_TFLM, "combinations", mean_combinations, 2 * GEN_LONG_SHAPES, 0},
    GEN_TWO_OPS(QX_OP_PAD, GEN_TFLM, "combinations", combinations, GEN_LONG_SHAPES, 0),
    {QX_OP_CONCATENATION, GEN_TFLM, "combinations", combinations, GEN_LONG_SHAPES, 0},
    {QX_OP_MEAN, GEN_TFLM, "axes", mean_axes, 48, 8},
    {QX_OP_MEAN, GEN_TFLM, "images", mean_images, 35, 14},
    {QX_OP_MEAN, GEN_TFLM, "empty", mean_empty, 9, 2},
    {QX_OP_MEAN, GEN_TFLM, "empty-refusals", mean_of_nothing, 3, 0},
    {QX_OP_MEAN, GEN_TFLM, "sums", mean_sums, 14, 3},
    GEN_TWO_OPS(QX_OP_PAD, GEN_TFLM, "images", images, 24, 1),
    GEN_TWO_OPS(QX_OP_PAD, GEN_TFLM, "ranks", ranks, 18, 0),
    GEN_TWO_OPS(QX_OP_PAD, GEN_TFLM, "tails", tails, 14, 0),
    {QX_OP_RESHAPE, GEN_TFLM, "ranks", ranks, 10, 1},
    {QX_OP_CONCATENATION, GEN_TFLM, "images", images, 20, 1},
    {QX_OP_CONCATENATION, GEN_TFLM, "ranks", ranks, 18, 0},
    {QX_OP_CONCATENATION, GEN_TFLM, "tails", tails, 10, 0},
    {0},
};
