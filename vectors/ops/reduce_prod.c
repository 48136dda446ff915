// Cases of reduce_prod.
#include "relatives/reductions.h"

// No factor is 0, and the products stay within i32 unless the style is one of extremes.
static void fill(gen_builder *b, gen_style style)
{
    if (style > GEN_TIES) {
        gen_fill_whole_ranges(b, style);
        return;
    }
    const size_t factors = qx_reduced_count(&b->call);
    const int64_t most = factors != 0 && factors <= 30 ? INT64_C(1) << 30 / factors : 1;
    for (size_t i = qx_elements_of(b->inputs); i-- > 0;) {
        const int64_t size =
            most == 1 && gen_below(&b->random, factors) < 8 ? 2 : gen_between(&b->random, 1, most);
        gen_put(b->inputs, i, gen_sign(&b->random) * size);
    }
}

static void shapes(gen_builder *b)
{
    const size_t rank = (b->number + 2) % 6;
    gen_describe_reduction(b, QX_I32, (qx_shape){1, {rank}}, 1);
    for (size_t d = 0; d < rank; d++) {
        gen_put(b->inputs, d, gen_between(&b->random, 1, 64));
    }
    gen_explain(b, "the elements of a shape; that of a scalar has 1");
}

static void wrapping(gen_builder *b)
{
    gen_describe_reduction(b, QX_I32, (qx_shape){2, {12, 3}}, 2);
    gen_fill_layer(b, GEN_EXTREMES);
    gen_explain(b, "products beyond the ends of i32");
}

static void refusals(gen_builder *b)
{
    static const char *const faults[] = {"an axis is just outside the rank",
                                         "the output is 1 too long", "the output is f32"};
    gen_describe_reduction(b, QX_I32, (qx_shape){2, {3, 4}}, 2);
    const size_t fault = gen_turn(b, QX_COUNT_OF(faults));
    if (fault == 0) {
        b->attrs.axes.values[0] = 2;
    } else if (fault == 1) {
        b->inputs->shape.dims[0]--;
    } else {
        b->outputs->type = QX_F32;
    }
    b->why = faults[fault];
}

static const gen_family families[] = {
    {GEN_TFLM, "shapes", shapes, 12, 1},
    {GEN_TFLM, "axes", gen_reduced_axes, 16, 0},
    {GEN_TFLM, "scattered", gen_scattered_axes, 2, 0},
    {GEN_TFLM, "extensions", wrapping, 2, 0},
    {QX_BIT(QX_PROFILE_TFLM), "refusals", refusals, 3, 0},
    {0},
};

const gen_operation gen_reduce_prod_operation = {.families = {families}, .fill = fill};
