// unpack: a split into pieces of length 1.
#include "drivers/join.h"
#include "drivers/move.h"

QX_DERIVES_NOTHING(unpack)

const qx_layer_kind qx_unpack_kind = {qx_parting_sizes, qx_prepare_parting, NULL};
