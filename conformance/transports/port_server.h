// The child process that loads a shared object and tries requests on its port.
//
// greeting  a port_greeting
// question  a port_question, then a request as in request.h; the reply is as there
#ifndef TRANSPORTS_PORT_SERVER_H
#define TRANSPORTS_PORT_SERVER_H

#include "base/problem.h"
#include "guarded_buffer.h"

#define PORT_SERVER_SPAN 64

typedef struct port_server {
    const char *path;
    volatile trespass *seen; // shared with the parent
} port_server;

typedef struct port_greeting {
    uint8_t loaded;
    uint8_t of_first_release;
    problem words; // the port's name, or why it isn't loaded
} port_greeting;

typedef struct port_question {
    size_t placements;
    size_t variation;
    size_t request_bytes;
} port_question;

// A child_function; `user` is a port_server.
void port_server_run(const void *user, int requests, int replies);

#endif
