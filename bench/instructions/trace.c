// Under QEMU's user mode, count.py counts the lines of the trace between these two functions.
#include "counter.h"

void counter_start(void)
{
}

long counter_stop(void)
{
    return 0;
}
