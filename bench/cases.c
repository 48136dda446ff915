// The list of all cases.
#include "cases.h"

#include <assert.h>

void case_list_add(case_list *list, bench_case next)
{
    assert(list->count < MAX_CASES);
    list->cases[list->count++] = next;
}

void case_list_fill(case_list *list)
{
    add_conversion_cases(list);
    add_layer_cases(list);
    add_table_cases(list);
}
