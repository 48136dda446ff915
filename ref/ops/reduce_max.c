// reduce_max: the largest element over some axes.
#include "reduction.h"

const ref_definition ref_reduce_max_definition = {.prepare = ref_prepare_extreme,
                                                  .element = ref_extreme_element};
