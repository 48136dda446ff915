// A layer's sound call of any size, for those who need one without knowing the layer.
#ifndef VECTORS_SOUND_CALL_H
#define VECTORS_SOUND_CALL_H

#include "vectors/case.h"

// The types of the first input for which there is one; none if the operation's file in vectors/ops
// has no `describe`.
qx_types gen_sound_types(qx_op op);

// In profile tflm, with its params and filled inputs, of which the first has this shape or the
// nearest that the operation takes. It is the same every time, and lives in `memory`.
qx_call gen_sound_call(qx_op op, qx_type type, qx_shape shape, arena *memory);

#endif
