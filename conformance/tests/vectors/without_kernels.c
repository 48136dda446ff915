// Linked with all of ref/ and vectors/ and none of the kernels, which they must never come to use.
#include <stdlib.h>

#include "vectors/generate.h"

static bool count_case(void *count, const vector_case *vector)
{
    (void)vector;
    ++*(size_t *)count;
    return true;
}

int main(void)
{
    size_t count = 0;
    const gen_request smoke = {.suite = GEN_SMOKE, .seed = GEN_DEFAULT_SEED};
    return gen_cases(&smoke, count_case, &count) && count != 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
