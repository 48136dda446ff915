// Questions about a case.
#include "vectors/case.h"

#include <string.h>

bool case_rests_on_project_rule(const vector_case *vector)
{
    return vector->source != NULL &&
           strncmp(vector->source, CASE_PROJECT_RULE, strlen(CASE_PROJECT_RULE)) == 0;
}
