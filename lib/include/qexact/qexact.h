// The whole public interface of libqexact.
#ifndef QEXACT_QEXACT_H
#define QEXACT_QEXACT_H

#include "call.h"
#include "context.h"
#include "convert.h"
#include "graph.h"
#include "layers.h"
#include "model.h"
#include "params.h"
#include "port.h"
#include "run.h"
#include "shape.h"
#include "types.h"
#include "version.h"

#endif
