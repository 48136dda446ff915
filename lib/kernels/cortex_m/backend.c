// The Cortex-M back end's table.
#include "kernels/backend.h"

#include "kernels.h"

const qx_kernels qx_cortex_m_backend = QX_CORTEX_M_BACKEND;
