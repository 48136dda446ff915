// The agent's main on a board with picolibc, talking through the debugger's or QEMU's semihosting.
// AGENT_MEMORY is the number of bytes that the agent may use.
#include <qexact/agent.h>
#include <semihost.h>

typedef struct console {
    int input;
    int output;
} console;

// Semihosting's read and write return the number of bytes that they left over.
static size_t read_console(void *self, uint8_t *bytes, size_t capacity)
{
    const size_t left = sys_semihost_read(((const console *)self)->input, bytes, capacity);
    return left < capacity ? capacity - left : 0;
}

static void write_console(void *self, const uint8_t *bytes, size_t count)
{
    while (count != 0) {
        const size_t left = sys_semihost_write(((const console *)self)->output, bytes, count);
        if (left >= count) {
            return;
        }
        bytes += count - left;
        count = left;
    }
}

int main(void)
{
    static uint8_t memory[AGENT_MEMORY];
    console host = {sys_semihost_open(":tt", SH_OPEN_R), sys_semihost_open(":tt", SH_OPEN_W)};
    const qx_agent_link link = {.read = read_console, .write = write_console, .self = &host};
    qx_agent_serve(qx_port_entry(), &link, memory, sizeof memory);
    return 0;
}
