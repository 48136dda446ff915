// padv2: the input, with a value around it.
#include "moves.h"

static int64_t element(const evaluation *e, size_t i)
{
    ref_place place = ref_output_place(e, i);
    return ref_unpad(e, &place) ? ref_moved(e, i, e->in, place) : ref_code(&e->in[1], 0);
}

const ref_definition ref_padv2_definition = {.prepare = ref_prepare_move, .element = element};
