// The table of element types. Define QX_ELEMENT, and then include this file. A row is
//
//     QX_ELEMENT(ID, name, bits, largest integer, TensorFlow Lite's number, NumPy's code,
//                safetensors' name, C's type)
//
// where QX_<ID> is its qx_type. The largest integer is 0 for a float, and a name is NULL where the
// format lacks the type.
// clang-format off
QX_ELEMENT(F64,  "f64",  64, 0,         10, "f8", "F64",  "double")
QX_ELEMENT(F32,  "f32",  32, 0,          0, "f4", "F32",  "float")
QX_ELEMENT(F16,  "f16",  16, 0,          1, "f2", "F16",  NULL)
QX_ELEMENT(BF16, "bf16", 16, 0,         18, NULL, "BF16", NULL)
QX_ELEMENT(I64,  "i64",  64, INT64_MAX,  4, "i8", "I64",  "int64_t")
QX_ELEMENT(I32,  "i32",  32, INT32_MAX,  2, "i4", "I32",  "int32_t")
QX_ELEMENT(I16,  "i16",  16, INT16_MAX,  7, "i2", "I16",  "int16_t")
QX_ELEMENT(I8,   "i8",    8, INT8_MAX,   9, "i1", "I8",   "int8_t")
QX_ELEMENT(U8,   "u8",    8, UINT8_MAX,  3, "u1", "U8",   "uint8_t")
QX_ELEMENT(I4,   "i4",    4, 7,         17, NULL, NULL,   NULL)
QX_ELEMENT(BOOL, "bool",  8, 1,          6, "b1", "BOOL", "bool")
// clang-format on

#undef QX_ELEMENT
