"""Runs qx with this process as its port, so that the port can be any callable."""

import os
import selectors
import shlex
import shutil
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from importlib import metadata
from pathlib import Path

# What qx starts as the port: it joins its standard streams to two named pipes of ours. If this
# process is killed, the relay ends and doesn't start again, and so qx ends too.
COMMAND = 'eval "$QEXACT_RELAY"'
RELAY = "kill -0 {pid} || exit; exec 3<&0; cat <&3 >{cases} & exec cat {answers}"

# The most that qx takes. A function in this process can't be stopped, and may be in a debugger.
TIMEOUT_SECONDS = 86400
CHUNK_BYTES = 1 << 16


def find_qx() -> str:
    """The one that was installed with this package, which needn't be on the PATH."""
    for distribution in metadata.distributions(name="qexact"):
        for file in distribution.files or ():
            if file.name == "qx" and os.access(file.locate(), os.X_OK):
                return str(file.locate())
    found = shutil.which("qx")
    if found is None:
        raise FileNotFoundError("qx is neither installed with this package nor on the PATH")
    return found


def converse(printed: int, cases: int, answers: int, answer: Callable[[bytes], str]) -> bytes:
    """Answers until qx closes its output, and returns that. It sends one case at a time."""
    text, question, unsent = bytearray(), bytearray(), memoryview(b"")
    os.set_blocking(answers, False)
    with selectors.DefaultSelector() as selector:
        selector.register(printed, selectors.EVENT_READ)
        selector.register(cases, selectors.EVENT_READ)
        while True:
            ready = [key.fd for key, _ in selector.select()]
            if printed in ready:
                chunk = os.read(printed, CHUNK_BYTES)
                if not chunk:
                    return bytes(text)
                text += chunk
            if answers in ready:
                unsent = unsent[os.write(answers, unsent) :]
                if not unsent:
                    selector.unregister(answers)
            if cases in ready:
                question += os.read(cases, CHUNK_BYTES)
                if question.endswith(b"\n"):
                    unsent = memoryview(f"{answer(bytes(question))}\n".encode())
                    question.clear()
                    selector.register(answers, selectors.EVENT_WRITE)


def run_qx(arguments: list[str], answer: Callable[[bytes], str], folder: Path) -> tuple[int, str]:
    """Its status, and all that it printed. The pipes are made in `folder`."""
    with ExitStack() as cleanup:
        ends, paths = {}, {}
        for name in "cases", "answers":
            os.mkfifo(folder / name, 0o600)
            paths[name] = shlex.quote(str(folder / name))
            ends[name] = os.open(folder / name, os.O_RDWR)  # waits for no other end
            cleanup.callback(os.close, ends[name])
        process = subprocess.Popen(
            [find_qx(), *arguments, "--exec", COMMAND, "--timeout", str(TIMEOUT_SECONDS)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"QEXACT_RELAY": RELAY.format(pid=os.getpid(), **paths)},
            start_new_session=True,  # Ctrl-C is ours to handle
        )
        cleanup.enter_context(process)
        cleanup.callback(process.terminate)
        assert process.stdout is not None
        text = converse(process.stdout.fileno(), ends["cases"], ends["answers"], answer)
        return process.wait(), text.decode(errors="backslashreplace")
