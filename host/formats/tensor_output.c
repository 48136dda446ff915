// Writes a tensor file of any format.
#include "base/output_file.h"
#include "content.h"
#include "core/elements.h"

bool tensor_output_open(tensor_output *output, const char *spelled, tensor_format otherwise,
                        arena *memory, problem *trouble)
{
    tensor_name *name = &output->name;
    if (!tensor_name_parse(spelled, memory, name, trouble)) {
        return false;
    }
    name->format = name->format != TENSOR_FORMAT_UNKNOWN ? name->format : otherwise;
    if (tensor_format_is_archive(name->format)) {
        return PROBLEM(trouble, "%s: one tensor isn't written as an archive (use .npy)", spelled);
    }
    if (name->member != NULL && name->format != TENSOR_C) {
        return PROBLEM(trouble, "%s: only a C array takes a name; leave out ':%s'", spelled,
                       name->member);
    }
    output->stream = output_open(name->path, trouble);
    return output->stream != NULL;
}

// The file's name without its folder and its last ending, unless the user gave another.
static const char *array_name(const tensor_name *name, arena *memory)
{
    if (name->member != NULL) {
        return name->member;
    }
    const char *slash = strrchr(name->path, '/');
    const char *start = slash != NULL ? slash + 1 : name->path;
    const char *dot = strrchr(start, '.');
    return dot != NULL && dot != start ? arena_print(memory, "%.*s", (int)(dot - start), start)
                                       : "tensor";
}

bool tensor_output_write(const tensor_output *output, const qx_tensor *tensor, problem *trouble)
{
    const tensor_name *name = &output->name;
    if (name->format == TENSOR_NPY) {
        if (tensor->type == QX_BF16) {
            return PROBLEM(trouble, "%s: .npy has no bf16 (use raw bytes or text)", name->path);
        }
        tensor_file_write(output->stream, tensor);
    } else if (name->format == TENSOR_RAW) {
        if (name->type != QX_ABSENT && name->type != tensor->type) {
            return PROBLEM(trouble, "%s: its ending says %s, but it would hold %s", name->path,
                           qx_type_name(name->type), qx_type_name(tensor->type));
        }
        write_little_endian(output->stream, tensor);
    } else {
        arena memory = {0};
        tensor_text_write(output->stream, tensor, text_style_of(name->format),
                          array_name(name, &memory));
        arena_clear(&memory);
    }
    return true;
}
