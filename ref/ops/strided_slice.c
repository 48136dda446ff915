// strided_slice: in each dimension, position p comes from begin + p * stride.
#include "moves.h"

static bool is_set(int32_t mask, size_t entry)
{
    return ((uint32_t)mask >> entry & 1) != 0;
}

// As Python reads the end of a slice.
static int64_t resolve(int64_t position, int64_t length, int64_t stride)
{
    const int64_t counted = position < 0 ? position + length : position;
    const int64_t least = stride > 0 ? 0 : -1;
    const int64_t most = stride > 0 ? length : length - 1;
    return counted < least ? least : counted > most ? most : counted;
}

// `count` is 0 if the entry picks nothing, or is no valid one.
typedef struct range {
    int64_t begin;
    int64_t stride;
    int64_t count;
} range;

static range range_of(const evaluation *e, size_t k, int64_t length)
{
    if (k == QX_NO_ENTRY) {
        return (range){0, 1, length};
    }
    const qx_attrs *attrs = e->call->attrs;
    const int64_t stride = ref_code(&e->in[3], k);
    const int64_t first = stride > 0 ? 0 : length - 1;
    const int64_t begin =
        is_set(attrs->begin_mask, k) ? first : resolve(ref_code(&e->in[1], k), length, stride);
    if (stride == 0 || is_set(attrs->shrink_axis_mask, k)) {
        return (range){begin, stride, stride > 0 && begin < length};
    }
    const int64_t beyond = stride > 0 ? length : -1;
    const int64_t given = ref_code(&e->in[2], k) + (attrs->offset ? begin : 0);
    const int64_t end = is_set(attrs->end_mask, k) ? beyond : resolve(given, length, stride);
    const int64_t count = (end - begin + stride - (stride > 0 ? 1 : -1)) / stride;
    return (range){begin, stride, count > 0 ? count : 0};
}

static bool indices_fit(const evaluation *e)
{
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        if (range_of(e, e->slicing.entries[d], (int64_t)e->in->shape.dims[d]).count !=
            (int64_t)e->slicing.lengths[d]) {
            return false;
        }
    }
    return true;
}

static qx_status prepare(evaluation *e)
{
    e->slicing = qx_slicing_of(e->call);
    return ref_prepare_indexed(e, indices_fit);
}

// New axes and shrunk ones have length 1, so they change no element's place in the order.
ref_place ref_sliced_from(const evaluation *e, size_t i)
{
    ref_place source = {{0}};
    size_t rest = i;
    for (size_t d = e->in->shape.rank; d-- > 0; rest /= e->slicing.lengths[d]) {
        const range picked = range_of(e, e->slicing.entries[d], (int64_t)e->in->shape.dims[d]);
        source.at[d] =
            (size_t)(picked.begin + (int64_t)(rest % e->slicing.lengths[d]) * picked.stride);
    }
    return source;
}

static int64_t element(const evaluation *e, size_t i)
{
    return ref_moved(e, i, e->in, ref_sliced_from(e, i));
}

const ref_definition ref_strided_slice_definition = {.prepare = prepare, .element = element};
