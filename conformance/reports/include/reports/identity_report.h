// What a port was found to implement, as text and as JSON.
#ifndef REPORTS_IDENTITY_REPORT_H
#define REPORTS_IDENTITY_REPORT_H

#include <stdio.h>

#include "explain/identity.h"

void print_identity(FILE *stream, const identity *found);
void write_identity_json(FILE *stream, const identity *found);

#endif
