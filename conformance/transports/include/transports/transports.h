// The ways to reach a candidate outside this process.
#ifndef TRANSPORTS_TRANSPORTS_H
#define TRANSPORTS_TRANSPORTS_H

#include "runner/candidate.h"

// How the runner waits for a candidate outside its own process.
typedef struct link_options {
    double timeout_seconds; // for each case
    long baud;              // of a serial device
} link_options;

// Each is NULL, with the reason in `trouble`, if it can't be started or reached.
candidate *candidate_of_shared_object(const char *path, const link_options *link, problem *trouble);
candidate *candidate_of_program(const char *command, const link_options *link, problem *trouble);
candidate *candidate_of_firmware(const char *command, const link_options *link, problem *trouble);
candidate *candidate_of_serial(const char *device, const link_options *link, problem *trouble);
candidate *candidate_of_recording(const char *path, const link_options *link, problem *trouble);

#endif
