// What the files of qexact._native share. A function that fails has set a Python exception.
//
// Python holds an i4 in a byte, and the library two: the copies here convert.
#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <qexact/qexact.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/elements.h"
#include "core/operations.h"

// Raises qexact.Refused or qexact.Unsupported, with `place` before the reason. Returns NULL.
PyObject *refuse(qx_status status, const char *place, qx_reason reason);

// The value with this name, or -1.
int32_t value_named(const char *what, const qx_names *names, const char *name);
int32_t op_named(const char *name);

// Zeroed, and aligned to QX_MEMORY_ALIGNMENT. Give it to free().
void *allocate(size_t bytes);

// Takes over `item`, which may be NULL.
bool append(PyObject *list, PyObject *item);

size_t python_bytes_of(const qx_tensor *tensor);
void copy_from_python(const qx_tensor *tensor, const void *elements);
void copy_to_python(const qx_tensor *tensor, void *elements);

// A contiguous buffer of exactly `bytes`.
bool view_of(PyObject *object, size_t bytes, bool writable, Py_buffer *view);

// A dictionary of the attributes that the operation reads.
PyObject *describe_attrs(qx_op op, const qx_attrs *attrs);

// These are as _native.pyi declares them.
PyObject *describe_tensor(const qx_graph_tensor *described);
PyObject *describe_layer(const qx_graph *graph, size_t index);
PyObject *native_compute(PyObject *module, PyObject *args, PyObject *keywords);
PyObject *native_load(PyObject *module, PyObject *args);
PyObject *native_tensor(PyObject *module, PyObject *args);
PyObject *native_run(PyObject *module, PyObject *args);
PyObject *native_reset(PyObject *module, PyObject *capsule);

PyObject *describe_indices(const int32_t *values, size_t count);

#endif
