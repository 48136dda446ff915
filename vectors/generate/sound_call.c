// Hands out the call that an operation's `describe` gives.
#include "vectors/sound_call.h"

#include "layer_data.h"
#include "layer_families.h"
#include "operation.h"
#include "vectors/generate.h"

qx_types gen_sound_types(qx_op op)
{
    return gen_operation_of(op)->describe != NULL ? gen_types_of(op) : 0;
}

qx_call gen_sound_call(qx_op op, qx_type type, qx_shape shape, arena *memory)
{
    gen_builder *b = arena_take(memory, 1, sizeof *b);
    gen_begin(b, op, QX_PROFILE_TFLM, gen_stream(GEN_DEFAULT_SEED, qx_op_name(op)), 0);
    b->memory = *memory;
    gen_describe(b, type, shape);
    gen_fill_layer(b, GEN_SPREAD);
    attach_params(&b->call, &b->memory);
    *memory = b->memory;
    return b->call;
}
