// split: deals each row of the input out to the outputs, a piece to each.
#include "drivers/join.h"
#include "drivers/move.h"

QX_DERIVES_NOTHING(split)

const qx_layer_kind qx_split_kind = {qx_parting_sizes, qx_prepare_parting, NULL};
