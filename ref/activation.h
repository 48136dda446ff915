// A fused activation's bounds.
#ifndef REF_ACTIVATION_H
#define REF_ACTIVATION_H

#include "evaluation.h"

// The codes that the call's activation lets through in `output`, whose encoding is checked.
qx_status ref_activation_bounds(const evaluation *e, const qx_tensor *output, ref_range *bounds);

// The ends that the call's activation sets on real values.
void ref_activation_ends(const evaluation *e, double *min, double *max);

#endif
