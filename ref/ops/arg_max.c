// arg_max: the index of the first largest element along an axis.
#include "reduction.h"

const ref_definition ref_arg_max_definition = {.prepare = ref_prepare_reduction,
                                               .element = ref_extreme_index};
