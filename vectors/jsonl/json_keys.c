// Finds keys that are misspelled or in the wrong place. Any other unknown key is the user's own.
#include "vectors/json_keys.h"

#include <ctype.h>

#include "base/suggestion.h"
#include "core/layers.h"
#include "core/operations.h"
#include "json_case.h"

#define LONGEST_KEY 48
#define MAX_KEYS 32
#define LISTED_BYTES 600 // leaves room for one more fault, and the file's name

// The kinds of object. A case has the first four, and a reply the rest.
typedef enum level {
    IN_CASE,
    IN_TENSOR,
    IN_ATTRS,
    IN_PARAMS,
    IN_REPLY,
    IN_OUTPUT,
    LEVEL_COUNT
} level;

static const struct {
    const char *where;
    const char *keys[MAX_KEYS]; // the core's tables have those of attributes and params
} levels[LEVEL_COUNT] = {
    [IN_CASE] = {"in the case itself",
                 {"format", "id", "op", "profile", "attrs", "inputs", "outputs", "error", "params",
                  "why", "source"}},
    [IN_TENSOR] = {"in a tensor", {"type", "shape", "scale", "zero_point", "axis", "data", "file"}},
    [IN_ATTRS] = {"in \"attrs\"", {0}},
    [IN_PARAMS] = {"in \"params\"", {0}},
    [IN_REPLY] = {"in the reply itself",
                  {"id", "outputs", "error", "unsupported", "reason", "format", "hash"}},
    [IN_OUTPUT] = {"in an entry of \"outputs\"", {"data"}},
};

// What TensorFlow Lite's schema and kernels, Keras, ONNX, PyTorch and NumPy call a key, as `plain`
// spells it. After a '|' come everyday words, which count only in the key's own kind of object.
// Of those, one with a '*' is any key that ends so, and counts only if the key itself is missing.
static const char *const other_names[][2] = {
    {"op", "|operation operator opcode optype builtincode"},
    {"attrs", "attribute builtinoption|option"},
    {"outputs", "|expected expectedoutput result"},
    {"params", "|parameter"},
    {"error", "|err expectederror"},
    {"unsupported", "|notsupported"},
    {"type", "|dtype datatype elemtype"},
    {"shape", "|dim"},
    {"data", "|value"},
    {"scale", "inputscale outputscale filterscale xscale yscale|*scale"},
    {"zero_point", "zp inputzeropoint outputzeropoint filterzeropoint xzeropoint yzeropoint"
                   "|zero offset zeropt zpoint zerooffset *zeropoint *zp"},
    {"axis", "quantizeddimension quantizeddim quantizationaxi channelaxi|"},
    {"narrow", "narrowrange|"},
    {"activation",
     "fusedactivationfunction fusedactivation activationfunction activationfn|act *activation"},
    {"padding", "paddingtype paddingmode autopad|pad"},
    {"paddings", "|pad"},
    {"stride", "stridew strideh stridewidth strideheight stridex stridey|"},
    {"dilation", "dilationwfactor dilationhfactor dilationwidthfactor dilationheightfactor "
                 "dilationrate dilationfactor dilationw dilationh|"},
    {"window", "filterwidth filterheight poolsize ksize windowsize|filtersize kernelshape "
               "kernelsize"},
    {"accumulator", "quantizedbiastype accumulatortype|"},
    {"axes", "|axi reductionindice dim"},
    {"perm", "|permutation"},
    {"activation_min", "quantizedactivationmin outputactivationmin|"},
    {"activation_max", "quantizedactivationmax outputactivationmax|"},
    {"input_offset", "input1offset|"},
    {"input_multiplier", "input1multiplier|"},
    {"input_shift", "input1shift|inputleftshift"},
    {"filter_offset", "weightsoffset weightoffset|"},
    {"multipliers", "perchanneloutputmultiplier|"},
    {"shifts", "perchanneloutputshift|"},
    {"padding_top", "|paddingheight"},
    {"padding_left", "|paddingwidth"},
};

typedef struct plain_key {
    char text[LONGEST_KEY + 1];
    size_t length;
} plain_key;

// In lower case, without punctuation or a final s.
static plain_key plain(const char *key)
{
    plain_key made = {0};
    for (const unsigned char *at = (const unsigned char *)key;
         *at != '\0' && made.length < LONGEST_KEY; at++) {
        if (isalnum(*at) || *at >= 0x80) {
            made.text[made.length++] = (char)tolower(*at);
        }
    }
    if (made.length > 1 && made.text[made.length - 1] == 's') {
        made.text[--made.length] = '\0';
    }
    return made;
}

