// The part of qx identify's JSON that is about a port's own arithmetic.
#ifndef REPORTS_FIT_REPORT_H
#define REPORTS_FIT_REPORT_H

#include <jansson.h>

#include "explain/fit.h"

json_t *fit_as_json(const port_fit *fit);

#endif
