#include "runtime/python/native/gemm.hpp"

namespace tilesmith::python {
namespace {

using OperandFields = std::tuple<std::string, tsm_epilogue_kind, tsm_type, Address, i64, i64, double>;

void bind_arguments(nb::module_& module) {
  using Struct = tsm_gemm_args;
  nb::class_<GemmArguments> bound(module, "GemmArgs");
  TSM_VALUE(m), TSM_VALUE(n), TSM_VALUE(k), TSM_VALUE(batch), TSM_VALUE(sparse);
  TSM_VALUE(alpha), TSM_VALUE(alpha_imag), TSM_VALUE(beta), TSM_VALUE(beta_imag);
  TSM_ADDRESS(alpha_on_device), TSM_ADDRESS(beta_on_device), TSM_ADDRESS(alpha_vector),
      TSM_VALUE(alpha_vector_axis);
  TSM_ADDRESS(a), TSM_VALUE(a_type), TSM_VALUE(lda), TSM_VALUE(stride_a), TSM_VALUE(trans_a);
  TSM_ADDRESS(b), TSM_VALUE(b_type), TSM_VALUE(ldb), TSM_VALUE(stride_b), TSM_VALUE(trans_b);
  TSM_ADDRESS(c), TSM_VALUE(ldc), TSM_VALUE(stride_c);
  TSM_ADDRESS(d), TSM_VALUE(d_type), TSM_VALUE(ldd), TSM_VALUE(stride_d);
  TSM_ADDRESS(e), TSM_VALUE(e_type), TSM_VALUE(lde), TSM_VALUE(stride_e);
  TSM_ADDRESS(bias), TSM_VALUE(bias_type), TSM_VALUE(bias_axis), TSM_VALUE(stride_bias);
  TSM_ADDRESS(bias_gradient), TSM_VALUE(bias_gradient_of), TSM_VALUE(stride_bias_gradient);
  TSM_ADDRESS(scale_a), TSM_ADDRESS(scale_b), TSM_ADDRESS(scale_c), TSM_ADDRESS(scale_d), TSM_ADDRESS(amax);
  TSM_VALUE(math_type), TSM_VALUE(flags), TSM_VALUE(max_multiprocessors);
  TSM_ADDRESS(ends), TSM_ADDRESS(gather), TSM_VALUE(gather_n), TSM_VALUE(index_bits);
  TSM_ADDRESS(quantized_d), TSM_VALUE(quantized_d_size);
  TSM_ADDRESS(workspace), TSM_VALUE(workspace_size);
  bound.def(nb::init<>())
      .def("copy", [](const GemmArguments& self) { return self; })
      .def("activate",
           [](GemmArguments& self, tsm_activation activation, double p0, double p1) {
             self.activation = activation;
             self.activation_args[0] = p0;
             self.activation_args[1] = p1;
           })
      .def("set_packed",
           [](GemmArguments& self, const PackedFields& fields) { self.packed = packed_from(fields); })
      .def("quantize_a", [](GemmArguments& self,
                            const QuantisedFields& fields) { self.quantized_a = quantised_from(fields); })
      .def("quantize_b", [](GemmArguments& self,
                            const QuantisedFields& fields) { self.quantized_b = quantised_from(fields); })
      .def("pin", [](GemmArguments& self, std::string kernel) { self.kernel = self.keep(std::move(kernel)); })
      .def("set_epilogue",
           [](GemmArguments& self, std::string text, const std::vector<OperandFields>& operands) {
             self.epilogue = self.keep(std::move(text));
             for (const auto& [name, kind, type, data, ld, stride, value] : operands)
               self.operands.push_back({self.keep(name), kind, type, at(data), ld, stride, value});
           });
}

}  // namespace

std::vector<tsm_gemm_args> plain_groups(const std::vector<GemmArguments>& groups) {
  std::vector<tsm_gemm_args> all(groups.size());
  std::ranges::transform(groups, all.begin(), &GemmArguments::plain);
  return all;
}

tsm_packed packed_from(const PackedFields& fields) {
  const auto [bytes, nonzeros, m, k, batch, type, largest_packet] = fields;
  return {bytes, nonzeros, m, k, batch, type, largest_packet};
}

void bind_gemm(nb::module_& module, nb::class_<OpenLibrary>& library) {
  bind_arguments(module);
  nb::class_<OpenLibrary::Route>(module, "Route").def(nb::init<>());
  library
      .def("supports",
           [](const OpenLibrary& self, const GemmArguments& args) { return self.supports(args.plain()); })
      .def(
          "workspace_size",
          [](const OpenLibrary& self, const GemmArguments& args, bool is_grouped) {
            return checked([&] { return self.workspace_size(args.plain(), is_grouped); });
          },
          WithoutGil())
      .def(
          "gemm",
          [](OpenLibrary& self, const GemmArguments& args, Address stream) {
            return checked([&] { return self.gemm(args.plain(), at(stream)); });
          },
          WithoutGil())
      .def(
          "grouped_gemm",
          [](OpenLibrary& self, const std::vector<GemmArguments>& groups, Address stream) {
            checked([&] { self.grouped_gemm(plain_groups(groups), at(stream)); });
          },
          WithoutGil())
      .def("epilogue_definition",
           [](const OpenLibrary& self, const char* name) {
             const char* definition = nullptr;
             require(tsm_epilogue_definition(self.base(), name, &definition));
             return definition;
           })
      .def("epilogue_rows", [](const OpenLibrary& self, const GemmArguments& args, const char* name) {
        const tsm_gemm_args plain = args.plain();
        i64 rows = 0;
        require(tsm_gemm_epilogue_rows(self.base(), &plain, name, &rows));
        return rows;
      });
}

}  // namespace tilesmith::python
