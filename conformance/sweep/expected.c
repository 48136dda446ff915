// The reference's answers for a block of a sweep, at a fraction of its cost.
//
// A span of quantize or rescale holds numbers of one sign in order, or only NaNs, which all give
// one code. Each step (product or quotient, rounding, offset, saturation) is monotonic, so their
// chain is too: where two inputs get the same code, so does every input between them.
#include "ref/ref.h"
#include "sweep/sweep.h"

// Where the code changes more often than once in this many inputs, halving saves nothing.
#define DENSE 8

typedef struct curve {
    const ref_steps *steps;
    bool rescales;
    ref_pair pair;
    double scale;
    int32_t zero_point;
    ref_range range;
    uint32_t first;
    qx_type type;
    void *codes;
} curve;

static inline int64_t code_at(const curve *c, size_t i)
{
    const ref_steps *steps = c->steps;
    const uint32_t bits = c->first + (uint32_t)i;
    if (c->rescales) {
        return steps->rescale((int32_t)bits, c->pair);
    }
    const double rounded = steps->round(steps->quotient(qx_f32_of_bits(bits), c->scale));
    return steps->clamp(rounded + c->zero_point, c->range);
}

static inline void store(const curve *c, size_t i, int64_t code)
{
    if (c->type == QX_I32) {
        ((int32_t *)c->codes)[i] = (int32_t)code;
    } else {
        qx_store_element(c->type, c->codes, i, code);
    }
}

// Stores a few, then doubles what is there. Copies start at even elements, for the sake of i4.
static void store_alike(const curve *c, size_t from, size_t end, int64_t code)
{
    const size_t start = from + from % 2;
    size_t done = from;
    while (done < end && done < start + 16) {
        store(c, done++, code);
    }
    uint8_t *bytes = c->codes;
    while (end - done >= 2) {
        const size_t left = (end - done) & ~(size_t)1;
        const size_t part = left < done - start ? left : done - start;
        memcpy(bytes + qx_bytes_of(c->type, done), bytes + qx_bytes_of(c->type, start),
               qx_bytes_of(c->type, part));
        done += part;
    }
    if (done < end) {
        store(c, done, code);
    }
}

// Stores the codes of low..high-1, given those of `low` and `high`.
// NOLINTNEXTLINE(misc-no-recursion): it halves a block, so it goes 13 deep
static void store_between(const curve *c, size_t low, int64_t at_low, size_t high, int64_t at_high)
{
    const uint64_t rise =
        at_high > at_low ? (uint64_t)at_high - at_low : (uint64_t)at_low - at_high;
    if (rise == 0) {
        store_alike(c, low, high, at_low);
    } else if (rise >= (high - low) / DENSE) {
        store(c, low, at_low);
        for (size_t i = low + 1; i < high; i++) {
            store(c, i, code_at(c, i));
        }
    } else {
        const size_t middle = low + (high - low) / 2;
        const int64_t at_middle = code_at(c, middle);
        store_between(c, low, at_low, middle, at_middle);
        store_between(c, middle, at_middle, high, at_high);
    }
}

void sweep_expect(const sweep_block *block, void *outputs)
{
    const sweep_subject *subject = block->subject;
    qx_tensor output = block->output;
    output.data = outputs;
    if (qx_type_bits(subject->inputs[0].type) < 32) {
        qx_call call = block->call;
        call.outputs = &output;
        (void)ref_compute(&call, &(ref_run){0}); // the plan has shown that it is accepted
        return;
    }
    curve c = {
        .steps = ref_steps_of(subject->profile),
        .rescales = sweep_rescales(subject->op),
        .pair = subject->pair,
        .range = ref_range_of(output.type, subject->attrs.narrow),
        .first = (uint32_t)block->first,
        .type = output.type,
        .codes = outputs,
    };
    if (!c.rescales) {
        c.scale = output.quantization.scales[0];
        c.zero_point = qx_zero_point_of(&output, 0);
    }
    const size_t last = block->count - 1;
    const int64_t at_last = code_at(&c, last);
    store_between(&c, 0, code_at(&c, 0), last, at_last);
    store(&c, last, at_last);
}
