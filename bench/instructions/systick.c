// On a Cortex-M under QEMU's -icount, SysTick advances by a fixed amount for each instruction.
#include <stdint.h>

#include "counter.h"

typedef struct systick_registers {
    uint32_t control;
    uint32_t reload;
    uint32_t current;
} systick_registers;

#define SYSTICK ((volatile systick_registers *)0xe000e010)
#define SYSTICK_RUN_ON_CORE_CLOCK 5U
#define SYSTICK_WRAPPED (1U << 16)
#define SYSTICK_TOP 0xffffffU

static uint32_t ticks_a_thousand; // instructions; a whole number on each of QEMU's boards

static void restart(void)
{
    SYSTICK->reload = SYSTICK_TOP;
    SYSTICK->control = SYSTICK_RUN_ON_CORE_CLOCK;
    SYSTICK->current = 0;
}

static void calibrate(void)
{
    uint32_t turns = 500000; // of two instructions
    restart();
    __asm__ volatile(".syntax unified\n1: subs %0, #1\nbne 1b" : "+l"(turns) : : "cc", "memory");
    ticks_a_thousand = (SYSTICK_TOP - SYSTICK->current + 500) / 1000;
}

void counter_start(void)
{
    if (ticks_a_thousand == 0) {
        calibrate();
    }
    restart();
}

long counter_stop(void)
{
    const uint64_t ticks = SYSTICK_TOP - SYSTICK->current;
    if ((SYSTICK->control & SYSTICK_WRAPPED) != 0) {
        return -1;
    }
    return (long)((ticks * 1000 + ticks_a_thousand / 2) / ticks_a_thousand);
}
