// Prints the rows of the manual's table of signatures, for scripts/operations_page.py.
#include <stdio.h>

#include "core/operations.h"

static void print_operands(const qx_operand *operands, size_t count)
{
    static const struct {
        qx_role role;
        const char *name;
    } roles[] = {
        {QX_CONSTANT, "constant"}, {QX_OPTIONAL, "optional"}, {QX_SHAPE_ONLY, "description"},
        {QX_REPEATED, "repeated"}, {QX_INDICES, "indices"},   {QX_STATE, "state"},
    };
    for (size_t i = 0; i < count; i++) {
        printf("%s**%s**", i == 0 ? " " : "<br>", operands[i].name);
        for (qx_type type = 0; type < qx_type_names.count; type++) {
            if (qx_type_in(type, operands[i].types)) {
                printf(" %s", qx_type_name(type));
            }
        }
        for (size_t k = 0; k < QX_COUNT_OF(roles); k++) {
            if ((operands[i].roles & roles[k].role) != 0) {
                printf(", *%s*", roles[k].name);
            }
        }
    }
    printf(" |");
}

int main(void)
{
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        const qx_operation *operation = qx_operation_of(op);
        printf("| `%s` |", operation->name);
        print_operands(operation->inputs, operation->input_operands);
        print_operands(operation->outputs, operation->output_operands);
        for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
            if (qx_op_has_attr(op, attr)) {
                printf(" `%s`%s", qx_attributes[attr].name,
                       qx_attributes[attr].required ? "\\*" : "");
            }
        }
        printf(" |");
        for (qx_param param = 0; param < QX_PARAM_COUNT; param++) {
            if (qx_op_has_param(op, param)) {
                printf(" `%s`", qx_param_name(param));
            }
        }
        puts(" |");
    }
    return 0;
}
