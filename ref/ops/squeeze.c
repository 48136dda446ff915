// squeeze: the same codes in the same order, without some dimensions of 1.
#include "moves.h"

const ref_definition ref_squeeze_definition = {.prepare = ref_prepare_move,
                                               .element = ref_same_element};
