// Reads a text as a tensor, and spells the outcome for a test to compare.
#ifndef TESTS_TEXT_READING_H
#define TESTS_TEXT_READING_H

#include "formats/tensor_text.h"

typedef struct text_example {
    const char *text;
    const char *outcome; // such as "i8 [2]: 1 -2"; or the start of the message, from "t:" on
    text_request request;
} text_example;

// Requests.
#define AS(element) {.type = QX_##element}
#define HEX(element) {.type = QX_##element, .style = TEXT_HEX}
#define SHAPED(element, rank, ...)                                                                 \
    {                                                                                              \
        .type = QX_##element, .shape = &(qx_shape)                                                 \
        {                                                                                          \
            rank,                                                                                  \
            {                                                                                      \
                __VA_ARGS__                                                                        \
            }                                                                                      \
        }                                                                                          \
    }
#define NAMED(wanted) {.type = QX_I8, .name = (wanted)}

bool read_text(const char *bytes, size_t size, const text_request *request, arena *memory,
               text_tensor *result, problem *trouble);

void expect_outcomes(const text_example *examples, size_t count);

#define EXPECT_OUTCOMES(examples) expect_outcomes(examples, sizeof(examples) / sizeof *(examples))

#endif
