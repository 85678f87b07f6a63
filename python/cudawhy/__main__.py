"""`python -m cudawhy` is `cudawhy`, with this interpreter as the default target."""

import os
import signal
import subprocess
import sys

from cudawhy import executable


def main() -> None:
    try:
        command = [str(executable()), *sys.argv[1:]]
    except FileNotFoundError as error:
        print(f"cudawhy: {error}", file=sys.stderr)
        sys.exit(2)
    variables = dict(os.environ, CUDAWHY_PYTHON=sys.executable)
    if sys.platform == "win32":  # whose exec() would not wait
        sys.exit(subprocess.call(command, env=variables))
    else:
        # Python ignores these, and a program that it becomes would too.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execve(command[0], command, variables)


if __name__ == "__main__":
    main()
