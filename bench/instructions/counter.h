// Counts the instructions between two calls.
#ifndef INSTRUCTIONS_COUNTER_H
#define INSTRUCTIONS_COUNTER_H

void counter_start(void);

// 0 where count.py does the counting, and -1 if there were too many.
long counter_stop(void);

#endif
