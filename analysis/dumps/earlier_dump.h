// Where a dump's files lie, and whether a folder holds just those.
#ifndef DUMPS_EARLIER_DUMP_H
#define DUMPS_EARLIER_DUMP_H

#include "analysis/dump_writer.h"

const char *dump_folder_of(dump_layout layout, const char *root, size_t sample, arena *memory);
const char *dump_file_of(dump_layout layout, const char *folder, size_t tensor, arena *memory);

// Finds the dump that is in dump->path, if any. Only a whole dump of the same model counts: other
// tensors may be the user's own, so they can neither go nor stay, and it is false.
bool find_earlier_dump(const dump_writer *dump, dump_layout *earlier, problem *trouble);

#endif
