// A port in a process group of its own, which doesn't outlive this program.
#ifndef TRANSPORTS_PROCESS_GROUP_H
#define TRANSPORTS_PROCESS_GROUP_H

#include <sys/types.h>

#include "transports/child.h"

typedef struct process_group {
    pid_t leader; // the port's keeper, which ends as the port does
} process_group;

// This program's ends of the pipes; -1 once closed.
typedef struct group_pipes {
    int input;
    int output;
    int log;
} group_pipes;

// Runs serve(user, ...), or if `serve` is NULL, `user` as a shell command. False with errno set.
bool group_start(process_group *group, child_function serve, const void *user, group_pipes *ends);

bool group_leader_ended(const process_group *group);

// NULL while the leader runs.
const char *group_leader_ending(const process_group *group, arena *memory);

void group_kill(process_group *group);

#endif
