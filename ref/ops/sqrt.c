// sqrt: the f32 nearest to the root. A double's root has enough bits for the two roundings to
// agree.
#include <math.h>

#include "layer.h"

static int64_t element(const evaluation *e, size_t i)
{
    const double x = ref_note(e, i, "input", qx_f32_of_bits((uint32_t)ref_code(&e->in[0], i)));
    ref_rule(e, !(x >= 0), "a root that is NaN has the bits 0x7fc00000");
    return x >= 0 ? qx_bits_of_f32((float)sqrt(x)) : 0x7fc00000;
}

const ref_definition ref_sqrt_definition = {.prepare = ref_prepare_move, .element = element};
