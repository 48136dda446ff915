// The runtimes' inverse square root, in fixed point.
#ifndef QX_DRIVERS_INVERSE_ROOT_H
#define QX_DRIVERS_INVERSE_ROOT_H

#include "kernels/fixed_point.h"

// About 1 / sqrt(value), with a shift of at most 0. A value below 1 counts as 1.
qx_pair qx_inverse_root(int32_t value);

#endif
