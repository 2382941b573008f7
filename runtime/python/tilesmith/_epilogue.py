"""What a caller of `gemm` asks of an epilogue, as far as that is known without looking into arrays."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from ._frameworks import Array
from ._names import renamed
from ._native import BadEpilogue, Definition, Error, GemmArgs, Library
from ._views import STORED_AS, is_array, tsm_type

Epilogue: TypeAlias = str | Mapping[str, str]

# tsm_epilogue_kind has a bit for each axis. M is the last one of a row-major result.
SCALAR, PER_M, PER_N, MATRIX = 0, 1, 2, 3

PHRASES = {"all of M": "all of the last axis", "twice the rows": "twice the last axis"}


class Input(NamedTuple):
    label: str  # in messages
    array: Array  # None for a number
    value: float
    declared_kind: int | None


class Output(NamedTuple):
    label: str
    array: Array  # None if it is to be allocated
    dtype: object


def _plain(text: object, what: str) -> str:
    """C would stop at a NUL. What takes its place is refused, at the same column."""
    if not isinstance(text, str):
        raise Error(f"{what} is {text!r}, and not a string")
    return text.encode("ascii", "replace").decode().replace("\0", "?")


def _definition_of(library: Library, epilogue: Epilogue) -> Definition:
    if isinstance(epilogue, Mapping):
        definition = Definition.parse("")
        for name, expression in epilogue.items():
            definition.add_output(
                _plain(name, "a key of epilogue"), _plain(expression, f"epilogue[{name!r}]")
            )
        return definition
    text = _plain(epilogue, "epilogue")
    is_name = text.isidentifier() and text != "acc"
    return Definition.parse(library.epilogue_definition(text) if is_name else text)


def _input(name: str, given: Array, declared_kind: int | None) -> Input:
    label = f"inputs[{name!r}]"
    if is_array(given):
        return Input(label, given, 0.0, declared_kind)
    # Some scalars of NumPy and ml_dtypes are no numbers.Real.
    number = given.item() if getattr(given, "shape", None) == () else given
    if not isinstance(number, numbers.Real):
        raise Error(f"{label} is a {type(given).__name__}, and neither an array nor a real number")
    try:
        return Input(label, None, float(number), declared_kind)
    except OverflowError as error:
        raise Error(f"{label} is too large for a float") from error


def _by_output(given: Array, argument: str, outputs: Mapping[str, int]) -> Mapping[str, Any]:
    if not isinstance(given, Mapping):
        return {"D": given}
    for name in given:
        if name not in outputs:
            raise Error(f"{argument} has {name!r}, but the epilogue's outputs are {', '.join(outputs)}")
    return given


def parse(library: Library, epilogue: Epilogue) -> tuple[Definition, bool]:
    """Its definition, and whether a call with it returns a dict."""
    try:
        definition = _definition_of(library, epilogue)
    except BadEpilogue as error:
        raise Error(f"epilogue: {error}") from None
    if "D" not in definition.outputs:
        raise Error("epilogue: no output is named D")
    return definition, isinstance(epilogue, Mapping) or len(definition.outputs) > 1


class Request:
    """A library's epilogue is passed on as its text too: kernels are found by what they compute."""

    def __init__(
        self,
        library: Library,
        epilogue: Epilogue,
        inputs: Mapping[str, Array] | None,
        out: Array,
        out_dtype: object,
    ) -> None:
        self.library = library
        definition, self.returns_dict = parse(library, epilogue)
        kinds, types, self.text = definition.inputs, definition.outputs, definition.expressions

        inputs = {} if inputs is None else inputs
        if not isinstance(inputs, Mapping):
            raise Error(f"inputs is a {type(inputs).__name__}, and not a dict")
        if missing := [name for name in kinds if name not in inputs]:
            raise Error(f"inputs lacks {', '.join(map(repr, missing))}")
        for name in inputs:
            if not _plain(name, "a key of inputs").isidentifier():
                raise Error(
                    f"inputs has {name!r}, but a name takes only ASCII letters, digits and underscores"
                )
            if name in types:
                raise Error(f"inputs has {name!r}, which is an output: pass it in out")
        self.inputs = {name: _input(name, given, kinds.get(name)) for name, given in inputs.items()}

        arrays, dtypes = _by_output(out, "out", types), _by_output(out_dtype, "out_dtype", types)
        self.outputs = {
            name: Output(
                f"out[{name!r}]" if isinstance(out, Mapping) or name != "D" else "out",
                arrays.get(name),
                STORED_AS.get(code) if dtypes.get(name) is None else dtypes[name],
            )
            for name, code in types.items()
        }

    def arrays(self) -> dict[str, Array]:
        operands: list[Input | Output] = [*self.inputs.values(), *self.outputs.values()]
        return {operand.label: operand.array for operand in operands}

    def halved(self, kinds: Mapping[str, int], dtypes: Mapping[str, str]) -> set[str]:
        """The inputs and outputs that have half of the last axis. Without a gate there are none.

        `kinds` has each input, and `dtypes` each array.
        """
        kinds = {**kinds, **{name: MATRIX for name in self.outputs if name != "D"}}
        args = GemmArgs()
        args.m, args.d_type = 2, tsm_type(dtypes["D"])
        # Any address will do, but without one a scalar's type is not checked.
        args.set_epilogue(
            self.text,
            [
                (name, kind, tsm_type(dtypes[name]) if name in dtypes else 0, int(name in dtypes), 0, 0, 0.0)
                for name, kind in kinds.items()
            ],
        )
        try:
            if self.library.epilogue_rows(args, "D") == 2:
                return set()
        except Error as error:
            raise renamed(error, PHRASES) from None
        return {name for name in ["D", *kinds] if self.library.epilogue_rows(args, name) == 1}
