// What an exported program needs on a bare PC under Bochs: an entry, output, and the library as its
// port.
#include "conformance/library_port.h"

#include <string.h>

#define CONSOLE_PORT 0xe9
#define SHUTDOWN_PORT 0x8900

extern char bss_start[], bss_end[];
int main(void);
void start(void);
void print(const char *text);

// These four are all that the library may ask of a C library.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
void *memcpy(void *to, const void *from, size_t count)
{
    void *next = to;
    __asm__ volatile("rep movsb" : "+D"(next), "+S"(from), "+c"(count) : : "memory");
    return to;
}

void *memset(void *to, int byte, size_t count)
{
    void *next = to;
    __asm__ volatile("rep stosb" : "+D"(next), "+c"(count) : "a"(byte) : "memory");
    return to;
}

void *memmove(void *to, const void *from, size_t count)
{
    if ((uintptr_t)to <= (uintptr_t)from) {
        return memcpy(to, from, count); // the one above goes upwards, a byte at a time
    }
    while (count-- != 0) {
        ((char *)to)[count] = ((const char *)from)[count];
    }
    return to;
}

int memcmp(const void *first, const void *second, size_t count)
{
    int difference = 0;
    for (size_t i = 0; difference == 0 && i < count; i++) {
        difference = ((const uint8_t *)first)[i] - ((const uint8_t *)second)[i];
    }
    return difference;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void send(uint16_t port, const char *text)
{
    for (; *text != 0; text++) {
        __asm__ volatile("outb %0, %1" : : "a"(*text), "d"(port));
    }
}

void print(const char *text)
{
    send(CONSOLE_PORT, text);
}

// On the back end that the library picks by itself.
const qx_port *qx_port_entry(void)
{
    static qx_context context;
    static qx_port port;
    if (qx_context_init(&context, NULL) != QX_OK) {
        return NULL;
    }
    print("back end ");
    print(qx_context_backend(&context));
    print("\n");
    port = qx_library_port(&context);
    return &port;
}

__attribute__((section(".entry"))) void start(void)
{
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    print(main() == 0 ? "main succeeded\n" : "main failed\n");
    send(SHUTDOWN_PORT, "Shutdown");
}
