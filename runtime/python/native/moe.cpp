#include <nanobind/stl/array.h>

#include "runtime/python/native/gemm.hpp"

namespace tilesmith::python {
namespace {

tsm_experts experts_of(const tsm_gemm_args& product) {
  return {product.a, product.lda, product.stride_a, product.trans_a, product.sparse, product.quantized_a};
}

// Python describes the weights, the epilogue and the bias as it does a product's.
struct MoeArguments : tsm_moe_args {
  MoeArguments(GemmArguments up, const GemmArguments& then)
      : tsm_moe_args(TSM_MOE_ARGS_INIT), first(std::move(up)) {
    gate_up = experts_of(first);
    down = experts_of(then);
    down_bias = then.bias;
    down_bias_type = then.bias_type;
    stride_down_bias = then.stride_bias;
  }

  // Valid while this is unchanged.
  tsm_moe_args plain() const {
    tsm_moe_args args = *this;
    args.epilogue = first.epilogue;
    args.epilogue_operands = first.operands.data();
    args.epilogue_operand_count = std::ssize(first.operands);
    return args;
  }

  GemmArguments first;
};

// The addresses that differ from one call of a layer to the next: x, y, ids, weights and the workspace.
using Places = std::array<Address, 5>;

}  // namespace

void bind_moe(nb::module_& module, nb::class_<OpenLibrary>& library) {
  using Struct = tsm_moe_args;
  nb::class_<MoeArguments> bound(module, "MoeArgs");
  TSM_VALUE(tokens), TSM_VALUE(top), TSM_VALUE(experts), TSM_VALUE(hidden), TSM_VALUE(inner), TSM_VALUE(type);
  TSM_VALUE(quantizes_tokens), TSM_ADDRESS(x), TSM_VALUE(ldx), TSM_VALUE(ldy), TSM_VALUE(id_bits),
      TSM_VALUE(weights_type);
  TSM_VALUE(workspace_size);
  bound.def(nb::init<GemmArguments, const GemmArguments&>());
  library
      .def(
          "moe_workspace_size",
          [](const OpenLibrary& self, const MoeArguments& args) {
            return checked([&] { return self.layer_of(args.plain()).workspace_size(); });
          },
          WithoutGil())
      .def(
          "moe",
          [](OpenLibrary& self, const MoeArguments& given, const Places& places, Address stream) {
            tsm_moe_args args = given.plain();
            std::tie(args.x, args.y, args.ids, args.weights, args.workspace) =
                std::tuple(at(places[0]), at(places[1]), at(places[2]), at(places[3]), at(places[4]));
            checked([&] { self.moe(self.layer_of(args), at(stream)); });
          },
          WithoutGil());
}

}  // namespace tilesmith::python