static bool is_other_name(const plain_key *key, const char *name, bool at_home, bool is_missing)
{
    for (size_t i = 0; i < QX_COUNT_OF(other_names); i++) {
        const char *at = strcmp(other_names[i][0], name) == 0 ? other_names[i][1] : "";
        while (*at != '\0' && (*at != '|' || at_home)) {
            at += strspn(at, " |");
            const bool is_ending = *at == '*';
            at += is_ending;
            const size_t length = strcspn(at, " |");
            const bool fits = is_ending && is_missing ? length <= key->length
                                                      : !is_ending && length == key->length;
            if (length != 0 && fits && strncmp(at, key->text + key->length - length, length) == 0) {
                return true;
            }
            at += length;
        }
    }
    return false;
}

typedef enum likeness {
    SAME_KEY,
    RESPELLED,
    OTHER_NAME,
    MISTYPED,
    UNRELATED
} likeness;

// Short words are one letter from everyday ones, as data is from date and beta from meta. So a
// typo in one counts only where that key could stand, and is missing.
static likeness liken(const char *key, const char *name, bool at_home, bool is_missing)
{
    if (strcmp(key, name) == 0) {
        return SAME_KEY;
    }
    const plain_key given = plain(key);
    const plain_key known = plain(name);
    if (strcmp(given.text, known.text) == 0) {
        return RESPELLED;
    }
    if (is_other_name(&given, name, at_home, is_missing)) {
        return OTHER_NAME;
    }
    const size_t length = strlen(name);
    const size_t slips = length >= 10 ? 2 : length >= 6 || (length >= 4 && at_home && is_missing);
    const bool near =
        edit_distance(given.text, known.text) <= slips || edit_distance(key, name) <= slips;
    return near ? MISTYPED : UNRELATED;
}

typedef struct checking {
    key_faults *faults;
    qx_op op; // QX_OP_RESERVED if it is unknown
    const char *op_name;
} checking;

// NULL after the last.
static const char *key_at(level kind, size_t index)
{
    if (kind == IN_ATTRS) {
        return index < QX_ATTR_COUNT ? qx_attributes[index].name : NULL;
    }
    if (kind == IN_PARAMS) {
        return index < QX_PARAM_COUNT ? qx_param_name((qx_param)index) : NULL;
    }
    return levels[kind].keys[index];
}

static bool is_taken(const checking *check, const json_t *object, level kind, size_t index)
{
    if (check->op == QX_OP_RESERVED || (kind != IN_ATTRS && kind != IN_PARAMS)) {
        return true;
    }
    // Unless it is a list or stands beside "padding", a window's "paddings" is a slip for that.
    const bool meant =
        json_field(object, "padding") != NULL || json_is_array(json_field(object, "paddings"));
    const qx_attrs padded = {.padding = meant ? QX_PADDING_EXPLICIT : QX_PADDING_SAME};
    return kind == IN_ATTRS ? qx_reads_attr(check->op, &padded, (qx_attr)index)
                            : qx_op_has_param(check->op, (qx_param)index);
}

static bool belongs(const checking *check, const json_t *object, level kind, const char *key)
{
    for (size_t i = 0; key_at(kind, i) != NULL; i++) {
        if (strcmp(key_at(kind, i), key) == 0) {
            return is_taken(check, object, kind, i);
        }
    }
    return false;
}

typedef struct meaning {
    const char *name; // NULL if the key is the user's own
    level home;
    bool taken; // by the case's operation
} meaning;

// Best is a key that could stand here, unless it takes a typo to get there; then one that the
// operation takes elsewhere; then the closest spelling.
static meaning meaning_of(const checking *check, const json_t *object, level kind, const char *key)
{
    meaning best = {0};
    int best_cost = INT32_MAX;
    const bool in_reply = kind >= IN_REPLY;
    for (level home = in_reply ? IN_REPLY : IN_CASE; home < (in_reply ? LEVEL_COUNT : IN_REPLY);
         home++) {
        for (size_t i = 0; key_at(home, i) != NULL; i++) {
            const char *name = key_at(home, i);
            const likeness like = liken(key, name, home == kind, json_field(object, name) == NULL);
            const bool taken = is_taken(check, object, home, i);
            const int cost = 16 * (like == MISTYPED) + 8 * !taken + 4 * (home != kind) + (int)like;
            // Files of the first release may have a later attribute's name as a key of their own.
            const bool is_later = home == IN_ATTRS
                                      ? i > QX_ATTR_PERM
                                      : home == IN_PARAMS && i > QX_PARAM_F32_MULTIPLIERS;
            if (like != UNRELATED && cost < best_cost && (taken || home == kind || !is_later)) {
                best = (meaning){name, home, taken};
                best_cost = cost;
            }
        }
    }
    return best;
}

