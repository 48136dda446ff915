// The portable kernel that transposes a matrix.
#include <string.h>

#include "kernels/inlining.h"
#include "kernels/moves.h"

// So many input rows are read side by side, and stay in the cache from one column to the next.
#define FLIP_BAND_ROWS 32

QX_SPECIALIZED void flip_elements(size_t bytes, qx_flip flip, const char *input, char *output)
{
    for (size_t top = 0; top < flip.rows; top += FLIP_BAND_ROWS) {
        const size_t bottom = qx_fewer(top + FLIP_BAND_ROWS, flip.rows);
        for (size_t column = 0; column < flip.columns; column++) {
            for (size_t row = top; row < bottom; row++) {
                char *to = output + column * flip.output_row_bytes + row * bytes;
                const char *from = input + row * flip.input_row_bytes + column * bytes;
                if (bytes > 4) {
                    memcpy(to, from, bytes);
                }
                for (size_t i = 0; bytes <= 4 && i < bytes; i++) {
                    to[i] = from[i];
                }
            }
        }
    }
}

void qx_scalar_flip(const qx_flip *flip, const char *input, char *output)
{
    if (flip->element_bytes == 1) {
        flip_elements(1, *flip, input, output);
    } else if (flip->element_bytes == 2) {
        flip_elements(2, *flip, input, output);
    } else {
        flip_elements(flip->element_bytes, *flip, input, output);
    }
}
