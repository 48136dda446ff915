// The output of a layer that accepts only one scale for it, as its sound call has it.
#include "layer_families.h"
#include "vectors/generate.h"

bool gen_fixed_output(qx_op op, qx_type input_type, qx_tensor *output, arena *memory)
{
    const gen_operation *operation = gen_operation_of(op);
    if (operation->scales != GEN_FIXED_OUTPUT) {
        return false;
    }
    gen_builder b;
    gen_begin(&b, op, QX_PROFILE_TFLM, gen_stream(GEN_DEFAULT_SEED, qx_op_name(op)), 0);
    b.operation = operation;
    if (operation->describe != NULL) {
        operation->describe(&b, input_type, (qx_shape){2, {1, 1}});
    } else {
        gen_build_sound(&b);
    }
    const int32_t zero_point = qx_zero_point_of(b.outputs, 0);
    *output = (qx_tensor){.type = b.outputs->type, .quantization.count = 1};
    output->quantization.scales =
        arena_copy(memory, b.outputs->quantization.scales, 1, sizeof(float));
    output->quantization.zero_points = arena_copy(memory, &zero_point, 1, sizeof zero_point);
    arena_clear(&b.memory);
    return true;
}
