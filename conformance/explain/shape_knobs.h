// The knobs that set a call's shapes.
#ifndef EXPLAIN_SHAPE_KNOBS_H
#define EXPLAIN_SHAPE_KNOBS_H

#include "drafts.h"

#define MOST_OF_A_SIZE (INT64_C(1) << 20)

void add_knob(knob_list *knobs, knob added);
void add_shape_knobs(knob_list *knobs, const draft *d);

// With valid padding, grows the input until it holds the window.
void make_room_for_window(draft *d);

#endif
