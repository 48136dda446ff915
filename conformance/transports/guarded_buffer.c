// Maps slots between guard pages, and turns a fault there into a trespass.
#include "guarded_buffer.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/signal_cleanup.h"
#include "core/operations.h"

// One for each tensor and for the call's memory, and one to spare, as any taking checks for room.
#define MAX_SLOTS (QX_MAX_INPUTS + QX_MAX_OUTPUTS + 2)
#define MAX_SLOT_BYTES ((size_t)2 << 30)

// Global, for the fault handler.
static struct {
    qx_trial *trial;
    volatile trespass *seen;
    size_t page;
    qx_slot slots[MAX_SLOTS]; // mapped, and kept for the next trial
    size_t taken;
    volatile bool opened; // a guard page has been made readable
    arena small;
} room;

static void unmap(qx_slot *slot)
{
    if (slot->start != NULL) {
        munmap(slot->start - room.page, slot->size + 2 * room.page);
    }
    *slot = (qx_slot){0};
}

static qx_slot take(void *self, size_t bytes, bool for_buffer)
{
    (void)self;
    if (bytes > MAX_SLOT_BYTES || room.taken == MAX_SLOTS) {
        return (qx_slot){0};
    }
    if (!for_buffer) {
        return (qx_slot){arena_take(&room.small, bytes, 1), bytes};
    }
    const size_t size = (bytes + room.page - 1) / room.page * room.page;
    qx_slot *slot = &room.slots[room.taken++];
    if (slot->size == size) {
        return *slot;
    }
    unmap(slot);
    uint8_t *pages =
        mmap(NULL, size + 2 * room.page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + room.page, size, PROT_READ | PROT_WRITE) != 0) {
        exit_out_of_memory();
    }
    *slot = (qx_slot){pages + room.page, size};
    return *slot;
}

// Its distance is 0 unless `address` is in a guard page of slot `index`.
static trespass trespass_at(uintptr_t address, size_t index)
{
    const qx_trial *trial = room.trial;
    const uintptr_t start = (uintptr_t)trial->slots[index].start;
    const bool before = start - 1 - address < room.page;
    if (start == 0 || (!before && address - start - trial->slots[index].size >= room.page)) {
        return (trespass){0};
    }
    const bool is_memory = index == trial->call.input_count + trial->call.output_count;
    const uintptr_t data = (uintptr_t)(is_memory ? trial->call.memory : trial->tensors[index].data);
    const size_t bytes =
        is_memory ? trial->call.memory_size : qx_tensor_bytes(&trial->tensors[index]);
    return (trespass){.distance = before ? data - address : address - (data + bytes) + 1,
                      .slot = index,
                      .buffer_bytes = bytes,
                      .before = before};
}

// The page is made readable and the access tried again: only a write faults there a second time.
static void on_fault(int number, siginfo_t *fault, void *context)
{
    (void)context;
    static void *last_address;
    const qx_call *call = &room.trial->call;
    const uintptr_t address = (uintptr_t)fault->si_addr;
    for (size_t i = 0; room.trial->slots != NULL && i <= call->input_count + call->output_count;
         i++) {
        trespass found = trespass_at(address, i);
        if (found.distance == 0) {
            continue;
        }
        found.wrote = room.opened && last_address == fault->si_addr;
        if (found.wrote || !room.opened) {
            *room.seen = found;
        }
        if (found.wrote) {
            _exit(1);
        }
        last_address = fault->si_addr;
        room.opened = true;
        mprotect((uint8_t *)fault->si_addr - address % room.page, room.page, PROT_READ);
        return;
    }
    if (fault->si_code > 0) { // a signal that was sent has no address
        room.seen->address = address;
        room.seen->strayed = true;
    }
    signal(number, SIG_DFL);
    raise(number);
}

void guarded_buffer_open(qx_trial *trial, volatile trespass *seen)
{
    room.trial = trial;
    room.seen = seen;
    room.page = (size_t)sysconf(_SC_PAGESIZE);
    trial->allocator = (qx_allocator){take, NULL};
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}

void guarded_buffer_reset(void)
{
    for (size_t i = 0; room.opened && i < room.taken; i++) {
        unmap(&room.slots[i]);
    }
    room.opened = false;
    room.taken = 0;
    room.trial->slots = NULL;
    arena_clear(&room.small);
}
