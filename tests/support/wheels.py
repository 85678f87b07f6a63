"""Wheels that are not installed."""

import zipfile

TAGS = "cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64"


def pack(machine, files, name="kernels-1.0", tags=TAGS, requires=()):
    path = f"/{name}-{tags}.whl"
    files = {key: bytes(value) for key, value in files.items()}
    record = "".join(f"{key},,{len(value)}\n" for key, value in files.items())
    metadata = "".join(f"Requires-Dist: {line}\n" for line in requires)
    with zipfile.ZipFile(machine.at(path), "w", zipfile.ZIP_DEFLATED) as archive:
        for key, value in files.items():
            info = zipfile.ZipInfo(key)
            info.external_attr = 0o100755 << 16
            archive.writestr(info, value, zipfile.ZIP_DEFLATED)
        archive.writestr(f"{name}.dist-info/RECORD", record)
        archive.writestr(f"{name}.dist-info/METADATA", metadata)
    return path
