"""Machines with many libraries or packages. Each function stages `count` and returns the target."""

from support import frameworks, vendor
from support.elf import RETURN, Elf, Import, program

CUDART = "libcudart.so.12"


def _name(number):
    return f"libpart{number}.so"


def _part(number, *needs, **more):
    """Defines one function, and calls that of each part that it needs."""
    return Elf(
        _name(number),
        [_name(need) for need in needs],
        exports={f"part{number}": RETURN},
        imports=[Import(f"part{need}") for need in needs],
        **more,
    )


def _app(machine, needed, **more):
    machine.install("/app/lib", vendor.cudart("12.2"))
    return machine.write("/app/run", program(needed=[*needed, CUDART], **more))


def flat(machine, count):
    """A program that needs them all."""
    machine.install("/app/lib", {_name(n): _part(n) for n in range(count)})
    return _app(machine, map(_name, range(count)), rpath="$ORIGIN/lib")


def cached(machine, count):
    """The same, through ld.so.cache."""
    flat(machine, count)
    app = _app(machine, map(_name, range(count)))
    machine.ldconfig("/app/lib")
    return app


def chain(machine, count):
    """Each needs the next, and finds it through the program's RPATH."""
    parts = {_name(n): _part(n, *[n + 1][: count - n - 1]) for n in range(count)}
    machine.install("/app/lib", parts)
    return _app(machine, [_name(0)], rpath="$ORIGIN/lib")


def folder(machine, count):
    """An application's plug-ins, each a process of its own."""
    _app(machine, [], rpath="$ORIGIN/lib")
    for n in range(count):
        machine.write(f"/app/plugins/{_name(n)}", Elf(_name(n), [CUDART], "$ORIGIN/../lib"))
    return "/app"


def packages(machine, count, with_cuda=lambda number: number % 50 == 0):
    """Beside PyTorch. Each has a compiled module, and one in fifty uses CUDA."""
    site = machine.venv()
    frameworks.torch(machine, site)
    plain = bytes(Elf())
    cuda = bytes(Elf(None, [CUDART], "$ORIGIN/../nvidia/cuda_runtime/lib"))
    for n in range(count):
        files = {f"pack{n}/__init__.py": "", f"pack{n}/_C.so": cuda if with_cuda(n) else plain}
        frameworks.wheel(machine, site, f"pack{n}-1.0", files)
    return "/venv"
