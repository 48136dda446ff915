// The data of quantize_symmetric and choose_scale.
#include "unscaled.h"

#include <math.h>

void gen_fill_unscaled(gen_builder *b, gen_style style)
{
    const double top =
        (double)qx_type_max(b->call.op == QX_OP_CHOOSE_SCALE ? QX_I8 : b->outputs->type);
    const int exponent = style == GEN_EXTREMES ? 60 : 4;
    const double unit = gen_f32(&b->random, -exponent - 8, exponent - 8);
    for (size_t i = qx_elements_of(b->inputs); i-- > 0;) {
        const double steps = gen_fraction(&b->random) * top;
        const double tie = gen_one_in(&b->random, 3) ? top : floor(steps) + 0.5;
        const int sign = b->call.op == QX_OP_CHOOSE_SCALE ? 2 * (int)i - 1 : gen_sign(&b->random);
        gen_put_f32(b->inputs, i, sign * unit * (style == GEN_TIES ? tie : steps));
    }
}
