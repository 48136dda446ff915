// l2_normalization: y = 128 (x - zx) / sqrt(the row's sum of (x - zx)^2), about the type's middle.
#include <math.h>

#include "inverse_root.h"
#include "layer.h"

static size_t row_length(const evaluation *e)
{
    return e->in->shape.dims[e->in->shape.rank - 1];
}

static int64_t squares_of_row(const evaluation *e, size_t first)
{
    int64_t squares = 0;
    for (size_t k = first; k < first + row_length(e); k++) {
        squares += (int64_t)ref_centred(e, k) * ref_centred(e, k);
    }
    ref_rule(e, squares > INT32_MAX, "a sum of squares saturates");
    return squares;
}

static int64_t normalized(const evaluation *e, size_t i, int64_t squares)
{
    const int32_t centred = ref_centred(e, i);
    const bool is_unsigned = e->in->type == QX_U8;
    ref_note(e, i, "sum of squares", (double)squares);
    double steps = 0;
    if (ref_is_exact(e)) {
        steps = ref_away(128 * centred / sqrt(fmax((double)squares, 1)));
    } else {
        ref_pair pair = ref_inverse_root(ref_sat32(squares));
        pair.shift += is_unsigned ? 0 : 7;
        steps = ref_rescale_for(e, i, is_unsigned ? 128 * centred : centred, pair, 0);
    }
    return e->steps->clamp(ref_note(e, i, "rescaled", steps) + (is_unsigned ? 128 : 0),
                           ref_range_of(e->in->type, false));
}

static int64_t element(const evaluation *e, size_t i)
{
    return normalized(e, i, squares_of_row(e, i - i % row_length(e)));
}

static qx_status compute(evaluation *e)
{
    const size_t count = qx_elements_of(e->in);
    int64_t squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares = i % row_length(e) == 0 ? squares_of_row(e, i) : squares;
        ref_store_code(e->out, i, normalized(e, i, squares));
    }
    return QX_OK;
}

static qx_status prepare(evaluation *e)
{
    return ref_begin_params(e, 1);
}

const ref_definition ref_l2_normalization_definition = {
    .prepare = prepare, .element = element, .compute = compute};
