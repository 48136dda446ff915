// The shapes that the generators use.
#include "shapes.h"

gen_frame gen_row(size_t length)
{
    return (gen_frame){{1, {length}}, GEN_PER_TENSOR};
}

gen_frame gen_body_and_tail(gen_random *random)
{
    return gen_row(2 * (size_t)gen_int(random, 32, 47) + 1);
}

gen_frame gen_primes(gen_random *random, size_t rank, int32_t axis)
{
    size_t few[] = {2, 3, 5, 7, 11};
    size_t many[QX_MAX_RANK] = {2, 3, 5, 7, 2, 1, 1, 1};
    size_t *dims = rank <= 3 ? few : many;
    gen_shuffle(random, dims, rank <= 3 ? QX_COUNT_OF(few) : rank);
    for (size_t d = 0; axis != GEN_PER_TENSOR && d < rank && dims[axis] == 1; d++) {
        dims[axis] = dims[d];
        dims[d] = 1;
    }
    gen_frame frame = {{.rank = rank}, axis};
    memcpy(frame.shape.dims, dims, rank * sizeof *dims);
    return frame;
}

gen_frame gen_any_axis(gen_random *random)
{
    const int rank = gen_int(random, 2, 3);
    const int axis = gen_int(random, 0, rank - 1);
    return gen_primes(random, (size_t)rank, axis);
}

gen_frame gen_axis_turn(gen_builder *b)
{
    // From the middle axis of rank 3, which is neither the first nor the last.
    size_t place = (gen_turn(b, GEN_AXES) + 4) % GEN_AXES;
    for (size_t rank = 1; rank <= QX_MAX_RANK; rank++) {
        if (place < rank) {
            return gen_primes(&b->random, rank, (int32_t)place);
        }
        place -= rank;
    }
    return gen_primes(&b->random, 0, GEN_PER_TENSOR);
}

gen_frame gen_channels_turn(gen_builder *b)
{
    static const size_t sizes[][3] = {
        {2, 259, 1}, {2, 3, 67},  {3, 17, 1},  {1, 263, 2}, {5, 1, 7},   {9, 8, 1},    {5, 16, 1},
        {3, 31, 1},  {3, 32, 1},  {3, 33, 1},  {2, 64, 1},  {3, 65, 1},  {2, 129, 1},  {67, 2, 1},
        {43, 3, 1},  {19, 4, 1},  {3, 19, 2},  {2, 23, 3},  {3, 9, 4},   {2, 7, 7},    {3, 5, 8},
        {2, 5, 9},   {2, 3, 15},  {3, 4, 16},  {2, 5, 17},  {2, 3, 31},  {3, 2, 32},   {2, 3, 33},
        {1, 3, 64},  {1, 2, 259}, {259, 2, 1}, {1, 1, 1},   {1, 521, 1}, {2, 1031, 1}, {2, 2, 1031},
    };
    const size_t *size = GEN_TURN_OF(b, sizes);
    return (gen_frame){{3, {size[0], size[1], size[2]}}, 1};
}

qx_shape gen_long_shape(gen_builder *b)
{
    static const size_t ranks[] = {5, 4, 2, 6};
    const size_t rank = GEN_TURN_OF(b, ranks);
    const size_t length = gen_turn(b, 2) == 0 ? GEN_LONG : GEN_LONGER;
    const size_t place = gen_turn(b, 3) < 2 ? rank - 1 : gen_below(&b->random, rank - 1);
    qx_shape shape = {rank, {2, 1, 1, 1, 1, 1}};
    shape.dims[1 + gen_below(&b->random, rank - 1)] = length == GEN_LONG ? 3 : 2;
    shape.dims[place] = length;
    return shape;
}

gen_frame gen_large_turn(gen_builder *b)
{
    static const gen_frame frames[GEN_LARGE_FRAMES] = {
        {{2, {2, 1025}}, 1}, {{2, {67, 79}}, 0},  {{3, {2, 59, 19}}, 1},
        {{2, {401, 3}}, 1},  {{2, {17, 259}}, 0},
    };
    return GEN_TURN_OF(b, frames);
}

gen_frame gen_empty_turn(gen_builder *b)
{
    static const gen_frame frames[] = {
        {{3, {2, 3, 0}}, 1}, {{2, {0, 3}}, 1}, {{3, {2, 0, 3}}, GEN_PER_TENSOR},
        {{3, {2, 0, 3}}, 1}, {{1, {0}}, 0},
    };
    return GEN_TURN_OF(b, frames);
}

gen_frame gen_tail_turn(gen_builder *b)
{
    // The last overflows a 16-bit counter; one profile is enough to show that.
    const size_t longer[] = {255, 513, 1031, b->call.profile == QX_PROFILE_TFLM ? 65539 : 4099};
    const size_t short_count = GEN_TAILS - QX_COUNT_OF(longer);
    const size_t turn = gen_turn(b, GEN_TAILS);
    // short_count is prime, so any stride visits every length, and a few cases are far apart.
    return gen_row(turn < short_count ? (127 + 37 * turn) % short_count
                                      : longer[turn - short_count]);
}

const char *gen_frame_text(gen_builder *b, gen_frame frame)
{
    const char *dims = "";
    for (size_t d = 0; d < frame.shape.rank; d++) {
        dims = arena_print(&b->memory, "%s%s%zu", dims, d == 0 ? "" : ", ", frame.shape.dims[d]);
    }
    return frame.axis == GEN_PER_TENSOR
               ? arena_print(&b->memory, "[%s]", dims)
               : arena_print(&b->memory, "axis %d of [%s]", (int)frame.axis, dims);
}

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

void gen_split_shape(qx_shape whole, size_t pattern, qx_shape shapes[2])
{
    shapes[0] = shapes[1] = whole;
    for (size_t d = whole.rank; d-- > 0; pattern /= 3) {
        if (pattern % 3 != 0) {
            shapes[pattern % 3 - 1].dims[d] = 1;
        }
    }
}

qx_shape gen_feature_map_turn(gen_builder *b)
{
    static const size_t sides[][2] = {{4, 4}, {7, 7}, {1, 12}, {9, 1}, {1, 1}};
    static const size_t channels[] = {16, 24, 3, 32};
    const size_t *image = GEN_TURN_OF(b, sides);
    return (qx_shape){4, {1, image[0], image[1], GEN_TURN_OF(b, channels)}};
}
