// reshape: the same codes in the same order.
#include "layer.h"

static qx_status compute(evaluation *e)
{
    const size_t bytes = qx_bytes_of(e->in[0].type, qx_elements_of(&e->in[0]));
    if (bytes != 0) {
        memcpy(e->out[0].data, e->in[0].data, bytes);
    }
    return QX_OK;
}

const ref_definition ref_reshape_definition = {.prepare = ref_prepare_move, .compute = compute};
