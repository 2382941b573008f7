#include "runtime/python/native/binding.hpp"

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace tilesmith::python;
  nb::set_leak_warnings(false);  // PyTorch keeps its operators, and so our modules, alive at exit
  nb::exception<Failure>(module, "Error", PyExc_RuntimeError).attr("__module__") = "tilesmith";
  auto library = bind_library(module);
  bind_tables(module);
  bind_definition(module);
  bind_memory(module);
  bind_gemm(module, library);
  bind_level3(module, library);
  bind_contraction(module, library);
  bind_moe(module, library);
  bind_plans(module);
  bind_sparse24(module, library);
  bind_packing(module, library);
  bind_quantising(module, library);
  bind_csr(module, library);
}
