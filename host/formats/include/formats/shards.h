// Sharded checkpoints: .safetensors files in one folder, and an index whose "weight_map" gives each
// tensor's file.
#ifndef FORMATS_SHARDS_H
#define FORMATS_SHARDS_H

#include "formats/archive.h"
#include "formats/tensor_file.h"

#define SHARDS_MAX 1000

// Whether the path is named as an index is, such as model.safetensors.index.json.
bool is_index_name(const char *path);

// If the name is FOLDER or FOLDER:TENSOR, makes it that of the checkpoint there: its index or,
// without one, its first shard. False for a folder that has none, or several.
bool follow_checkpoint_folder(tensor_name *name, arena *memory, problem *trouble);

// False if the file is one shard of several, by its name or by an index beside it.
bool check_whole_checkpoint(const char *path, problem *trouble);

// The source's tensors, of whatever format. The shards of a checkpoint open as one .safetensors
// file, and no output may then replace them. If a tensor is named, other shards may be left out.
archive *archive_open_source(const tensor_source *source, problem *trouble);

#endif
