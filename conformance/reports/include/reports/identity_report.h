// What a port was found to implement, as text and as JSON.
#ifndef REPORTS_IDENTITY_REPORT_H
#define REPORTS_IDENTITY_REPORT_H

#include <stdio.h>

#include "explain/fit.h"

void print_identity(FILE *stream, const identity *found);

// Whether some operation has an arithmetic that isn't the parent's.
bool fit_has_own(const port_fit *fit);

// Those operations; `in_full` adds the ones that are as the parent, and the ones that failed.
void print_fit(FILE *stream, const port_fit *fit, bool in_full);

void write_identity_json(FILE *stream, const identity *found, const port_fit *fit);

#endif
