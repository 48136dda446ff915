// Families and parts for the layers that slice, repeat or regroup elements.
#include "copies.h"

#include "ref/ref.h"

void gen_set_axis(gen_builder *b, size_t axis, size_t rank)
{
    b->attrs.has_axis = true;
    b->attrs.axis = (int32_t)axis - (gen_one_in(&b->random, 3) ? (int32_t)rank : 0);
}

void gen_add_indices(gen_builder *b, size_t length)
{
    const qx_types types = qx_input_operand(b->call.op, b->call.input_count)->types;
    const bool wide = qx_type_in(QX_I64, types) && b->number % 5 == 3;
    gen_input(b, gen_list(wide ? QX_I64 : QX_I32, length));
}

void gen_put_index(gen_builder *b, size_t input, size_t element, int64_t index)
{
    if (b->given == NULL || b->given->inputs[input].data == NULL) {
        gen_put(&b->inputs[input], element, index);
    }
}

uint32_t gen_some_dims(gen_builder *b, size_t rank, size_t most)
{
    uint32_t dims = 0;
    for (size_t left = rank != 0 ? most : 0; left != 0; left--) {
        dims |= QX_BIT(gen_below(&b->random, rank));
    }
    return dims;
}

qx_shape gen_with_dimension(qx_shape shape, size_t axis, size_t length)
{
    for (size_t d = shape.rank++; d > axis; d--) {
        shape.dims[d] = shape.dims[d - 1];
    }
    shape.dims[axis] = length;
    return shape;
}

void gen_finish_copy(gen_builder *b, const char *aim)
{
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, aim);
}

qx_list gen_describe_padded(gen_builder *b, qx_type type, qx_shape shape, size_t edge)
{
    gen_input(b, gen_activations(b, type, shape));
    const uint32_t padded = gen_some_dims(b, shape.rank, shape.rank > 4 ? 2 : 3);
    qx_shape output = shape;
    qx_list paddings = {.count = 2 * shape.rank};
    for (size_t i = 0; i < 2 * shape.rank; i++) {
        const size_t length = shape.dims[i / 2];
        const size_t most = (padded & QX_BIT(i / 2)) != 0 && length > edge ? length - edge : 0;
        const size_t drawn = (i + 1 + gen_below(&b->random, 3)) % 5;
        paddings.values[i] = (int32_t)(drawn < most ? drawn : most);
        output.dims[i / 2] += (size_t)paddings.values[i];
    }
    gen_add_like_input(b, output, true);
    return paddings;
}

static void tails(gen_builder *b)
{
    const qx_type type = gen_layer_type(b);
    const size_t length = gen_tile_size(b->number * 7 % GEN_TILE_SIZES);
    gen_describe(b, type, (qx_shape){2, {2 + gen_below(&b->random, 3), length}});
    gen_finish_copy(b, "rows around the size of a vector");
}

static void large(gen_builder *b)
{
    gen_describe(b, QX_I8, (qx_shape){2, {258, 257}});
    gen_finish_copy(b, "more elements than an index of 16 bits counts");
}

static void long_rows(gen_builder *b)
{
    gen_describe(b, QX_I8, gen_long_shape(b));
    gen_end_zero_point(b, b->inputs); // which all the tensors share
    gen_finish_copy(b, GEN_LONG_AIM);
}

static void networks(gen_builder *b)
{
    const qx_shape shape = gen_feature_map_turn(b);
    gen_describe(b, gen_layer_type(b), shape);
    gen_finish_copy(b, "a feature map of a network");
}

static void zero_point(gen_builder *b)
{
    const qx_type type = gen_type_turn(b, QX_BYTE_TYPES);
    gen_describe(b, type, (qx_shape){3, {2, 3, 5}});
    gen_push_zero_point(b, b->inputs);
    gen_finish_copy(b, "zero points at the ends of their types");
}

const gen_family gen_copy_families[] = {
    {GEN_TFLM, "tails", tails, 10, 0},
    {GEN_TFLM, "large", large, 1, 0},
    {GEN_TFLM, "combinations", long_rows, GEN_LONG_SHAPES / 2, 0},
    {GEN_TFLM, "networks", networks, GEN_FEATURE_MAPS / 2, 0},
    {GEN_TFLM, "zero-point", zero_point, 4, 0},
    {0},
};

// Where the operation takes a change, the case has the next one that it refuses.
static void index_refusals(gen_builder *b)
{
    static const int64_t values[] = {7, -2, 0, INT32_MAX, INT32_MIN, 4, INT64_C(1) << 32, -1};
    gen_describe(b, QX_I8, (qx_shape){3, {4, 3, 6}});
    gen_fill_layer(b, GEN_SPREAD);
    const size_t lists = b->call.input_count - 1;
    for (size_t i = b->number; i < b->number + 4 * lists * QX_COUNT_OF(values); i++) {
        const size_t input = 1 + i % lists;
        const qx_tensor *indices = &b->inputs[input];
        const size_t element = gen_below(&b->random, qx_elements_of(indices));
        const int64_t sound = gen_code(indices, element);
        const int64_t index = gen_put(indices, element, values[i / lists % QX_COUNT_OF(values)]);
        if (ref_compute(&b->call, &(ref_run){0}) == QX_ERROR_INDEX) {
            b->why =
                arena_print(&b->memory, "element %zu of '%s' is %lld, which the shapes rule out",
                            element, qx_input_operand(b->call.op, input)->name, (long long)index);
            return;
        }
        gen_put(indices, element, sound);
    }
}

const gen_family gen_index_families[] = {
    {GEN_TFLM, "index-refusals", index_refusals, 14, 0},
    {0},
};
