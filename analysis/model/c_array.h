// A model as firmware holds it: a C array of its bytes, such as `xxd -i` writes.
#ifndef MODEL_C_ARRAY_H
#define MODEL_C_ARRAY_H

#include "base/whole_file.h"

// Replaces the file's text by those bytes. A file that has no such array stays as it is.
bool model_from_c_array(const char *path, file_bytes *file, arena *memory, problem *trouble);

#endif
