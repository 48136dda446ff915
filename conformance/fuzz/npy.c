// Reads a .npy file, and writes back what it accepts, which touches every element.
#include "formats/tensor_file.h"
#include "fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    arena memory = {0};
    qx_tensor tensor;
    problem trouble;
    if (tensor_file_read(path_holding(bytes, size), 1 << 20, &memory, &tensor, &trouble)) {
        FILE *nowhere = fopen("/dev/null", "w");
        if (nowhere != NULL) {
            tensor_file_write(nowhere, &tensor);
            (void)fclose(nowhere);
        }
        (void)tensor_restore_type(&tensor, QX_I4, &memory, &trouble);
    }
    arena_clear(&memory);
    return 0;
}
