// Layers that are stated by their params alone.
#ifndef REF_STATED_H
#define REF_STATED_H

#include "core/stated.h"
#include "evaluation.h"

// In place of the definition's `prepare`: takes the call's params, or refuses them.
qx_status ref_prepare_stated(evaluation *e);

// The project rules that an svdf rests on by its tensors, however it is stated.
void ref_note_svdf_rules(evaluation *e);
void ref_measure_lstm(evaluation *e);

#endif
