// What the JSON reports of qx verify and qx identify have in common.
#ifndef REPORTS_MATCHES_JSON_H
#define REPORTS_MATCHES_JSON_H

#include <jansson.h>

#include "explain/diagnosis.h"

// Each makes a list. `profiles` has the QX_BIT of each.
json_t *profiles_as_json(uint32_t profiles);
json_t *mistakes_as_json(const matches *matching);
json_t *arithmetic_as_json(const matches *matching); // null if nothing matches
json_t *pattern_as_json(const patterns *pattern);

#endif
