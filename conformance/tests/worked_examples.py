"""Holds each operation's worked examples in the manual to the reference.

docs/arithmetic.md, under "Examples", gives their form.
"""

import json
import re
import subprocess

SECTION = re.compile(r"^## (\w+)\n(.*?)(?=^## |\Z)", re.DOTALL | re.MULTILINE)
EXAMPLE = re.compile(r"^Example(?: in `([\w-]+)`)?: `(.*) → (.*)`$", re.MULTILINE)
TENSOR = re.compile(r"(\w+)(?:\((.*?)(?:, (.*?))?\))? ?(?:shape (.*)|(.*))")


def shape_of(values):
    return [len(values), *shape_of(values[0])] if isinstance(values, list) else []


def flat(values):
    return [x for row in values for x in flat(row)] if isinstance(values, list) else [values]


def tensor_of(text):
    if text == "none":
        return None
    kind, scale, zero_point, shape, data = TENSOR.fullmatch(text).groups()
    tensor = {"type": kind, "shape": json.loads(shape or "[]")}
    if scale:
        numerator, _, denominator = scale.partition("/")
        tensor["scale"] = [float(numerator) / float(denominator or 1)]
        tensor["zero_point"] = [int(zero_point or 0)]
    if data:
        tensor.update(shape=shape_of(json.loads(data)), data=flat(json.loads(data)))
    return tensor


def value_of(text):
    return text if text[0].isalpha() and text not in ("true", "false") else json.loads(text)


def case_of(op, profile, given, results):
    items = given.split("; ")
    attributes = (item.split("=") for item in items if "=" in item)
    return {
        "format": 1,
        "id": op,
        "op": op,
        "profile": profile or "tflm",
        "attrs": {key: value_of(text) for key, text in attributes},
        "inputs": [tensor_of(item) for item in items if "=" not in item],
        "outputs": [tensor_of(item) for item in results.split("; ")],
    }


def wrong_answer(qx, case):
    shown = [output.pop("data") for output in case["outputs"]]
    done = subprocess.run(
        [qx, "eval", "-"], input=json.dumps(case), capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        return done.stderr.strip()
    computed = [output["data"] for output in json.loads(done.stdout)["outputs"]]
    return "" if computed == shown else f"the page has {shown}, and the reference {computed}"


def example_faults(qx, pages):
    sections = [section for page in pages for section in SECTION.findall(page.read_text())]
    for line in subprocess.check_output([qx, "list", "ops"], text=True).splitlines():
        op = line.split()[0]
        texts = [text for heading, text in sections if heading == op]
        if len(texts) != 1:
            yield f'{op}: needs one section "## {op}", and has {len(texts)}'
            continue
        examples = EXAMPLE.findall(texts[0])
        if not examples or len(examples) != len(re.findall("^Example", texts[0], re.MULTILINE)):
            yield f"{op}: needs examples of the form  Example: `INPUT; NAME=VALUE → OUTPUT`"
        for example in examples:
            if fault := wrong_answer(qx, case_of(op, *example)):
                yield f"{op}: {fault}"
