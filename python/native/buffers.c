// Moves elements between Python's buffers and the library's tensors.
#include "native.h"

void *allocate(size_t bytes)
{
    _Static_assert(_Alignof(max_align_t) >= QX_MEMORY_ALIGNMENT, "calloc must align enough");
    void *memory = calloc(bytes > QX_MEMORY_ALIGNMENT ? bytes : QX_MEMORY_ALIGNMENT, 1);
    if (memory == NULL) {
        PyErr_NoMemory();
    }
    return memory;
}

size_t python_bytes_of(const qx_tensor *tensor)
{
    return qx_bytes_of(tensor->type == QX_I4 ? QX_I8 : tensor->type, qx_elements_of(tensor));
}

void copy_from_python(const qx_tensor *tensor, const void *elements)
{
    const size_t bytes = python_bytes_of(tensor);
    if (tensor->type == QX_I4) {
        for (size_t i = 0; i < bytes; i++) {
            qx_store_element(QX_I4, tensor->data, i, ((const int8_t *)elements)[i]);
        }
    } else if (bytes != 0) {
        memcpy(tensor->data, elements, bytes);
    }
}

void copy_to_python(const qx_tensor *tensor, void *elements)
{
    const size_t bytes = python_bytes_of(tensor);
    if (tensor->type == QX_I4) {
        for (size_t i = 0; i < bytes; i++) {
            ((int8_t *)elements)[i] = (int8_t)qx_load_element(QX_I4, tensor->data, i);
        }
    } else if (bytes != 0) {
        memcpy(elements, tensor->data, bytes);
    }
}

bool view_of(PyObject *object, size_t bytes, bool writable, Py_buffer *view)
{
    if (PyObject_GetBuffer(object, view, writable ? PyBUF_WRITABLE : PyBUF_SIMPLE) != 0) {
        return false;
    }
    if ((size_t)view->len != bytes) {
        PyErr_Format(PyExc_ValueError, "a buffer has %zd bytes, and must have %zu", view->len,
                     bytes);
        PyBuffer_Release(view);
        return false;
    }
    return true;
}
