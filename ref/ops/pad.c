// pad: the input, with zy around it.
#include "moves.h"

static int64_t element(const evaluation *e, size_t i)
{
    ref_place place = ref_output_place(e, i);
    return ref_unpad(e, &place) ? ref_code(e->in, ref_element_at(&e->in->shape, place.at))
                                : e->params.output_offset;
}

const ref_definition ref_pad_definition = {.prepare = ref_prepare_move, .element = element};
