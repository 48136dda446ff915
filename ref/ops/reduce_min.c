// reduce_min: the least element over some axes.
#include "reduction.h"

const ref_definition ref_reduce_min_definition = {.prepare = ref_prepare_extreme,
                                                  .element = ref_extreme_element};
