// The calls of the layers that move blocks of pixels into the channels or the batch, and back.
#include "copies.h"

static void add_pair(gen_builder *b, qx_type type, qx_shape whole, qx_shape regrouped,
                     bool forwards)
{
    gen_input(b, gen_activations(b, type, forwards ? whole : regrouped));
    gen_add_like_input(b, forwards ? regrouped : whole, true);
}

// The images grow until blocks cover them.
void gen_describe_depth_blocks(gen_builder *b, qx_type type, qx_shape shape)
{
    static const size_t blocks[] = {2, 3, 2, 4, 1};
    const bool large = shape.dims[2] * shape.dims[3] > 1000;
    const size_t block = large ? 2 : blocks[b->number % QX_COUNT_OF(blocks)];
    b->attrs.block_size = (int32_t)block;
    qx_shape deep = shape;
    for (size_t d = 1; d <= 2; d++) {
        deep.dims[d] = (shape.dims[d] + block - 1) / block;
        shape.dims[d] = deep.dims[d] * block;
    }
    deep.dims[3] *= block * block;
    add_pair(b, type, shape, deep, b->call.op == QX_OP_SPACE_TO_DEPTH);
}

const char *gen_no_block(gen_builder *b)
{
    b->attrs.block_size = 0;
    return "block_size is 0";
}

// The margin behind makes up whole blocks, and sometimes one more.
void gen_describe_batch_blocks(gen_builder *b, qx_type type, qx_shape shape)
{
    const size_t sides = shape.rank - 2;
    int64_t blocks[2] = {0};
    int64_t margins[4] = {0};
    qx_shape batched = shape;
    for (size_t side = 0; side < sides; side++) {
        const size_t length = shape.dims[side + 1];
        const size_t block = b->number == 0 ? 2 + side : 1 + gen_below(&b->random, 3);
        const size_t before = b->number == 0 ? 1 : gen_below(&b->random, 4);
        const size_t count = (before + length + block - 1) / block + gen_one_in(&b->random, 4);
        blocks[side] = (int64_t)block;
        margins[2 * side] = (int64_t)before;
        margins[2 * side + 1] = (int64_t)(count * block - before - length);
        batched.dims[0] *= block;
        batched.dims[side + 1] = count;
    }
    add_pair(b, type, shape, batched, b->call.op == QX_OP_SPACE_TO_BATCH_ND);
    gen_add_indices(b, sides);
    gen_input(b, gen_plain(QX_I32, (qx_shape){2, {sides, 2}}));
    for (size_t i = 0; i < 2 * sides; i++) {
        gen_put(&b->inputs[1], i / 2, blocks[i / 2]);
        gen_put(&b->inputs[2], i, margins[i]);
    }
}
