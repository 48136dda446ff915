// The table of operations. Every other list of them is made from this one, Meson's too, so an
// operation that lacks a part doesn't build.
//
// Define QX_OPERATION to get every row, or QX_LAYER, QX_CONVERSION or QX_FUNCTION to get those
// alone, and then include this file. rows/ has a file for each family. A row is
//
//     KIND(ID, name, shape rule, (.tflite mapping), signature...)
//
// where QX_OP_<ID> is its number in call.h. A layer derives params and runs from them. Models also
// hold conversions; the functions work out what a layer needs. The shape rules are declared in
// shape_rules.h. operations.c spells out the signature's words, and graph/mapping.c the mapping's.
#ifndef QX_OPERATION
#define QX_OPERATION(...)
#endif
#ifndef QX_LAYER
#define QX_LAYER QX_OPERATION
#endif
#ifndef QX_CONVERSION
#define QX_CONVERSION QX_OPERATION
#endif
#ifndef QX_FUNCTION
#define QX_FUNCTION QX_OPERATION
#endif

#include "rows/binary_table.h"
#include "rows/conversions_table.h"
#include "rows/moves_table.h"
#include "rows/reductions_table.h"
#include "rows/state_table.h"
#include "rows/unary_table.h"
#include "rows/weighted_table.h"

#undef QX_OPERATION
#undef QX_LAYER
#undef QX_CONVERSION
#undef QX_FUNCTION
