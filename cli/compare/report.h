// What qx compare found, on standard output.
#ifndef CLI_COMPARE_REPORT_H
#define CLI_COMPARE_REPORT_H

#include "analysis/comparison.h"

// Both list the first `shown` differences.
void print_comparison(const comparison *both, size_t shown);
void print_comparison_as_json(const comparison *both, size_t shown);

#endif
