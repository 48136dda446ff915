// The library's release.
#include <qexact/version.h>

const char *qx_version(void)
{
    return QX_VERSION;
}
