// Widens and narrows the structs that start with their size.
#include "core/sized.h"

#include <string.h>

void qx_narrow(void *given, const void *whole)
{
    const size_t size = *(size_t *)given;
    const size_t whole_size = *(const size_t *)whole;
    if (given != whole) {
        memcpy(given, whole, size < whole_size ? size : whole_size);
        *(size_t *)given = size;
    }
}

void *qx_widen(const void *given, size_t first_size, void *room, size_t size, const void *defaults)
{
    const size_t given_size = given != NULL ? *(const size_t *)given : 0;
    if (given_size >= size) {
        return (void *)given;
    }
    if (given == NULL || given_size < first_size) {
        return NULL;
    }
    memcpy(defaults != NULL ? memcpy(room, defaults, size) : memset(room, 0, size), given,
           given_size);
    *(size_t *)room = size;
    return room;
}

const qx_attrs *qx_widen_attrs(const qx_attrs *given, qx_attrs *room)
{
    return qx_widen(given, QX_FIRST_SIZE_qx_attrs, room, sizeof *room, &qx_default_attrs);
}

const qx_call *qx_widen_call(const qx_call *given, qx_call_room *room)
{
    const qx_call *call = QX_WIDEN(qx_call, given, &room->call);
    if (call == NULL) {
        return NULL;
    }
    room->call = *call;
    room->call.attrs = qx_widen_attrs(room->call.attrs, &room->attrs);
    return &room->call;
}
