// expand_dims: the same codes in the same order, with another dimension of 1.
#include "moves.h"

const ref_definition ref_expand_dims_definition = {.prepare = ref_prepare_move,
                                                   .element = ref_same_element};
