"""What the ABI check says about changed copies of the headers and the library."""

import shutil
import sys
from pathlib import Path

from outside import BUILD, HEADERS, SOURCE, main, need, run

CHECK = [sys.executable, "-B", str(SOURCE / "packaging/abi/check_abi.py")]
INPUTS = ["description", "headers", "library.so"]


def describe_copies() -> None:
    need("clang-19", "clang")
    shutil.copytree(HEADERS, "headers")
    shutil.copy(BUILD / "lib/libqexact.so", "library.so")
    Path("description").touch()
    run(*CHECK, "refresh", *INPUTS)


def edit(header: str, old: str, new: str) -> None:
    path = Path("headers", header)
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))


def assert_breaks(*names: str) -> None:
    said = run(*CHECK, "check", *INPUTS, status=1)
    assert "This breaks existing callers" in said, said
    for name in names:
        assert f"BREAK: {name} " in said, said


def test_a_changed_field_is_a_break_also_in_a_struct_that_no_exported_function_takes() -> None:
    describe_copies()
    edit("port.h", "uint32_t abi_version;", "int32_t abi_version;")
    edit("shape.h", "size_t outer;\n    size_t channels;", "size_t channels;\n    size_t outer;")
    assert_breaks("field qx_port.abi_version", "field qx_layout.outer")


def test_a_changed_enum_value_macro_or_signature_is_a_break() -> None:
    describe_copies()
    edit("types.h", "QX_I4 = 10,", "QX_I4 = 11,")
    edit("call.h", "QX_MEMORY_ALIGNMENT 16", "QX_MEMORY_ALIGNMENT 32")
    edit("context.h", "qx_backend_name(size_t index)", "qx_backend_name(int index)")
    edit("call.h", "QX_ACCUMULATOR_I64, 1.0F", "QX_ACCUMULATOR_I64, 2.0F")
    assert_breaks(
        "value qx_type.QX_I4",
        "macro QX_MEMORY_ALIGNMENT",
        "function qx_backend_name",
        "macro QX_ATTRS_INIT",
    )


def test_a_function_removed_from_a_header_or_from_the_library_is_a_break() -> None:
    describe_copies()
    edit("call.h", "QX_API const char *qx_op_name(qx_op op);", "")
    Path("hide").write_text("{ local: qx_rescale; };")
    archive = ["-Wl,--whole-archive", str(BUILD / "lib/libqexact.a"), "-Wl,--no-whole-archive"]
    run("cc", "-shared", *archive, "-Wl,--version-script=hide,-soname=other", "-o", "library.so")
    assert_breaks("function qx_op_name", "symbol qx_rescale", "soname")


def test_a_new_field_is_a_break_in_padding_and_where_no_size_tells_of_it() -> None:
    describe_copies()
    edit("port.h", "bool thread_safe;", "bool thread_safe, extra;")
    edit("shape.h", "size_t inner;", "size_t inner, extra;")
    assert_breaks("field qx_port.extra", "field qx_layout.extra", "struct qx_layout")


def test_growth_fails_as_an_addition_until_the_description_is_refreshed() -> None:
    describe_copies()
    edit("call.h", "} qx_attrs;", "double extra; } qx_attrs;")
    edit("call.h", "}\n// clang-format on", ", 0}\n// clang-format on")
    edit("context.h", "size_t reserved[8];", "size_t extra, reserved[7];")
    edit("types.h", "QX_TYPE_RESERVED =", "QX_EXTRA = 99, QX_TYPE_RESERVED =")
    edit("run.h", "#endif", "typedef struct qx_new { int a; } qx_new;\nint qx_extra(void);\n#endif")
    said = run(*CHECK, "check", *INPUTS, status=1)
    assert "BREAK" not in said and "only grew" in said, said
    assert "addition: value qx_type.QX_EXTRA is new, now 99\n" in said, said
    run(*CHECK, "refresh", *INPUTS)
    assert run(*CHECK, "check", *INPUTS) == ""


main(globals())
