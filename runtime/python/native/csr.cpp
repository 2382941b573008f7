#include "runtime/csr/operations.hpp"
#include "runtime/python/native/binding.hpp"

namespace tilesmith::python {
namespace {

// It keeps its library open, and must outlive its work.
struct CsrPlan {
  explicit CsrPlan(std::shared_ptr<OpenLibrary> owner) : library(std::move(owner)) {
    checked([&] { plan.emplace(*library->base()); });
  }

  template <class Step>
  void analyse(const Step& step) {
    checked(step);
    library->usage().add(plan->suite());
  }

  std::shared_ptr<OpenLibrary> library;
  std::optional<csr::Plan> plan;
};

using Operand = const tsm_matrix*;

template <csr::Operation Kind>
void analyse(CsrPlan& self, Address stream, Operand a) {
  self.analyse([&] { csr::analyse(*self.plan, Kind, a, at(stream)); });
}

}  // namespace

void bind_csr(nb::module_& module, nb::class_<OpenLibrary>& library) {
  using Struct = tsm_matrix;
  nb::class_<Struct> bound(module, "Matrix");
  bound.def("__init__", [](Struct* self) { new (self) Struct(TSM_MATRIX_INIT); });
  TSM_VALUE(format), TSM_VALUE(type), TSM_VALUE(rows), TSM_VALUE(columns), TSM_ADDRESS(values);
  TSM_VALUE(nnz), TSM_VALUE(index_bits), TSM_ADDRESS(row_offsets), TSM_ADDRESS(column_indices);
  TSM_ADDRESS(row_indices), TSM_VALUE(row_stride), TSM_VALUE(column_stride);

  library.def(
      "convert",
      [](const std::shared_ptr<OpenLibrary>& self, Operand from, Struct* to, Address stream) {
        CsrPlan own(self);
        own.analyse([&] { csr::convert(*own.plan, from, to, 0, at(stream)); });
      },
      WithoutGil());
  nb::class_<CsrPlan>(module, "CsrPlan")
      .def(nb::init<std::shared_ptr<OpenLibrary>>())
      .def("analyse_spmv", analyse<csr::Operation::spmv>, WithoutGil())
      .def("analyse_spmm", analyse<csr::Operation::spmm>, WithoutGil())
      .def(
          "spmv",
          [](CsrPlan& self, Address stream, double alpha, Operand a, Address x, double beta, Address y) {
            checked([&] { csr::spmv(*self.plan, alpha, a, at(x), beta, at(y), at(stream)); });
          },
          WithoutGil())
      .def(
          "spmm",
          [](CsrPlan& self, Address stream, double alpha, Operand a, Operand x, double beta, Operand y) {
            checked([&] { csr::spmm(*self.plan, alpha, a, x, beta, y, at(stream)); });
          },
          WithoutGil())
      .def(
          "spgemm_symbolic",
          [](CsrPlan& self, Address stream, Operand a, Operand b, Struct* c) {
            self.analyse([&] { csr::spgemm_symbolic(*self.plan, a, b, c, at(stream)); });
          },
          WithoutGil())
      .def(
          "spgemm_numeric",
          [](CsrPlan& self, Address stream, Operand a, Operand b, Operand c) {
            checked([&] { csr::spgemm_numeric(*self.plan, a, b, c, at(stream)); });
          },
          WithoutGil());
}

}  // namespace tilesmith::python
