"""Stand-ins for installed frameworks, in the layouts of the real packages."""

import struct

from support import vendor
from support.elf import RETURN, Elf

WHEEL_FOLDERS = ["cuda_runtime", "cudnn"]
# The parts of torch/__init__.py by which its releases are told apart.
PRELOAD_TABLE = """
def _preload_cuda_deps(err=None):
    cuda_libs = [
        ("cudnn", "libcudnn.so.*[0-9]"),
        ("cuda_runtime", "libcudart.so.*[0-9]"),
    ]
"""
PRELOAD_ALWAYS = """
        if "libcudart.so" not in _maps:
            return
        _preload_cuda_deps({})
    except Exception:
"""


def torch(machine, site, cuda="12.4", cudnn="9.1.0", code=None, script=PRELOAD_TABLE, wheels=True):
    folder = f"{site}/torch"
    machine.write(f"{folder}/__init__.py", script)
    machine.write(
        f"{folder}/version.py", f"__version__ = '2.5.1'\ncuda: Optional[str] = {cuda!r}\n"
    )
    machine.write(
        f"{site}/torch-2.5.1.dist-info/METADATA",
        f"Requires-Dist: nvidia-cudnn-cu12 (=={cudnn}.70)\n",
    )
    needed = [vendor.cudart_soname(cuda), f"libcudnn.so.{cudnn[0]}"] if cuda else []
    rpath = ":".join([*(f"$ORIGIN/../../nvidia/{name}/lib" for name in WHEEL_FOLDERS), "$ORIGIN"])
    kernels = (code or vendor.fatbin("sm_50 sm_70 sm_80 sm_90")) if cuda else {}
    machine.install(f"{folder}/lib", Elf("libtorch_global_deps.so", needed, rpath))
    machine.install(f"{folder}/lib", Elf("libtorch_cuda.so", needed, rpath, sections=kernels))
    machine.write(
        f"{folder}/_C.cpython-311-x86_64-linux-gnu.so",
        Elf(None, ["libtorch_cuda.so"], "$ORIGIN/lib"),
    )
    if wheels and cuda:
        nvidia_wheels(machine, site, cuda, cudnn)


def nvidia_wheels(machine, site, cuda="12.4", cudnn="9.1.0"):
    machine.install(f"{site}/nvidia/cuda_runtime/lib", vendor.cudart(cuda))
    machine.install(f"{site}/nvidia/cudnn/lib", vendor.cudnn(cudnn, cuda))


def _arguments(*values):
    return b"".join(b"\xbf" + struct.pack("<I", value) for value in values) + RETURN


def linked_tensorflow(machine, site, release, cuda, cudnn, rpath="$ORIGIN"):
    """A release that has CUDA's libraries in DT_NEEDED."""
    folder = f"{site}/tensorflow"
    machine.write(f"{folder}/__init__.py")
    machine.write(f"{site}/tensorflow_gpu-{release}.dist-info/METADATA")
    if vendor.numbers(release) < [1, 8]:
        number = vendor.cudnn_number(cudnn)
        check = {
            "_ZN9perftools8gputools4cuda12CudnnSupport4InitEv": _arguments(
                number // 100 * 100, number
            )
        }
    else:
        check = {
            "_ZN15stream_executor4cuda12CudnnSupport4InitEv": _arguments(*vendor.numbers(cudnn))
        }
    needed = ["libcuda.so.1", f"libcudnn.so.{cudnn[0]}", vendor.cudart_soname(cuda)]
    machine.install(folder, Elf("libtensorflow_framework.so", needed, rpath, exports=check))
    extension = Elf(None, ["libtensorflow_framework.so"], "$ORIGIN/..")
    extension.sections = vendor.fatbin("sm_30 sm_35 sm_52 sm_60 compute_60", isa="5.0")
    machine.write(f"{folder}/python/_pywrap_tensorflow_internal.so", extension)


TENSORFLOW_2_SUFFIXES = {
    "CUDART": "12",
    "CUBLAS": "12",
    "CUFFT": "11",
    "CUSOLVER": "11",
    "CUSPARSE": "12",
    "CUDNN": "8",
}
TENSORFLOW_2_LIBRARIES = [
    "cublas.so.12",
    "cublasLt.so.12",
    "cufft.so.11",
    "cusolver.so.11",
    "cusparse.so.12",
]


def tensorflow_2(machine, site, is_cuda=True):
    """Release 2.15, which opens by name from its framework library, and all that it opens."""
    folder = f"{site}/tensorflow"
    machine.write(f"{folder}/__init__.py")
    machine.write(f"{site}/tensorflow-2.15.1.dist-info/METADATA")
    info = f"build_info = OrderedDict([('cuda_version', '12.2'), ('is_cuda_build', {is_cuda})])\n"
    machine.write(f"{folder}/python/platform/build_info.py", info)
    macros = [
        f'#define TF_{name}_VERSION "{suffix}"\n' for name, suffix in TENSORFLOW_2_SUFFIXES.items()
    ]
    machine.write(f"{folder}/include/third_party/gpus/cuda/cuda_config.h", "".join(macros))
    exports = {
        "_ZN3tsl8internal18LoadDynamicLibraryEPKcPPv": RETURN,
        "_ZN15stream_executor3gpu12CudnnSupport4InitEv": _arguments(8, 9, 4),
    }
    machine.install(
        folder,
        Elf("libtensorflow_framework.so.2", runpath="$ORIGIN/../nvidia/all/lib", exports=exports),
    )
    extension = Elf(None, ["libtensorflow_framework.so.2"], runpath="$ORIGIN/..")
    extension.sections = vendor.fatbin("sm_60 sm_70 sm_80 compute_80", isa="8.2")
    machine.write(f"{folder}/python/_pywrap_tensorflow_internal.so", extension)
    libraries = f"{site}/nvidia/all/lib"
    machine.install(libraries, vendor.cudart("12.2"))
    machine.install(libraries, vendor.cudnn("8.9.4", "12.2"))
    for name in TENSORFLOW_2_LIBRARIES:
        machine.install(libraries, Elf(f"lib{name}"))
    return libraries


