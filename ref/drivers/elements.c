// The drivers that go through the outputs element by element.
#include "weighted.h"

qx_status ref_store_each(evaluation *e, ref_element *element)
{
    for (size_t k = 0; k < e->call->output_count; k++) {
        e->output = k;
        const size_t count = qx_elements_of(&e->out[k]);
        for (size_t i = 0; i < count; i++) {
            ref_store_code(&e->out[k], i, element(e, i));
        }
    }
    return QX_OK;
}

static int64_t finished(const evaluation *e, size_t i)
{
    return ref_finish(e, i, e->definition->rescaled(e, i));
}

qx_status ref_drive(evaluation *e)
{
    const ref_definition *definition = e->definition;
    if (definition->compute != NULL) {
        return definition->compute(e);
    }
    if (definition->products != NULL) {
        return ref_sum_each(e, ref_weighted_code);
    }
    return ref_store_each(e, definition->rescaled != NULL ? finished : definition->element);
}
