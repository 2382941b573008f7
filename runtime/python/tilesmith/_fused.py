"""A product with an epilogue: from its arrays' shapes and strides to the operands of a column-major call."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple

from ._epilogue import MATRIX, PER_M, PER_N, SCALAR, Input, Output, Request
from ._frameworks import Array
from ._gemm import Gemm, lies_in
from ._names import renamed
from ._native import Error, GemmArgs
from ._prepared import Prepared
from ._product import Product
from ._views import ELEMENTS, Shape, View, tsm_type


class Operand(NamedTuple):
    """Its view has the result's batch axes, and two more."""

    kind: int
    view: View | None
    value: float = 0.0


def _oriented(view: View, order: str) -> View:
    """With the call's M last."""
    return view if order == "C" else view.transposed()


def _is_in_place(output: View, operand: Operand) -> bool:
    view = operand.view
    return (
        view is not None
        and operand.kind == MATRIX
        and (view.address, view.shape, view.strides, view.dtype)
        == (output.address, output.shape, output.strides, output.dtype)
    )


class FusedGemm:
    """One call."""

    def __init__(self, gemm: Gemm, request: Request) -> None:
        self.gemm, self.request, self.framework = gemm, request, gemm.framework
        self.views = {
            name: self._typed_view(given) for name, given in request.inputs.items() if given.array is not None
        }
        # Gates go along M, and in this order that is the result's last axis.
        self.gate_order = "C" if gemm.has_columns else "F"

    def prepare(self, writes: ExitStack) -> Prepared:
        outputs = self.request.outputs
        given = {
            name: view
            for name, output in outputs.items()
            if (view := writes.enter_context(self.framework.writing(output.array, output.label)))
        }
        dtypes = self.output_types(given)
        shapes, is_gated = self.shapes(dtypes)
        self.gemm.read_extras(dtypes["D"], is_gated, writes)
        order, operands, written = self._lay_out(given, dtypes, shapes, is_gated)

        copied = [name for name, view in given.items() if written[name].array is not view.array]

        def finish() -> Array:
            for name in copied:
                self.framework.assign(given[name].array, written[name].array, outputs[name].label)
            results = {
                name: output.array if name in given else self.framework.result(written[name].array)
                for name, output in outputs.items()
            }
            return results if self.request.returns_dict else results["D"]

        launches = list(self._calls(written["D"], operands, order))
        labels = [outputs[name].label for name in copied]
        return Prepared(launches, order, finish, labels, (self, operands), shapes["D"], dtypes["D"])

    def output_types(self, given: dict[str, View]) -> dict[str, str]:
        outputs = self.request.outputs
        d_type = self.gemm.output_type(outputs["D"].dtype, given.get("D"), None)
        return {name: self._dtype(name, each, given.get(name), d_type) for name, each in outputs.items()}

    def _lay_out(
        self, given: dict[str, View], dtypes: dict[str, str], shapes: dict[str, Shape], is_gated: bool
    ) -> tuple[str, dict[str, Operand], dict[str, View]]:
        """The order, the launches' operands, and where they write each output."""
        for name, view in given.items():
            if view.shape != shapes[name]:
                label = self.request.outputs[name].label
                raise Error(f"{label} has the shape {view.shape}, but the result {shapes[name]}")
        given = {
            name: self.gemm.as_matrices(view.broadcast(shapes[name], name)) for name, view in given.items()
        }
        order = self._order(dtypes["D"], given.get("D"), is_gated)
        operands = {name: self._input(name, shapes[name], order) for name in self.request.inputs}

        written = {name: view for name, view in given.items() if self._can_write(name, view, operands, order)}
        for name in dtypes.keys() - written.keys():
            array = self.gemm.allocate(shapes[name], dtypes[name], order)
            written[name] = self.gemm.as_matrices(self.framework.view(array, "the result"))
        operands |= {name: Operand(MATRIX, view) for name, view in written.items() if name != "D"}
        return order, operands, written

    def _typed_view(self, given: Input) -> View:
        view = self.framework.view(given.array, given.label)
        if not ELEMENTS[view.dtype].tsm_type:
            raise Error(f"{given.label} is of {view.dtype}, for which there are no kernels")
        return view

    def _dtype(self, name: str, output: Output, view: View | None, d_type: str) -> str:
        if name == "D" or (output.dtype is None and view is None):
            return d_type
        try:
            return self.gemm.output_type(output.dtype, view, None)
        except Error as error:
            raise renamed(error, {"out_dtype": f"the type of {name}", "out": output.label}) from None

    def _kind(self, name: str, order: str) -> int:
        if name not in self.views:
            return SCALAR
        gemm, shape = self.gemm, self.views[name].shape
        last_two = [1, 1, *shape]
        columns = last_two.pop() if gemm.has_columns else 1
        rows = last_two.pop() if gemm.has_rows else 1
        along_rows, along_columns = (PER_N, PER_M) if order == "C" else (PER_M, PER_N)
        kind = (along_rows if rows != 1 else 0) + (along_columns if columns != 1 else 0)

        # Where the product has one row or column, several kinds fit, but a kernel is compiled for one.
        free = (along_rows if gemm.a.shape[-2] == 1 else 0) + (along_columns if gemm.b.shape[-1] == 1 else 0)
        likely = self.request.inputs[name].declared_kind
        if likely is None:
            likely = MATRIX if kind != SCALAR and len(shape) > 1 else kind
        return kind | (likely & free)

    def shapes(self, dtypes: dict[str, str]) -> tuple[dict[str, Shape], bool]:
        """What each input broadcasts to, and each output has; and whether there is a gate."""
        types = dtypes | {name: view.dtype for name, view in self.views.items()}
        kinds = {name: self._kind(name, self.gate_order) for name in self.request.inputs}
        halved = self.request.halved(kinds, types)
        is_gated = bool(halved)

        whole = self.gemm.shape
        shapes = dict.fromkeys([*kinds, *dtypes], whole)
        if is_gated:
            if not (self.gemm.has_rows or self.gemm.has_columns):
                raise Error("the epilogue is gated, but the product of two vectors has no axis to halve")
            if whole[-1] % 2:
                raise Error(f"the epilogue is gated, but the last axis of the product's shape {whole} is odd")
            shapes |= dict.fromkeys(halved, (*whole[:-1], whole[-1] // 2))
        return shapes, is_gated

    def _order(self, dtype: str, out: View | None, is_gated: bool) -> str:
        orders = self.gemm.orders(dtype)
        if not is_gated:
            return next((order for order in orders if out and lies_in(out, order)), orders[0])
        if self.gate_order in orders:
            return self.gate_order
        raise Error(
            "a gate goes along the result's last axis, but the library's kernels for this sparse operand can "
            "gate only that operand's rows: multiply as gemm(x, w.T)"
        )

    def _input(self, name: str, shape: Shape, order: str) -> Operand:
        given, kind = self.request.inputs[name], self._kind(name, order)
        if name not in self.views:
            return Operand(kind, None, given.value)

        def like_result(view: View) -> View:
            return self.gemm.as_matrices(view.broadcast(shape, given.label))

        view = like_result(self.views[name])
        if kind == MATRIX and not lies_in(view, order):
            copy = self.gemm.allocate(self.views[name].shape, view.dtype, order)
            self.framework.assign(copy, view.array, given.label)
            view = like_result(self.framework.view(copy, given.label))
        elif kind in (PER_M, PER_N) and _oriented(view, order).strides[-1 if kind == PER_M else -2] != 1:
            view = like_result(self.framework.packed_view(view.array, given.label))
        return Operand(kind, view)

    def _can_write(self, name: str, out: View, inputs: dict[str, Operand], order: str) -> bool:
        """Without touching an input. Only D is written after all of them are read."""
        read = [each.view for each in inputs.values() if name != "D" or not _is_in_place(out, each)]
        return lies_in(out, order) and not any(
            view and view.may_overlap(out) for view in (*self.gemm.inputs(), *read)
        )

    def _calls(self, d: View, operands: dict[str, Operand], order: str) -> Iterator[GemmArgs]:
        product = Product(self.gemm.a, self.gemm.b, d, extras=self.gemm.extras)
        product = product if order == "C" else product.transposed()
        views = {name: _oriented(each.view, order) for name, each in operands.items() if each.view}
        batches = product.batches(views.values())
        for args, index in zip(product.calls(self.gemm.scalars, batches), batches.starts(), strict=True):
            fields = [
                (name, SCALAR, 0, 0, 0, 0, each.value) for name, each in operands.items() if not each.view
            ]
            for name, view in views.items():
                place = batches.address(view, index), view.row_pitch() or 0, batches.stride(view)
                fields.append((name, operands[name].kind, tsm_type(view.dtype), *place, 0.0))
            args.set_epilogue(self.request.text, fields)
            yield args
