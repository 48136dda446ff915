// What libFuzzer calls, and a way to hand its bytes to a reader that takes a path.
#ifndef FUZZ_FUZZER_H
#define FUZZ_FUZZER_H

#include <stddef.h>
#include <stdint.h>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// The path of a nameless file that holds the bytes until the next call.
const char *path_holding(const uint8_t *bytes, size_t size);

#endif
