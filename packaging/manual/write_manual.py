"""Prints qx's man page, or its completions for a shell.

write_manual.py man|bash|zsh|fish QX BACKEND...
"""

import sys

import completions
import man_page
import qx_help

WRITERS = {
    "man": man_page.lines,
    "bash": completions.bash,
    "zsh": completions.zsh,
    "fish": completions.fish,
}

if __name__ == "__main__":
    kind, qx, *backends = sys.argv[1:]
    text = "".join(f"{line}\n" for line in WRITERS[kind](qx_help.read(qx, backends)))
    sys.stdout.buffer.write(text.encode())
