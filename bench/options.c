// The command line of qx-bench.
#include "options.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/thread_pool.h"
#include "core/names.h"

const char usage[] =
    "Usage: qx-bench [options]\n"
    "\n"
    "Checks the library and its peers against the reference, then times them.\n"
    "\n"
    "  --filter TEXT   run only the cases whose names contain TEXT\n"
    "  --port PORT     also time this back end or shared object; may be repeated\n"
    "  --threads N     give the library N threads (0: one a processor); the peers keep one\n"
    "  --avx2          hold the library and the peers to AVX2\n"
    "  --models DIR    the folder of the published models\n"
    "  --layers        also time each layer within a model\n"
    "  --cliffs        sweep series of shapes for neighbours that are twice as fast\n"
    "  --json          print one JSON line for each measurement instead of a table\n"
    "  --save FILE     also write those lines to FILE\n"
    "  --compare FILE  show each speed against that in a saved run\n"
    "  --sizes         time the conversions at every power of two, and not only at three sizes\n"
    "  --svg DIR       draw DIR/ratios.svg and DIR/throughput.svg; implies --sizes\n"
    "  --from FILE     with --svg: draw a saved run, and time nothing\n"
    "  --list          print the names of the cases and time nothing\n"
    "  -h, --help      print this text\n"
    "\n"
    "Example: qx-bench --filter gemm/ --port ./libmine.so --save before.jsonl\n"
    "Exit status: 0, 1 if a port that must be exact is not, 2 on bad usage.\n";

typedef struct field {
    const char *name;
    size_t offset;
} field;

#define FIELD(name) {"--" #name, offsetof(options, name)}

static const field flags[] = {
    FIELD(json),   FIELD(avx2),  FIELD(list), FIELD(layers),
    FIELD(cliffs), FIELD(sizes), FIELD(help), {"-h", offsetof(options, help)}};
static const field texts[] = {FIELD(filter), FIELD(save), FIELD(compare),
                              FIELD(models), FIELD(svg),  FIELD(from)};

static bool is_named(const char *word, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(word, name, length) == 0 && (word[length] == '\0' || word[length] == '=');
}

static bool set_value(options *chosen, const char *word, const char *value, problem *trouble)
{
    const char **text = NULL;
    for (size_t i = 0; i < QX_COUNT_OF(texts); i++) {
        text = is_named(word, texts[i].name) ? (const char **)((char *)chosen + texts[i].offset)
                                             : text;
    }
    if (is_named(word, "--port")) {
        if (chosen->port_count == MAX_OWN_PORTS) {
            return PROBLEM(trouble, "--port: at most %d can be given", MAX_OWN_PORTS);
        }
        text = &chosen->ports[chosen->port_count++];
    }
    if (text == NULL && !is_named(word, "--threads")) {
        return PROBLEM(trouble, "%s: no such option (see --help)", word);
    }
    if (value == NULL) {
        return PROBLEM(trouble, "%s needs a value (see --help)", word);
    }
    if (text != NULL) {
        *text = value;
        return true;
    }
    char *end = NULL;
    chosen->threads = strtoul(value, &end, 10);
    return (end != value && *end == '\0' && chosen->threads <= MAX_THREADS) ||
           PROBLEM(trouble, "--threads: '%s' is not a number in 0..%d", value, MAX_THREADS);
}

static bool set_flag(options *chosen, const char *word)
{
    for (size_t i = 0; i < QX_COUNT_OF(flags); i++) {
        if (strcmp(word, flags[i].name) == 0) {
            *(bool *)((char *)chosen + flags[i].offset) = true;
            return true;
        }
    }
    return false;
}

static bool go_together(const options *chosen, problem *trouble)
{
    const bool about_cases = chosen->save != NULL || chosen->compare != NULL ||
                             chosen->models != NULL || chosen->layers || chosen->sizes;
    if (chosen->cliffs && (about_cases || chosen->svg != NULL)) {
        return PROBLEM(
            trouble,
            "--cliffs can't go with --save, --compare, --models, --layers, --sizes or --svg");
    }
    const bool about_timing = about_cases || chosen->json || chosen->list || chosen->avx2 ||
                              chosen->port_count != 0 || chosen->threads != 1;
    return chosen->from == NULL || (chosen->svg != NULL && !about_timing) ||
           PROBLEM(trouble, "--from needs --svg, and takes no other option but --filter");
}

bool parse_options(int argc, char **argv, options *chosen, problem *trouble)
{
    *chosen = (options){.filter = "", .threads = 1};
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (set_flag(chosen, word)) {
            continue;
        }
        const char *joined = strchr(word, '=');
        if (!set_value(chosen, word, joined != NULL ? joined + 1 : argv[++i], trouble)) {
            return false;
        }
    }
    return go_together(chosen, trouble);
}