def mxnet(machine, site, cudnn="7.6.5"):
    machine.write(f"{site}/mxnet/__init__.py")
    machine.write(f"{site}/mxnet/libinfo.py", '__version__ = "1.7.0"\n')
    machine.write(f"{site}/mxnet_cu101-1.7.0.dist-info/METADATA")
    compare = b"\x48\x3d" + struct.pack("<I", vendor.cudnn_number(cudnn)) + RETURN
    library = Elf("libmxnet.so", ["libcudart.so.10.1", "libcudnn.so.7"])
    library.exports = {"_ZN5mxnet7Context14CuDNNLibChecksEv": compare}
    library.sections = vendor.fatbin("sm_50 sm_60 sm_75 compute_75", isa="6.4", ptx_bytes=900 << 20)
    machine.install(f"{site}/mxnet", library)
    return library


JAX_PLUGIN = """
def _load_nvidia_libraries():
  _load("cuda_runtime", ["libcudart.so.12"])
  _load("cu13", ["libcudart.so.13"])
  _load("cudnn", ["libcudnn.so.9"])
def _check_cuda_versions():
  _version_check("CUDA", get, built,
                 min_supported_version=12010)
"""


def jax(machine, site):
    """The toolkit's other libraries are put in /toolkit, which its RPATH names."""
    machine.write(f"{site}/jax/__init__.py")
    machine.write(f"{site}/jax-0.8.0.dist-info/METADATA")
    machine.write(f"{site}/jax_plugins/xla_cuda12/__init__.py", JAX_PLUGIN)
    machine.write(
        f"{site}/jax_plugins/xla_cuda12/xla_cuda_plugin.so", Elf(sections=vendor.fatbin("sm_80"))
    )
    machine.write(f"{site}/jax_cuda12_plugin/_versions.so", Elf(rpath="/toolkit"))
    machine.write(
        f"{site}/jax_cuda12_plugin-0.8.0.dist-info/METADATA",
        "Requires-Dist: nvidia-cudnn-cu12<10.0,>=9.8; extra\n",
    )
    nvidia_wheels(machine, site, "12.4", "9.8.0")
    for name in ("cufft.so.11", "cupti.so.12", "cublas.so.12", "cusparse.so.12"):
        machine.install("/toolkit", Elf(f"lib{name}"))


def onnxruntime(machine, site, package="onnxruntime-gpu"):
    capi = f"{site}/onnxruntime/capi"
    machine.write(f"{site}/onnxruntime/__init__.py", "def preload_dlls():")
    machine.write(f"{site}/{package.replace('-', '_')}-1.22.0.dist-info/METADATA")
    machine.write(
        f"{capi}/build_and_package_info.py", f"package_name = '{package}'\ncuda_version = '12.2'\n"
    )
    machine.write(f"{capi}/onnxruntime_pybind11_state.so", Elf())
    machine.install(capi, Elf("libonnxruntime_providers_shared.so"))
    if package == "onnxruntime-gpu":
        needed = ["libcudart.so.12", "libcudnn.so.9"]
        machine.install(
            capi, Elf("libonnxruntime_providers_cuda.so", needed, sections=vendor.fatbin("sm_80"))
        )


def ctranslate2(machine, site):
    """Release 4.5, which carries cuDNN's front under another name, and none of its parts."""
    machine.write(f"{site}/ctranslate2/__init__.py")
    machine.write(f"{site}/ctranslate2-4.5.0.dist-info/METADATA")
    front = vendor.cudnn("9.1.0", "12.2")["libcudnn.so.9"]
    front.soname = "libcudnn-74a4c495.so.9.1.0"
    engine = Elf(
        "libctranslate2-bc15bf3f.so.4.5.0",
        [front.soname],
        sections=vendor.fatbin("sm_80"),
        **vendor.static_cudart("12.2"),
    )
    machine.install(f"{site}/ctranslate2.libs", {front.soname: front, engine.soname: engine})
    machine.write(
        f"{site}/ctranslate2/_ext.abi3.so",
        Elf(None, [engine.soname], "$ORIGIN/../ctranslate2.libs"),
    )


def wheel(machine, site, name, files, metadata=""):
    """Installs `files`, by their paths in the site, with a RECORD as pip writes it."""
    for path, content in files.items():
        machine.write(f"{site}/{path}", content)
    sizes = {path: machine.at(f"{site}/{path}").stat().st_size for path in files}
    record = "".join(f"{path},sha256=x,{size}\r\n" for path, size in sizes.items())
    machine.write(f"{site}/{name}.dist-info/RECORD", record)
    machine.write(f"{site}/{name}.dist-info/METADATA", metadata)
