// Which conversions and layers the real runtimes have. A profile's formula serves the rest by a
// project rule.
#ifndef REF_RUNTIMES_H
#define REF_RUNTIMES_H

#include <qexact/call.h>

bool ref_runtime_quantizes(qx_profile profile, const qx_tensor *codes, bool narrow);
bool ref_runtime_dequantizes(qx_profile profile, const qx_tensor *codes);
bool ref_runtime_requantizes(qx_type from, qx_type to);
bool ref_runtime_lacks_empty(const qx_call *call);

#endif
