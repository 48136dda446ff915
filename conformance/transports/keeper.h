// A keeper is the process between the runner and a port. It sees to it that nothing the port starts
// outlives the runner, even one that SIGKILL ends.
#ifndef TRANSPORTS_KEEPER_H
#define TRANSPORTS_KEEPER_H

#include <sys/types.h>

// Call it in a new child of `runner` that leads a process group. It forks, and returns only in the
// port. The keeper waits until the port ends, the runner ends, or it gets SIGTERM. It then kills
// all its descendants, and ends as the port did.
void keeper_fork(pid_t runner);

#endif
