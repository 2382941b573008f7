"""A product with the fields of BLAS: c, a bias and an activation."""

from __future__ import annotations

from contextlib import ExitStack

from ._call import Call
from ._frameworks import Array
from ._gemm import Gemm, lies_in
from ._native import Error
from ._prepared import Prepared
from ._product import Product
from ._views import ELEMENTS, View, is_array


def reads_c(call: Call) -> bool:
    """As far as that is known without reading an array."""
    return call.c is not None and (is_array(call.beta) or call.beta != 0)


class PlainGemm:
    def __init__(self, gemm: Gemm) -> None:
        self.gemm, self.call, self.framework = gemm, gemm.call, gemm.framework

    def prepare(self, writes: ExitStack) -> Prepared:
        gemm, call, framework = self.gemm, self.call, self.framework
        given_c = framework.view(call.c, "c") if reads_c(call) else None
        bias = (
            None if call.bias is None else gemm.like_result(framework.packed_view(call.bias, "bias"), "bias")
        )
        if bias and not ELEMENTS[bias.dtype].tsm_type:
            raise Error(f"bias is of {bias.dtype}, for which there are no kernels")
        out = self._shaped(writes.enter_context(framework.writing(call.out, "out")), "out")
        dtype = gemm.output_type(call.out_dtype, out, given_c)
        gemm.read_extras(dtype, False, writes)
        if gemm.scalars.beta != 0 and call.c is None:
            raise Error("beta is not 0, but there is no c")
        c = given_c and gemm.like_result(given_c, "c")
        reads_e = call.reads_pre_activation()
        e = self._pre_activation(reads_e, writes)

        order, d = self._destination(out, dtype, [*gemm.inputs(), bias], [c, e if reads_e else None])
        copies = [("out", out, d)] if out and d.array is not out.array else []
        if c and not lies_in(c, order):
            c = self._copy(c, "c", order)
        if e and not lies_in(e, order):
            given, e = (
                e,
                self._copy(e, "pre_activation", order) if reads_e else gemm.new_result(e.dtype, order),
            )
            copies += [] if reads_e else [("pre_activation", given, e)]

        def finish() -> Array:
            for name, given, written in copies:
                framework.assign(given.array, written.array, name)
            return framework.result(d.array) if call.out is None else call.out

        product = Product(gemm.a, gemm.b, d, c, bias, e, gemm.extras)
        return Prepared(
            list((product if order == "C" else product.transposed()).calls(gemm.scalars)),
            order,
            finish,
            [name for name, *_ in copies],
            product,
            gemm.shape,
            dtype,
        )

    def _shaped(self, view: View | None, name: str) -> View | None:
        if view and view.shape != self.gemm.shape:
            raise Error(f"{name} has the shape {view.shape}, but the result {self.gemm.shape}")
        return view and self.gemm.like_result(view, name)

    def _pre_activation(self, is_read: bool, writes: ExitStack) -> View | None:
        array, name = self.call.pre_activation, "pre_activation"
        if array is None:
            return None
        view = (
            self.framework.view(array, name)
            if is_read
            else writes.enter_context(self.framework.writing(array, name))
        )
        return self._shaped(view, name)

    def _destination(
        self, out: View | None, dtype: str, inputs: list[View | None], elementwise: list[View | None]
    ) -> tuple[str, View]:
        """`out`, if the kernels can write there without touching an input; else a new array."""
        orders = self.gemm.orders(dtype)
        if out:
            place = out.address, out.strides, out.dtype
            apart = [
                view for view in elementwise if view and (view.address, view.strides, view.dtype) != place
            ]
            if not any(view and view.may_overlap(out) for view in (*inputs, *apart)):
                for order in orders:
                    if lies_in(out, order):
                        return order, out
        return orders[0], self.gemm.new_result(dtype, orders[0])

    def _copy(self, view: View, name: str, order: str) -> View:
        copy = self.gemm.new_result(view.dtype, order)
        self.framework.assign(copy.array, view.array, name)
        return copy
