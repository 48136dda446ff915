// The portable kernel from codes to codes.
#include "kernels/conversion.h"
#include "kernels/elementwise.h"
#include "kernels/requantizer.h"

void qx_scalar_requantize(const qx_requantizer *requantizer, const void *input, size_t count,
                          void *output)
{
    const qx_requantize_plan plan = qx_plan_of(requantizer);
    if (qx_plan_has_table(&plan)) {
        qx_scalar_look_up(requantizer->table, input, count, output);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const int32_t code = (int32_t)qx_load_element(plan.input_type, input, i);
        qx_store_element(plan.output_type, output, i, qx_requantize_one(&plan, code));
    }
}
