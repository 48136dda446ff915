// Writes each case of a vector file as a request, in a file of the current folder.
#include "runner/exchange.h"
#include "vectors/jsonl.h"

#include <stdlib.h>

static bool write_seed(void *user, const vector_case *next)
{
    static const uint8_t placements_and_variation[] = {1, 0};
    const qx_wire_bytes request = request_of(&next->call, user);
    FILE *file =
        fopen(arena_print(user, "%llx", (unsigned long long)fingerprint_of(&next->call)), "wb");
    if (file == NULL || fwrite(placements_and_variation, 1, 2, file) != 2 ||
        fwrite(request.next, 1, request.left, file) != request.left || fclose(file) != 0) {
        perror("writing a seed");
        exit(EXIT_FAILURE);
    }
    arena_clear(user);
    return true;
}

int main(int argc, char **argv)
{
    arena memory = {0};
    problem trouble = {"usage: request-seeds FILE.jsonl"};
    if (argc != 2 || !jsonl_read_file(argv[1], write_seed, &memory, &trouble)) {
        (void)fprintf(stderr, "%s\n", trouble.text);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
