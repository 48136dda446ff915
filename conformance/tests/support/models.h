// The models that the commands' tests use, as words for a shell.
#ifndef TESTS_MODELS_H
#define TESTS_MODELS_H

#define OUR_MODELS "'" SOURCE_DIR "/conformance/models'"
#define SAMPLE_MODEL OUR_MODELS "/sample.tflite"
#define SAMPLE_INPUT OUR_MODELS "/sample.input.bin"
#define SAMPLE SAMPLE_MODEL " --input " SAMPLE_INPUT

#endif
