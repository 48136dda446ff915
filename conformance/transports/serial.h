// Opens a serial device.
#ifndef TRANSPORTS_SERIAL_H
#define TRANSPORTS_SERIAL_H

#include "transports/child.h"

// Raw, 8N1, with no flow control and nothing left over from before. NULL, with the reason in
// `trouble`, if it can't be.
child *serial_open(const char *device, long baud, problem *trouble);

#endif
