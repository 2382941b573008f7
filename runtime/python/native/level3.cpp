#include "runtime/python/native/binding.hpp"

namespace tilesmith::python {
namespace {

struct Level3Arguments : tsm_level3_args {
  Level3Arguments() : tsm_level3_args(TSM_LEVEL3_ARGS_INIT) {}
};

}  // namespace

void bind_level3(nb::module_& module, nb::class_<OpenLibrary>& library) {
  using Struct = tsm_level3_args;
  nb::class_<Level3Arguments> bound(module, "Level3Args");
  TSM_VALUE(routine), TSM_VALUE(type), TSM_VALUE(c_type), TSM_VALUE(side), TSM_VALUE(triangle),
      TSM_VALUE(unit_diagonal);
  TSM_VALUE(trans_a), TSM_VALUE(trans_b), TSM_VALUE(m), TSM_VALUE(n), TSM_VALUE(k), TSM_VALUE(batch);
  TSM_VALUE(alpha), TSM_VALUE(alpha_imag), TSM_VALUE(beta), TSM_VALUE(beta_imag);
  TSM_ADDRESS(a), TSM_VALUE(lda), TSM_VALUE(stride_a), TSM_ADDRESS(b), TSM_VALUE(ldb), TSM_VALUE(stride_b);
  TSM_ADDRESS(c), TSM_VALUE(ldc), TSM_VALUE(stride_c), TSM_ADDRESS(workspace), TSM_VALUE(workspace_size);
  bound.def(nb::init());
  library
      .def(
          "level3_workspace_size",
          [](const OpenLibrary& self, const Level3Arguments& args) {
            return checked([&] { return self.workspace_size(args); });
          },
          WithoutGil())
      .def(
          "level3",
          [](OpenLibrary& self, const Level3Arguments& args, Address stream) {
            checked([&] { self.level3(args, at(stream)); });
          },
          WithoutGil());
}

}  // namespace tilesmith::python
