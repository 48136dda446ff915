// minimum: y = min(x1, x2), on the codes as they stand.
#include "plain_arithmetic.h"

const ref_definition ref_minimum_definition = {.prepare = ref_prepare_move,
                                               .element = ref_plain_element};
