// qx list: the names that other commands take.
#include "arguments.h"
#include "ref/mistakes.h"
#include "runner/ports.h"

// In which operations it is a runtime's arithmetic, and its fix in the others.
static void print_advice(const ref_mistake *mistake)
{
    const ref_combination alone = {.count = 1, .parts = {mistake}};
    const ref_stock *told = NULL;
    bool needs_fix = false;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        const bool concerned = ref_mistake_concerns(mistake, op);
        const ref_stock *stock = concerned ? ref_stock_of(&alone, mistake, op) : NULL;
        needs_fix |= concerned && stock == NULL;
        if (stock != NULL && stock != told) {
            printf("%s That is the arithmetic of %s, in %s", told != NULL ? "." : "",
                   stock->runtime, qx_op_name(op));
            told = stock;
        } else if (stock != NULL) {
            printf(", %s", qx_op_name(op));
        }
    }
    if (told != NULL && told->has_profile) {
        printf(": --profile %s tests it", qx_profile_name(told->profile));
    }
    fputs(told != NULL ? "." : "", stdout);
    if (needs_fix) {
        printf(" Fix%s: %s", told != NULL ? " elsewhere" : "", mistake->fix);
    }
    putchar('\n');
}

static void list_mistakes(void)
{
    for (size_t i = 0; ref_mistake_at(i) != NULL; i++) {
        const ref_mistake *mistake = ref_mistake_at(i);
        printf("%-34s [%s%s] %s", mistake->name, ref_mistake_group(i),
               mistake->project_rule ? ", --strict" : "", mistake->cause);
        print_advice(mistake);
    }
}

static void list_operations(void)
{
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        printf("%-20s", qx_op_name(op));
        for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
            if (qx_op_has_profile(op, profile)) {
                printf(" %s", qx_profile_name(profile));
            }
        }
        putchar('\n');
    }
}

static void list_profiles(void)
{
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        puts(qx_profile_name(profile));
    }
}

static void list_ports(void)
{
    for (size_t i = 0; builtin_port_name(i) != NULL; i++) {
        puts(builtin_port_name(i));
    }
    puts("lib");
}

static int run(const arguments *given)
{
    static const char *const topics[] = {"mistakes", "ops", "profiles", "ports"};
    static void (*const listers[])(void) = {list_mistakes, list_operations, list_profiles,
                                            list_ports};
    const qx_names names = {topics, QX_COUNT_OF(topics)};
    const int32_t topic = qx_value_named(&names, given->operands[0]);
    if (topic < 0) {
        fail_unknown("list", given->operands[0], &names);
    }
    listers[topic]();
    return 0;
}

const command list_command = {
    .name = "list",
    .summary = "List the known mistakes, operations, profiles or ports, one a line.",
    .usage = "mistakes|ops|profiles|ports",
    .example = "qx list mistakes",
    .options = (const option[]){{0}},
    .min_operands = 1,
    .max_operands = 1,
    .operands_are_words = true,
    .run = run,
};
