// fill: every element is the value.
#include "moves.h"

static int64_t element(const evaluation *e, size_t i)
{
    (void)i;
    return ref_code(&e->in[0], 0);
}

const ref_definition ref_fill_definition = {.prepare = ref_prepare_move, .element = element};
