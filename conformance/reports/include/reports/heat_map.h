// Draws where a tensor differs.
#ifndef REPORTS_HEAT_MAP_H
#define REPORTS_HEAT_MAP_H

#include <stdio.h>

#include "runner/session.h"

// A figure of the first output that differs, of a bounded size; nothing if no value does.
void write_heat_map(FILE *stream, const result *failed);

#endif
