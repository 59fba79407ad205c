"""Compiling for the CPU, into our own kernel cache. Every private call into numba is here.

Each function is given a cache object of its own. Numba's settings and classes are the caller's, and stay as they are.
"""

import hashlib
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.np.unsafe.ndarray import to_fixed_tuple as to_fixed_tuple

from fractalview.kernel_cache import cache_folder, can_cache, read_kernel, write_kernel

_engines: list[binding.ExecutionEngine] = []  # each holds the memory of a function's code


def compile_for_cpu(function: Callable[..., None], arguments: tuple[numba.types.Type, ...], cache: bool) -> CFunc:
    """As a C function, so that compiled code can call it too. Its `ctypes` runs it without the GIL."""
    compiled = CFunc(function, (arguments, numba.types.none), locals={}, options={"error_model": "numpy"})
    if cache:
        compiled._cache = _cache_for(function)
    compiled.compile()
    return compiled


def cpu_features() -> list[str]:
    """Of the processor that numba compiles for, such as "+avx2". NUMBA_CPU_FEATURES can change them."""
    return cpu_target.target_context.codegen().magic_tuple()[2].split(",")


def load_function(name: str, source: Callable[..., object], write: Callable[[], str]) -> int:
    """The address of a function in the LLVM module that `write` gives, which is called only if the cache lacks it."""
    triple, cpu, features = cpu_target.target_context.codegen().magic_tuple()
    digest = hashlib.sha256(repr((binding.llvm_version_info, triple, cpu, features)).encode()).hexdigest()[:16]
    path, context = cache_folder() / f"{name}.{digest}.object", binding.create_context()
    machine = binding.Target.from_triple(triple).create_target_machine(cpu, features, jit=True)
    if not (code := can_cache(source) and read_kernel(path)):
        module, options = binding.parse_assembly(write(), context), binding.create_pipeline_tuning_options(2)
        module.triple, module.data_layout = triple, str(machine.target_data)
        options.loop_unrolling = options.loop_vectorization = options.slp_vectorization = False
        passes = binding.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
        code = machine.emit_object(module)
        if can_cache(source):
            write_kernel(path, code)
    engine = binding.create_mcjit_compiler(binding.parse_assembly("", context), machine)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return engine.get_function_address(name)


class _CpuCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it can compile, which takes longer than a picture does."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


class _KernelFiles:
    """One function's files, in place of numba's locator and index.

    Those fail on a file that is damaged or cannot be written, run damaged machine code, and let two processes that
    update one index leave it naming the wrong kernel.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._folder, self._py_file = cache_folder(), function.__code__.co_filename
        self.stem = re.sub("[<>]", "", f"{function.__module__}.{function.__qualname__}")

    def load(self, key: object) -> Any:
        pickled = read_kernel(self._path(key))
        return pickle.loads(pickled) if pickled else None

    def save(self, key: object, kernel: object) -> None:
        write_kernel(self._path(key), dumps(kernel))

    def get_cache_path(self) -> str:
        return str(self._folder)

    def ensure_cache_path(self) -> None:
        """Writing a kernel makes the folder."""

    def get_source_stamp(self) -> None:
        """The folder's name stands for the sources."""

    def _path(self, key: object) -> Path:
        digest = hashlib.sha256(repr((numba.__version__, key)).encode()).hexdigest()[:16]
        return self._folder / f"{self.stem}.{digest}.kernel"


def _cache_for(function: Callable[..., Any]) -> Any:
    """An instance of numba's cache class, which makes the keys and rebuilds the kernels."""
    files = _KernelFiles(function)

    class Contents(FunctionCache._impl_class):
        def __init__(self, _: object) -> None:
            self._locator, self._filename_base, self._lineno = files, files.stem, function.__code__.co_firstlineno

    class Cache(_CpuCache):
        _impl_class = Contents

    cache = Cache(function)
    cache._cache_file = files
    return cache
