// Cases of broadcast_shape.
#include "generate/layer_data.h"

static void broadcast(gen_builder *b, qx_shape first, qx_shape second, const char *why)
{
    const bool swapped = gen_turn(b, 2) == 1;
    gen_input(b, gen_plain(QX_F32, swapped ? second : first));
    gen_input(b, gen_plain(QX_F32, swapped ? first : second));
    gen_output(b, gen_list(QX_I32, first.rank > second.rank ? first.rank : second.rank));
    b->why = why;
}

static qx_shape last_dims(qx_shape shape, size_t rank)
{
    qx_shape last = {.rank = rank};
    memcpy(last.dims, shape.dims + shape.rank - rank, rank * sizeof *last.dims);
    return last;
}

static qx_shape distinct_dims(gen_builder *b, size_t rank)
{
    qx_shape shape = {QX_MAX_RANK, {2, 3, 4, 5, 6, 7, 9, 11}};
    gen_shuffle(&b->random, shape.dims, QX_MAX_RANK);
    return last_dims(shape, rank);
}

// In each of three positions the first, the second, both or neither is 1.
static void patterns(gen_builder *b)
{
    qx_shape first = distinct_dims(b, 3);
    qx_shape second = first;
    const size_t pattern = (gen_turn(b, 64) + 9) % 64;
    for (size_t d = 0; d < 3; d++) {
        first.dims[d] = (pattern >> 2 * d & 1) != 0 ? 1 : first.dims[d];
        second.dims[d] = (pattern >> 2 * d & 2) != 0 ? 1 : second.dims[d];
    }
    broadcast(b, first, second, "a 1 on either side takes the other's size, position by position");
}

static void ranks(gen_builder *b)
{
    const size_t turn = (gen_turn(b, 81) * 7 + 38) % 81;
    const qx_shape whole = distinct_dims(b, QX_MAX_RANK);
    qx_shape shapes[] = {last_dims(whole, turn / 9), last_dims(whole, turn % 9)};
    for (size_t i = 0; i < 2; i++) {
        for (size_t d = 0; d < shapes[i].rank; d++) {
            shapes[i].dims[d] = gen_one_in(&b->random, 4) ? 1 : shapes[i].dims[d];
        }
    }
    broadcast(b, shapes[0], shapes[1], "the shorter shape is padded with ones on the left");
}

static void sizes(gen_builder *b)
{
    static const size_t pairs[][2] = {{0, 1}, {65539, 1}, {0, 0}, {INT32_MAX, 1}, {257, 257}};
    const size_t *pair = GEN_TURN_OF(b, pairs);
    broadcast(b, (qx_shape){2, {1, pair[0]}}, (qx_shape){1, {pair[1]}},
              pair[0] == 0 ? "0 with 1 or 0 is 0, not the larger of the two"
                           : "a dimension keeps all its bits");
}

static void mismatches(gen_builder *b)
{
    static const struct {
        qx_shape first;
        qx_shape second;
        const char *why;
    } faults[] = {
        {{2, {3, 5}}, {1, {3}}, "the shapes would fit only if aligned on the left"},
        {{2, {2, 6}}, {2, {2, 3}}, "a size that divides the other doesn't broadcast"},
        {{3, {2, 3, 5}}, {3, {7, 3, 5}}, "only the first dimensions differ"},
        {{3, {2, 3, 5}}, {3, {1, 7, 1}}, "only the middle dimensions differ"},
        {{1, {0}}, {1, {2}}, "0 broadcasts with 0 and 1 only"},
        {{1, {259}}, {1, {3}}, "sizes that agree in their low byte differ"},
        {{8, {2, 1, 1, 1, 1, 1, 1, 3}}, {8, {3, 1, 1, 1, 1, 1, 1, 3}}, "the first of 8 differ"},
    };
    const size_t fault = gen_turn(b, QX_COUNT_OF(faults));
    broadcast(b, faults[fault].first, faults[fault].second, faults[fault].why);
}

static const gen_family families[] = {
    {GEN_ALL, "patterns", patterns, 64, 4},
    {GEN_ALL, "ranks", ranks, 81, 4},
    {GEN_ALL, "sizes", sizes, 10, 2},
    {GEN_ALL, "mismatches", mismatches, 14, 2},
    {0},
};

const gen_operation gen_broadcast_shape_operation = {
    .families = {families},
};
