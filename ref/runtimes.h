// Which conversions the real runtimes have. A profile's formula serves the rest by a project rule.
#ifndef REF_RUNTIMES_H
#define REF_RUNTIMES_H

#include <qexact/types.h>

bool ref_runtime_quantizes(qx_profile profile, const qx_tensor *codes, bool narrow);
bool ref_runtime_dequantizes(qx_profile profile, const qx_tensor *codes);
bool ref_runtime_requantizes(qx_type from, qx_type to);

#endif
