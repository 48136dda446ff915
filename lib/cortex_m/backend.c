// The Cortex-M back end's table.
#include "../backend.h"

#include "kernels.h"

#ifdef QX_ONE_BACKEND
const qx_backend qx_cortex_m_backend = {.name = QX_CORTEX_M_NAME};
#else
const qx_backend qx_cortex_m_backend = QX_CORTEX_M_BACKEND;
#endif
