// Tidying up when the program ends, be it by exit or by a signal such as SIGINT.
#ifndef BASE_SIGNAL_CLEANUP_H
#define BASE_SIGNAL_CLEANUP_H

#include <signal.h>

// `tidy` must be safe in a signal handler. Giving the same one again changes nothing. On a signal
// it runs in the calling thread, which must last as long as the program.
void signal_cleanup_arrange(void (*tidy)(void));

// Holds those signals back while what a `tidy` reads is changed. Returns the mask to restore.
sigset_t signal_cleanup_postpone(void);

// For a forked process, which must not tidy up what is its parent's.
void signal_cleanup_forget(void);

// Once, as the program starts: sets aside what the next two need.
void prepare_for_no_memory(void);

// Says "out of memory" and exits with status 2. In a child process that has called
// signal_cleanup_forget, it leaves the word to the parent.
_Noreturn void exit_out_of_memory(void);

// For a parent whose child has died: ends as above if the child did, so that no port is blamed.
void exit_if_child_ran_out(void);

#endif
