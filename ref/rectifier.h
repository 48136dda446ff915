// What relu, relu6, relu_n1_to_1 and abs share: y = finish(rescale(d, QM(sx / sy))).
#ifndef REF_RECTIFIER_H
#define REF_RECTIFIER_H

#include "layer.h"

// After ref_begin_params: the output's pair, and an activation's bounds in the codes of `tensor`.
qx_status ref_set_scale_ratio(evaluation *e);
qx_status ref_set_bounds_in(evaluation *e, qx_activation activation, const qx_tensor *tensor);

// The whole `prepare` of a rectifier that rescales.
qx_status ref_prepare_rectifier(evaluation *e, qx_activation activation);

// A count of input steps, in output steps.
double ref_to_output_steps(const evaluation *e, size_t i, int32_t steps);

// A definition's `rescaled`: the input in output steps.
double ref_rescaled_input(const evaluation *e, size_t i);

#endif
