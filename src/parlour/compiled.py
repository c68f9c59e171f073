"""The decorators behind every compiled function."""

import gc
import hashlib
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

from parlour.places import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code never allocates, so it can do without reference counts, which would otherwise
# cost more than the work itself.
_NO_ALLOCATION = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def rule(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    options = {"no_cpython_wrapper": True, "pipeline_class": _RuleCompiler, **_NO_ALLOCATION}
    compiled = numba.njit(**options)(function)
    # Left alone, Numba compiles a copy for each constant and each width of integer passed in.
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, named: template([*map(_widened, args)], named)
    return cast(Function, compiled)


class _RuleLibrary(JITCodeLibrary):
    """Keeps a rule as LLVM's code, for a kernel to link in.

    Numba would optimise each rule, with all that it calls, and make machine code that nothing
    runs. That is most of the time that compiling takes.
    """

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _RuleCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: None, *others: Any) -> None:
        super().__init__(typing, target, _RuleLibrary(target.codegen(), "rule"), *others)


class _KernelCompiler(Compiler):
    """Compiling makes millions of small objects, and Python would keep searching them."""

    def compile_extra(self, function: Any) -> Any:
        thresholds = gc.get_threshold()
        gc.set_threshold(100_000)
        try:
            return super().compile_extra(function)
        finally:
            gc.set_threshold(*thresholds)


def _widened(argument: Any) -> Any:
    plain = numba.types.unliteral(argument)
    return numba.int64 if isinstance(plain, numba.types.Integer) and plain.signed else plain


def view(function: Function) -> Function:
    """Compile a one-liner that returns part of an array, which a `rule` may not."""
    return cast(Function, numba.njit(inline="always")(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk.

    Numba notices edits to the kernel's own file only, so the cache folder is named after every
    source file beside it and below it.
    """
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    folder = Path(function.__code__.co_filename).parent
    for source in [Path(__file__), *sorted(folder.rglob("*.py"))]:
        digest.update(source.read_bytes())
    configured = numba.config.CACHE_DIR
    root = Path(configured or cache_folder())
    numba.config.CACHE_DIR = str(root / digest.hexdigest()[:16])
    options = {"cache": True, "nogil": True, "pipeline_class": _KernelCompiler, **_NO_ALLOCATION}
    try:
        return cast(Function, numba.njit(**options)(function))
    finally:
        numba.config.CACHE_DIR = configured


class _Reference(numba.types.Type):
    """The address of a named tuple, whose fields are read through it."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference{target._code}")


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: _Reference) -> None:
        address = manager.lookup(reference.target).get_value_type().as_pointer()
        super().__init__(manager, reference, address)


@infer_getattr
class _ReferenceFields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, field: str) -> Any:
        return dict(zip(reference.target.fields, reference.target.types, strict=True)).get(field)


@lower_getattr_generic(_Reference)
def _read_field(context: Any, builder: Any, reference: _Reference, address: Any, field: str) -> Any:
    # Nothing writes to the tuple itself. Knowing that, LLVM lifts these reads out of loops.
    for argument in builder.function.args:
        if argument.type == address.type:
            argument.add_attribute("noalias")
    place = reference.target.fields.index(field)
    return builder.load(cgutils.gep_inbounds(builder, address, 0, place))


@intrinsic
def by_reference(typing: Any, arrays: Any) -> Any:
    """Stands for a named tuple of arrays until the calling function returns.

    Numba passes such a tuple as hundreds of arguments, which is slow to compile and to call.
    """

    def store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once_value(builder, values[0])

    return _Reference(arrays)(arrays), store
