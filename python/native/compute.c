// Runs one call on the library, in Python's buffers.
#include "native.h"

#define MAX_OPERANDS 4 // on either side, of an operation that isn't a layer

// One side of a call, with the buffers that it points into.
typedef struct operands {
    size_t count;
    qx_tensor tensors[MAX_OPERANDS];
    struct {
        Py_buffer scales, zero_points, data;
        void *packed; // the data of an i4 tensor
    } held[MAX_OPERANDS];
} operands;

static bool read_shape(PyObject *dims, qx_shape *shape)
{
    shape->rank = (size_t)PyTuple_Size(dims);
    if (shape->rank > QX_MAX_RANK) {
        refuse(QX_ERROR_SHAPE, "", (qx_reason){"an array", "has more than 8 dimensions"});
        return false;
    }
    for (size_t d = 0; d < shape->rank && !PyErr_Occurred(); d++) {
        shape->dims[d] = PyLong_AsSize_t(PyTuple_GetItem(dims, (Py_ssize_t)d));
    }
    return !PyErr_Occurred();
}

static bool read_axis(PyObject *axis, bool *given, int32_t *value)
{
    *given = axis != Py_None;
    return !*given || PyArg_Parse(axis, "i", value);
}

static bool read_data(PyObject *data, bool writable, operands *side, size_t i)
{
    qx_tensor *tensor = &side->tensors[i];
    if (!view_of(data, python_bytes_of(tensor), writable, &side->held[i].data)) {
        return false;
    }
    tensor->data = side->held[i].data.buf;
    if (tensor->type == QX_I4) {
        tensor->data = side->held[i].packed = allocate(qx_bytes_of(QX_I4, qx_elements_of(tensor)));
        if (tensor->data == NULL) {
            return false;
        }
        if (!writable) {
            copy_from_python(tensor, side->held[i].data.buf);
        }
    }
    return true;
}

static bool read_operand(PyObject *fields, bool writable, operands *side, size_t i)
{
    const char *type_name = NULL;
    PyObject *dims = NULL;
    PyObject *zero_points = NULL;
    PyObject *axis = NULL;
    PyObject *data = NULL;
    Py_buffer *scales = &side->held[i].scales;
    if (!PyArg_ParseTuple(fields, "sO!y*OOO", &type_name, &PyTuple_Type, &dims, scales,
                          &zero_points, &axis, &data)) {
        return false;
    }
    qx_tensor *tensor = &side->tensors[i];
    qx_quantization *quantization = &tensor->quantization;
    const size_t count = (size_t)scales->len / sizeof(float);
    const int32_t type = value_named("type", &qx_type_names, type_name);
    if (type < 0 || !read_shape(dims, &tensor->shape) ||
        !read_axis(axis, &quantization->per_channel, &quantization->axis) ||
        !view_of(zero_points, count * sizeof(int32_t), false, &side->held[i].zero_points)) {
        return false;
    }
    tensor->type = (qx_type)type;
    if (count != 0 || quantization->per_channel) {
        quantization->count = count;
        quantization->scales = scales->buf;
        quantization->zero_points = side->held[i].zero_points.buf;
    }
    return data == Py_None || read_data(data, writable, side, i);
}

static bool read_operands(PyObject *tuple, bool writable, operands *side)
{
    side->count = (size_t)PyTuple_Size(tuple);
    if (side->count > MAX_OPERANDS) {
        PyErr_SetString(PyExc_ValueError, "the call has too many tensors");
        return false;
    }
    for (size_t i = 0; i < side->count; i++) {
        PyObject *fields = PyTuple_GetItem(tuple, (Py_ssize_t)i);
        if (fields != Py_None && !read_operand(fields, writable, side, i)) {
            return false;
        }
    }
    return true;
}

static void release(operands *side)
{
    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        PyBuffer_Release(&side->held[i].scales);
        PyBuffer_Release(&side->held[i].zero_points);
        PyBuffer_Release(&side->held[i].data);
        free(side->held[i].packed);
    }
}

static PyObject *run_call(qx_call call, const operands *inputs, const operands *outputs)
{
    qx_reason reason = {0};
    call.reason = &reason;
    call.input_count = inputs->count;
    call.inputs = inputs->tensors;
    call.output_count = outputs->count;
    call.outputs = outputs->tensors;
    qx_context context;
    (void)qx_context_init(&context, NULL); // there is always a back end
    call.memory_size = qx_call_memory_needed(&context, &call);
    call.memory = allocate(call.memory_size);
    if (call.memory == NULL) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    qx_status status = qx_call_prepare(&context, &call);
    status = status == QX_OK ? qx_call_run(&context, &call) : status;
    for (size_t i = 0; status == QX_OK && i < outputs->count; i++) {
        if (outputs->held[i].packed != NULL) {
            copy_to_python(&outputs->tensors[i], outputs->held[i].data.buf);
        }
    }
    PyEval_RestoreThread(thread);
    free(call.memory);
    if (status == QX_OK) {
        return Py_NewRef(Py_None);
    }
    char place[64];
    snprintf(place, sizeof place, "%s: ", qx_op_name(call.op));
    return refuse(status, place, reason);
}

PyObject *native_compute(PyObject *module, PyObject *args, PyObject *keywords)
{
    (void)module;
    static char *names[] = {"", "", "", "", "narrow", "axis", "activation", "channels", NULL};
    const char *op_name = NULL;
    const char *profile_name = NULL;
    const char *activation_name = "none";
    PyObject *given[2] = {NULL, NULL};
    PyObject *axis = Py_None;
    int narrow = 0;
    qx_attrs attrs = QX_ATTRS_INIT;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "ssO!O!|$pOsi", names, &op_name, &profile_name,
                                     &PyTuple_Type, &given[0], &PyTuple_Type, &given[1], &narrow,
                                     &axis, &activation_name, &attrs.channels) ||
        !read_axis(axis, &attrs.has_axis, &attrs.axis)) {
        return NULL;
    }
    const int32_t op = op_named(op_name);
    const int32_t profile = op >= 0 ? value_named("profile", &qx_profile_names, profile_name) : -1;
    const int32_t activation =
        profile >= 0 ? value_named("activation", &qx_activation_names, activation_name) : -1;
    if (activation < 0) {
        return NULL;
    }
    attrs.narrow = narrow != 0;
    attrs.activation = (qx_activation)activation;
    const qx_call call = {
        .size = sizeof call, .op = (qx_op)op, .profile = (qx_profile)profile, .attrs = &attrs};
    operands inputs = {0};
    operands outputs = {0};
    PyObject *result =
        read_operands(given[0], false, &inputs) && read_operands(given[1], true, &outputs)
            ? run_call(call, &inputs, &outputs)
            : NULL;
    release(&inputs);
    release(&outputs);
    return result;
}
