// The agent's main under an operating system, talking through the standard streams.
// AGENT_MEMORY is the number of bytes that the agent may use.
#include <qexact/agent.h>
#include <unistd.h>

static size_t read_input(void *self, uint8_t *bytes, size_t capacity)
{
    (void)self;
    const ssize_t count = read(STDIN_FILENO, bytes, capacity);
    return count > 0 ? (size_t)count : 0;
}

static void write_output(void *self, const uint8_t *bytes, size_t count)
{
    (void)self;
    while (count != 0) {
        const ssize_t written = write(STDOUT_FILENO, bytes, count);
        if (written <= 0) {
            return;
        }
        bytes += written;
        count -= (size_t)written;
    }
}

int main(void)
{
    static uint8_t memory[AGENT_MEMORY];
    const qx_agent_link link = {.read = read_input, .write = write_output};
    qx_agent_serve(qx_port_entry(), &link, memory, sizeof memory);
    return 0;
}