static void add_fault(key_faults *faults, const char *place, const char *key, const char *advice)
{
    char fault[256];
    snprintf(fault, sizeof fault, "%s%.*s: %s", place, LONGEST_KEY, key, advice);
    char *text = faults->listed.text;
    const size_t used = strlen(text);
    const size_t room = sizeof faults->listed.text - used;
    if (faults->full || strstr(text, fault) != NULL) {
        return;
    }
    faults->full = used > LISTED_BYTES;
    if (faults->full) {
        snprintf(text + used, room, "; and more");
    } else if (faults->line != 0) {
        snprintf(text + used, room, "; line %zu: %s", faults->line, fault);
    } else {
        snprintf(text + used, room, "%s%s", used != 0 ? "; " : "", fault);
    }
    faults->line = 0;
    faults->count++;
}

// TensorFlow Lite and its interpreter keep a tensor's encoding in an object of its own.
static bool wraps_encoding(const char *key, const json_t *value)
{
    return strncmp(plain(key).text, "quant", strlen("quant")) == 0 &&
           (json_is_object(value) || json_is_array(value));
}

static void check_object(const checking *check, const json_t *object, level kind, const char *place)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value)
    {
        if (json_is_null(value) || check->faults->full || belongs(check, object, kind, key)) {
            continue;
        }
        const meaning meant = meaning_of(check, object, kind, key);
        char advice[128] = "write \"scale\", \"zero_point\" and \"axis\" in the tensor itself";
        if (meant.name == NULL) {
            if (kind != IN_TENSOR || !wraps_encoding(key, value)) {
                continue;
            }
        } else if (!meant.taken) {
            snprintf(advice, sizeof advice, "%s takes no \"%s\" (remove it)", check->op_name,
                     meant.name);
        } else {
            snprintf(advice, sizeof advice, "write \"%s\"%s%s", meant.name,
                     meant.home != kind ? " " : "",
                     meant.home != kind ? levels[meant.home].where : "");
        }
        add_fault(check->faults, place, key, advice);
    }
}

static void check_list(const checking *check, const json_t *object, const char *name, level kind)
{
    const json_t *list = json_field(object, name);
    for (size_t i = 0; i < json_array_size(list); i++) {
        char place[48];
        snprintf(place, sizeof place, "%s[%zu].", name, i);
        check_object(check, json_array_get(list, i), kind, place);
    }
}

void json_find_key_faults(const json_t *object, key_faults *faults)
{
    if (json_number_value(json_field(object, "format")) > CASE_FORMAT) {
        return;
    }
    const char *op_name = json_string_value(json_field(object, "op"));
    const int32_t op = op_name != NULL ? qx_op_named(op_name) : -1;
    const checking check = {faults, op >= 0 ? (qx_op)op : QX_OP_RESERVED, op_name};
    check_object(&check, object, IN_CASE, "");
    // A later version's operation may have attributes and params with names like today's.
    if (op >= 0 || op_name == NULL) {
        check_object(&check, json_field(object, "attrs"), IN_ATTRS, "attrs.");
        check_object(&check, json_field(object, "params"), IN_PARAMS, "params.");
    }
    check_list(&check, object, "inputs", IN_TENSOR);
    check_list(&check, object, "outputs", IN_TENSOR);
}

bool json_check_reply_keys(const json_t *object, problem *trouble)
{
    key_faults faults = {0};
    const checking check = {.faults = &faults};
    check_object(&check, object, IN_REPLY, "");
    check_list(&check, object, "outputs", IN_OUTPUT);
    return faults.count == 0 || PROBLEM(trouble, "%s", faults.listed.text);
}

static bool has_key_like(const json_t *object, const char *name)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value)
    {
        if (liken(key, name, true, true) != UNRELATED) {
            return true;
        }
    }
    return false;
}

bool json_resembles_reply(const json_t *object)
{
    return has_key_like(object, "id") &&
           (has_key_like(object, "outputs") || has_key_like(object, "error") ||
            has_key_like(object, "unsupported"));
}
