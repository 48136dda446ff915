// arg_min: the index of the first least element along an axis.
#include "reduction.h"

const ref_definition ref_arg_min_definition = {.prepare = ref_prepare_reduction,
                                               .element = ref_extreme_index};
