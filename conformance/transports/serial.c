// Sets up a serial device for frames.
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE // cfmakeraw, CRTSCTS and the higher rates
#endif
#include "serial.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

static const struct {
    long baud;
    speed_t speed;
} rates[] = {
    {50, B50},           {75, B75},           {110, B110},         {134, B134},
    {150, B150},         {200, B200},         {300, B300},         {600, B600},
    {1200, B1200},       {1800, B1800},       {2400, B2400},       {4800, B4800},
    {9600, B9600},       {19200, B19200},     {38400, B38400},     {57600, B57600},
    {115200, B115200},   {230400, B230400},
#ifdef B4000000
    {460800, B460800},   {500000, B500000},   {576000, B576000},   {921600, B921600},
    {1000000, B1000000}, {1152000, B1152000}, {1500000, B1500000}, {2000000, B2000000},
    {2500000, B2500000}, {3000000, B3000000}, {3500000, B3500000}, {4000000, B4000000},
#endif
};

static bool find_speed(long baud, speed_t *speed, problem *trouble)
{
    char choices[sizeof rates / sizeof *rates * sizeof ", 4000000"];
    size_t length = 0;
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        if (rates[i].baud == baud) {
            *speed = rates[i].speed;
            return true;
        }
        length += (size_t)snprintf(choices + length, sizeof choices - length, "%s%ld",
                                   i == 0 ? "" : ", ", rates[i].baud);
    }
    return PROBLEM(trouble, "--baud %ld is not a standard rate (use %s)", baud, choices);
}

static bool configure(int descriptor, speed_t speed, problem *trouble)
{
    struct termios mode;
    if (tcgetattr(descriptor, &mode) != 0) {
        return PROBLEM(trouble, "not a serial device (for a program, use --firmware)");
    }
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return PROBLEM(trouble, "another program is using it");
    }
    cfmakeraw(&mode);
    mode.c_iflag &= ~(tcflag_t)(IXOFF | IXANY);
    mode.c_cflag = (mode.c_cflag & ~(tcflag_t)(CSTOPB | CRTSCTS)) | CLOCAL | CREAD;
    if (cfsetspeed(&mode, speed) != 0 || tcsetattr(descriptor, TCSANOW, &mode) != 0 ||
        tcgetattr(descriptor, &mode) != 0) {
        return PROBLEM(trouble, "can't set it up: %s", strerror(errno));
    }
    tcflush(descriptor, TCIOFLUSH);
    return cfgetospeed(&mode) == speed || PROBLEM(trouble, "it doesn't take this --baud");
}

child *serial_open(const char *device, long baud, problem *trouble)
{
    speed_t speed = B0;
    if (!find_speed(baud, &speed, trouble)) {
        return NULL;
    }
    const int descriptor = open(device, O_RDWR | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0) {
        problem_write(trouble, "%s: %s%s", device, strerror(errno),
                      errno == EACCES ? " (are you in its group, often dialout?)" : "");
        return NULL;
    }
    if (!configure(descriptor, speed, trouble)) {
        problem_locate(trouble, "%s", device);
        close(descriptor);
        return NULL;
    }
    return child_of_descriptor(descriptor);
}
