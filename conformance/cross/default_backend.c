// Succeeds if the library picks the back end that the argument names.
#include <qexact/context.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    qx_context context;
    if (argc != 2 || qx_context_init(&context, NULL) != QX_OK) {
        return 2;
    }
    puts(qx_context_backend(&context));
    return strcmp(qx_context_backend(&context), argv[1]) != 0;
}
