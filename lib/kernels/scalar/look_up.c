// The portable kernel that sends bytes through a table.
#include "kernels/elementwise.h"

void qx_scalar_look_up(const uint8_t table[256], const void *input, size_t count, void *output)
{
    for (size_t i = 0; i < count; i++) {
        ((uint8_t *)output)[i] = table[((const uint8_t *)input)[i]];
    }
}
