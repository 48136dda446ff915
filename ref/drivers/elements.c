// The drivers that go through the outputs element by element.
#include "weighted.h"

static void store_output(const evaluation *e, ref_element *element)
{
    const qx_tensor *output = &e->out[e->output];
    const size_t count = qx_elements_of(output);
    if (output->type == QX_F32) {
        // Storing by type would take a fifth of dequantize's time.
        char *bytes = output->data;
        for (size_t i = 0; i < count; i++) {
            const uint32_t bits = (uint32_t)element(e, i);
            memcpy(bytes + i * sizeof bits, &bits, sizeof bits);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        ref_store_code(output, i, element(e, i));
    }
}

qx_status ref_store_each(evaluation *e, ref_element *element)
{
    for (e->output = 0; e->output < e->call->output_count; e->output++) {
        store_output(e, element);
    }
    return QX_OK;
}

static int64_t finished(const evaluation *e, size_t i)
{
    return ref_finish(e, i, e->definition->rescaled(e, i));
}

static void follow_traced(evaluation *e)
{
    const ref_definition *definition = e->definition;
    const size_t i = e->run->trace->element;
    e->output = e->run->trace->output;
    if (definition->products != NULL) {
        if (e->in[0].type != QX_F32) { // a hybrid layer goes row by row
            (void)ref_weighted_code(e, i, ref_products(e, i));
        }
    } else if (definition->rescaled != NULL) {
        (void)finished(e, i);
    } else if (definition->element != NULL) {
        (void)definition->element(e, i);
    }
}

qx_status ref_drive(evaluation *e)
{
    const ref_definition *definition = e->definition;
    if (e->run->traced_only) {
        follow_traced(e);
        return QX_OK;
    }
    if (definition->compute != NULL) {
        return definition->compute(e);
    }
    if (definition->products != NULL) {
        return ref_sum_each(e, ref_weighted_code);
    }
    return ref_store_each(e, definition->rescaled != NULL ? finished : definition->element);
}
