// Families of the layers that only move data, for an operation that has `rearrange`.
#include "layer_families.h"

void gen_add_like_input(gen_builder *b, qx_shape shape, bool output)
{
    qx_tensor tensor = *b->inputs;
    tensor.shape = shape;
    (output ? gen_output : gen_input)(b, tensor);
}

void gen_finish_move(gen_builder *b, qx_shape output, const char *aim)
{
    gen_add_like_input(b, output, true);
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, aim);
}

void gen_build_move(gen_builder *b, qx_type type, qx_shape shape, const char *aim)
{
    gen_input(b, gen_activations(b, type, shape));
    if (b->number % 4 == 3) {
        gen_push_zero_point(b, b->inputs);
    }
    gen_finish_move(b, b->operation->rearrange(b, shape), aim);
}

void gen_sound_move(gen_builder *b)
{
    gen_build_move(b, QX_I8, (qx_shape){3, {2, 3, 5}}, "");
    b->outputs->quantization = gen_activations(b, QX_I8, b->outputs->shape).quantization;
    *gen_scales(b->outputs) = *gen_scales(b->inputs);
    *gen_zero_points(b->outputs) = *gen_zero_points(b->inputs);
}

void gen_move_images(gen_builder *b)
{
    const qx_shape shape = gen_small_shape(b, 4, 200);
    gen_build_move(b, gen_layer_type(b), shape, "rank 4, in every way");
}

void gen_move_ranks(gen_builder *b)
{
    const size_t rank = (b->number + 3) % (QX_MAX_RANK + 1);
    qx_shape shape =
        gen_small_shape(b, rank + (rank == 0 && qx_op_has_attr(b->call.op, QX_ATTR_AXIS)), 130);
    if (b->number % 5 == 4 && rank != 0) {
        shape.dims[gen_below(&b->random, rank)] = 0;
    }
    gen_build_move(b, gen_layer_type(b), shape, "every rank, and no elements");
}

void gen_move_tails(gen_builder *b)
{
    const size_t height = b->number % 12 == 11 ? 259 : gen_tile_size(gen_below(&b->random, 14));
    const qx_shape shape = {2, {height, gen_tile_size(b->number * 7)}};
    gen_build_move(b, gen_layer_type(b), shape, "rows and columns around the size of a tile");
}

void gen_move_combinations(gen_builder *b)
{
    gen_build_move(b, QX_I8, gen_long_shape(b), GEN_LONG_AIM);
    gen_end_zero_point(b, b->inputs); // which all the tensors share
}

void gen_move_other_types(gen_builder *b)
{
    const qx_types types = qx_input_operand(b->call.op, 0)->types;
    const qx_type type = gen_type_turn(b, types & ~(QX_ONLY(QX_I8) | QX_ONLY(QX_I16)));
    const qx_shape shape = gen_small_shape(b, 4 - gen_turn(b, 3), 200);
    gen_input(b, gen_activations(b, type, shape));
    gen_finish_move(b, b->operation->rearrange(b, shape), "u8, and data that isn't quantized");
}

const gen_family gen_move_families[] = {
    {GEN_TFLM, "combinations", gen_move_combinations, GEN_LONG_SHAPES, 0},
    {GEN_TFLM, "images", gen_move_images, 24, 1},
    {GEN_TFLM, "ranks", gen_move_ranks, 18, 0},
    {GEN_TFLM, "tails", gen_move_tails, 14, 0},
    {GEN_TFLM, "other-types", gen_move_other_types, 20, 0},
    {0},
};
