// Cases of l2_normalization.
#include "generate/layer_families.h"

static void describe(gen_builder *b, qx_type type, qx_shape shape)
{
    gen_input(b, gen_activations(b, type, shape));
    gen_output(b, gen_activations(b, type, shape));
    *gen_scales(b->outputs) = 0x1p-7F;
    *gen_zero_points(b->outputs) = type == QX_U8 ? 128 : 0;
}

// Each row keeps within a distance of its own from the zero point, so that sums have every size.
static void fill(gen_builder *b, gen_style style)
{
    if (style > GEN_TIES) {
        gen_fill_whole_ranges(b, style);
        return;
    }
    const qx_tensor *input = b->inputs;
    const size_t length = input->shape.dims[input->shape.rank - 1];
    const size_t count = qx_elements_of(input);
    for (size_t first = 0; first < count; first += length) {
        const ref_range codes = gen_codes_near(input, -b->call.params->input_offset,
                                               (double)gen_any_size(&b->random, 1, 255));
        for (size_t i = first; i < first + length; i++) {
            gen_put(input, i, gen_between(&b->random, codes.min, codes.max));
        }
    }
}

static void describe_rows(gen_builder *b, qx_type type, size_t rows, size_t length)
{
    describe(b, type, (qx_shape){2, {rows, length}});
}

static qx_type next_type(gen_builder *b)
{
    return gen_type_turn(b, gen_types_of(b->call.op));
}

static void zero_point(gen_builder *b)
{
    describe_rows(b, next_type(b), 4, 23);
    gen_push_zero_point(b, b->inputs);
    gen_fill_layer(b, b->number % 3 == 2 ? GEN_EXTREMES : GEN_SPREAD);
    gen_explain(b, "zero points at the ends of their types");
}

static void combinations(gen_builder *b)
{
    describe(b, QX_I8, gen_long_shape(b));
    gen_end_zero_point(b, b->inputs);
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, GEN_LONG_AIM);
}

static void small_sums(gen_builder *b)
{
    describe_rows(b, next_type(b), 125, 3);
    const int64_t zero = qx_zero_point_of(b->inputs, 0);
    for (int64_t row = 0; row < 125; row++) {
        const int64_t steps[] = {row % 5, row / 5 % 5, row / 25};
        for (size_t i = 0; i < 3; i++) {
            gen_put(b->inputs, (size_t)row * 3 + i, zero + steps[i] - 2);
        }
    }
    gen_explain(b, "sums of squares from 0 to 12, and results of exactly 1");
}

static void rounding(gen_builder *b)
{
    describe_rows(b, next_type(b), 64, 2 + b->number / 2 % 7);
    gen_fill_layer(b, GEN_SPREAD);
    gen_explain(b, "short rows, whose large results show the last bits of the inverse root");
}

static void networks(gen_builder *b)
{
    static const size_t lengths[] = {128, 64, 192, 256, 512, 1024};
    const qx_type type = next_type(b);
    describe_rows(b, type, 1, GEN_TURN_OF(b, lengths));
    gen_fill_in_style(b, b->inputs, ref_range_of(type, false), GEN_SPREAD);
    gen_explain(b, "an embedding");
}

static void build_far_row(gen_builder *b, qx_type type, size_t length, const char *aim)
{
    describe_rows(b, type, 1, length);
    *gen_zero_points(b->inputs) = (int32_t)qx_type_min(type);
    gen_fill_in_style(b, b->inputs, gen_codes_near(b->inputs, qx_type_max(type), 20), GEN_SPREAD);
    gen_explain(b, aim);
}

static void long_rows(gen_builder *b)
{
    const qx_type type = next_type(b);
    build_far_row(b, type, (size_t)2400 << 2 * gen_turn(b, 2),
                  "a sum of squares beyond 2^27 or 2^29");
}

static void saturation(gen_builder *b)
{
    build_far_row(b, next_type(b), 40000, "a sum of squares beyond 2^31");
}

static const gen_family families[] = {
    {GEN_TFLM, "zero-point", zero_point, 12, 2},
    {GEN_TFLM, "combinations", combinations, GEN_LONG_SHAPES, 0},
    {GEN_TFLM, "small-sums", small_sums, 2, 2},
    {GEN_TFLM, "rounding", rounding, 14, 4},
    {GEN_TFLM, "networks", networks, 12, 2},
    {GEN_TFLM, "long-rows", long_rows, 4, 0},
    {GEN_TFLM, "saturation", saturation, 1, 0},
    {0},
};

const gen_operation gen_l2_normalization_operation = {
    .families = {families},
    .describe = describe,
    .least_rank = 1,
    .scales = GEN_UNREAD_SCALES,
    .fill = fill,
};
