// The order of the suites' families. Users' recordings and digests follow that of the first
// release, so its families are listed here, for good. All others come after them, operation by
// operation.
#include "families.h"

// Family by family, each in those of the operations that have it. Where an operation has two
// families of one name, the name stands twice.
typedef struct run {
    const char *ops;
    const char *families;
} run;

#define WEIGHTED "fully_connected conv2d depthwise_conv2d "
#define POOLS "average_pool2d max_pool2d "

static const run released[] = {
    {"quantize", "rounding ties clamping narrow zero-point strides channels large combinations "
                 "empty tails scales bias non-finite extensions refusals"},
    {"dequantize", "rounding codes zero-point strides channels large combinations empty tails "
                   "scales double-scale halves every-half extensions refusals "
                   "double-scale-refusals"},
    {"requantize", "rounding clamping zero-point codes ratios strides combinations tails "
                   "extensions saturation refusals"},
    {"quantize_symmetric",
     "rounding clamping scales strides channels large tails degenerate refusals"},
    {"choose_scale", "rounding ranges zero-point degenerate refusals"},
    {"quantize_multiplier", "rounding carry clamping shifts refusals"},
    {"rescale", "rounding clamping tails wide negative extensions saturation refusals"},
    {"activation_range", "rounding clamping zero-point f32 overflow refusals"},
    {"conv_multiplier", "rounding scales bias-scale refusals"},
    {"conv_params", "channels per-tensor rounding carry clamping activations bias-scale refusals"},
    {"broadcast_shape", "patterns ranks sizes mismatches"},
    {WEIGHTED, "types rounding ties large-accumulators large-accumulators shifts vanishing "
               "zero-point activations extremes pair-sums deep wrapping bias-scale bias-scale "
               "hybrid hybrid-sizes non-finite mixed channels depths rows multipliers padding "
               "strides dilations usual large empty"},
    {POOLS, "mixed channels padding strides activations whole-images large large-windows empty"},
    {"add sub mul", "ties rounding quotients quotients tails patterns ranks combinations scales "
                    "extremes activations all-pairs"},
    {"softmax logistic tanh", "codes rounding combinations shapes tails least-share classes cutoff "
                              "long-rows flat saturation extensions"},
    {"mean pad transpose concatenation", "scattered ones combinations"},
    {"mean", "axes images empty empty-refusals sums"},
    {"pad transpose", "images ranks tails"},
    {"reshape", "ranks"},
    {"concatenation", "images ranks tails"},
    {WEIGHTED POOLS, "combinations long-pairs many-channels"},
    {WEIGHTED "add sub mul mean", "clamping saturation last-bits cancellation"},
    {WEIGHTED, "refusals refusals"},
    {"add sub mul " POOLS "mean softmax logistic tanh pad transpose reshape concatenation",
     "refusals"},
};

typedef struct ordering {
    const gen_family_list *lists;
    bool *placed[QX_OP_COUNT]; // for each family of the list
    gen_place *places;
    size_t count;
} ordering;

// Takes the first word off the text. NULL if there is none.
static const char *next_word(const char **text, arena *memory)
{
    const size_t length = strcspn(*text, " ");
    const char *word = length != 0 ? arena_print(memory, "%.*s", (int)length, *text) : NULL;
    *text += length + strspn(*text + length, " ");
    return word;
}

// litert-ref is younger than the first release, and its families share names with others.
static bool is_released_as(const gen_family *family, const char *name)
{
    return family->profiles != GEN_LITERT && strcmp(family->name, name) == 0;
}

// Places the operation's first family that has no place yet, and has this name unless it is NULL.
static bool place_next(ordering *order, qx_op op, const char *name)
{
    const gen_family_list *list = &order->lists[op];
    for (size_t i = 0; i < list->count; i++) {
        if (!order->placed[op][i] && (name == NULL || is_released_as(&list->families[i], name))) {
            order->placed[op][i] = true;
            order->places[order->count++] = (gen_place){op, i};
            return true;
        }
    }
    return false;
}

static void place_run(ordering *order, run next, arena *memory)
{
    const char *family = NULL;
    while ((family = next_word(&next.families, memory)) != NULL) {
        const char *ops = next.ops;
        const char *op = NULL;
        while ((op = next_word(&ops, memory)) != NULL) {
            (void)place_next(order, (qx_op)qx_op_named(op), family);
        }
    }
}

gen_place *gen_order(const gen_family_list *lists, size_t *count, arena *memory)
{
    ordering order = {.lists = lists};
    *count = 0;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        order.placed[op] = arena_take(memory, lists[op].count, sizeof(bool));
        *count += lists[op].count;
    }
    order.places = arena_take(memory, *count, sizeof *order.places);
    for (size_t i = 0; i < QX_COUNT_OF(released); i++) {
        place_run(&order, released[i], memory);
    }
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        while (place_next(&order, op, NULL)) {
        }
    }
    return order.places;
}
