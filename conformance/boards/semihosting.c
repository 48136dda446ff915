// The agent's main on a board with picolibc, talking through the debugger's or QEMU's semihosting.
// AGENT_MEMORY is the number of bytes that the agent may use. From 8 KB on, a Cortex-M's MPU
// guards their end.
#include <qexact/agent.h>
#include <semihost.h>
#include <stdlib.h>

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

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && __ARM_ARCH >= 7 &&                 \
    AGENT_MEMORY >= 8192
#define HAS_GUARD 1

// The size and alignment of the guard. It holds the vector table, whose fetches bypass the MPU.
#define BLOCK_BYTES 1024

#define SYSTEM_REGISTER(address) (*(volatile uint32_t *)(address))
#define VTOR SYSTEM_REGISTER(0xe000ed08)
#define SHCSR SYSTEM_REGISTER(0xe000ed24)
#define CFSR SYSTEM_REGISTER(0xe000ed28)
#define MMFAR SYSTEM_REGISTER(0xe000ed34)
#define BFAR SYSTEM_REGISTER(0xe000ed38)
#define MPU_TYPE SYSTEM_REGISTER(0xe000ed90)
#define MPU_CTRL SYSTEM_REGISTER(0xe000ed94)
#define MPU_RNR SYSTEM_REGISTER(0xe000ed98)
#define MPU_RBAR SYSTEM_REGISTER(0xe000ed9c)
#define MPU_RASR_OR_RLAR SYSTEM_REGISTER(0xe000eda0)

#define SHCSR_MEMFAULTENA (1U << 16)
#define SHCSR_BUSFAULTENA (1U << 17)
#define CFSR_MMARVALID (1U << 7)
#define CFSR_BFARVALID (1U << 15)
#define MPU_CTRL_ENABLE 1U
#define MPU_CTRL_PRIVDEFENA 4U
#define MEMMANAGE_VECTOR 4
#define BUSFAULT_VECTOR 5

static uintptr_t guard_start;
static volatile bool forgiving;
static volatile uintptr_t forgiven;

static void set_mpu(uint32_t control)
{
    MPU_CTRL = control;
    __asm__ volatile("dsb\n\tisb" ::: "memory");
}

static void begin_forgiving(void *self)
{
    (void)self;
    forgiven = 0;
    forgiving = true;
}

static uintptr_t end_forgiving(void *self)
{
    (void)self;
    forgiving = false;
    set_mpu(MPU_CTRL_ENABLE | MPU_CTRL_PRIVDEFENA);
    return forgiven;
}

static void log_hex(const char *before, uint32_t value)
{
    char digits[9] = {0};
    for (int i = 0; i < 8; i++) {
        digits[i] = "0123456789abcdef"[value >> (28 - 4 * i) & 15];
    }
    sys_semihost_write0(before);
    sys_semihost_write0(digits);
}

// Returning runs the instruction again. Any other fault may have left the memory in disorder.
static void handle_fault(void)
{
    const uint32_t status = CFSR;
    if ((status & (CFSR_MMARVALID | CFSR_BFARVALID)) == 0) {
        log_hex("fault with CFSR 0x", status);
    } else {
        const uint32_t address = (status & CFSR_MMARVALID) != 0 ? MMFAR : BFAR;
        if (forgiving && forgiven == 0 && address - guard_start < BLOCK_BYTES) {
            forgiven = address;
            CFSR = status; // ones clear it
            set_mpu(0);
            return;
        }
        log_hex("fault at address 0x", address);
    }
    sys_semihost_write0("\n");
    _Exit(1);
}

// Makes a block fault. False if there is no MPU, or the start-up code uses it.
static bool raise_guard(uint8_t *block)
{
    if ((MPU_TYPE >> 8 & 0xff) < 2 || (MPU_CTRL & MPU_CTRL_ENABLE) != 0) {
        return false;
    }
    guard_start = (uintptr_t)block;
    volatile uint32_t *vectors = (void *)block;
    for (size_t i = 0; i < BLOCK_BYTES / sizeof *vectors; i++) {
        vectors[i] = SYSTEM_REGISTER(VTOR + i * sizeof *vectors);
    }
    vectors[MEMMANAGE_VECTOR] = vectors[BUSFAULT_VECTOR] = (uintptr_t)handle_fault;
    VTOR = (uintptr_t)vectors;
    // Armv8-M can't deny privileged reads, but it faults where two regions overlap.
    for (uint32_t region = 0; region < 2; region++) {
        MPU_RNR = region;
        MPU_RBAR = guard_start;
#if __ARM_ARCH >= 8
        MPU_RASR_OR_RLAR = (guard_start + BLOCK_BYTES - 32) | 1; // the last 32 bytes; enabled
#else
        MPU_RASR_OR_RLAR = 9 << 1 | 1; // no access; 2^(9 + 1) bytes; enabled
#endif
    }
    SHCSR |= SHCSR_MEMFAULTENA | SHCSR_BUSFAULTENA;
    set_mpu(MPU_CTRL_ENABLE | MPU_CTRL_PRIVDEFENA);
    return true;
}
#endif

int main(void)
{
    static uint8_t memory[AGENT_MEMORY];
    console host = {sys_semihost_open(":tt", SH_OPEN_R), sys_semihost_open(":tt", SH_OPEN_W)};
    const qx_agent_link link = {.read = read_console, .write = write_console, .self = &host};
#ifdef HAS_GUARD
    const size_t usable =
        sizeof memory - BLOCK_BYTES - (uintptr_t)(memory + sizeof memory) % BLOCK_BYTES;
    if (raise_guard(memory + usable)) {
        const qx_agent_guard guard = {.begin = begin_forgiving, .end = end_forgiving};
        qx_agent_serve_guarded(qx_port_entry(), &link, memory, usable, &guard);
        return 0;
    }
#endif
    qx_agent_serve(qx_port_entry(), &link, memory, sizeof memory);
    return 0;
}
