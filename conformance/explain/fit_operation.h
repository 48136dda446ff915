// Fits one operation under one parent, and checks the result.
#ifndef EXPLAIN_FIT_OPERATION_H
#define EXPLAIN_FIT_OPERATION_H

#include "explain/fit.h"

// Sets fit->of[op] and the operation's arithmetic, and adds to the counts. The arithmetic of the
// operations before it is tried first.
void fit_operation(port_fit *fit, candidate *tested, qx_op op, progress *meter, arena *memory);

#endif
