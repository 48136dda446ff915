// What libFuzzer calls, and ways to hand its bytes to a reader and to try what that returns.
#ifndef FUZZ_FUZZER_H
#define FUZZ_FUZZER_H

#include <qexact/types.h>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// The path of a nameless file that holds the bytes until the next call.
const char *path_holding(const uint8_t *bytes, size_t size);

// Reads every byte, so that the sanitizer sees data that is shorter than its shape.
void touch_tensor(const qx_tensor *tensor);

#endif
