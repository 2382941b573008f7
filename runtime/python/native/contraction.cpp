#include <deque>

#include "runtime/python/native/binding.hpp"

namespace tilesmith::python {
namespace {

// An address, a type, and each axis's index, extent and stride.
using Described = std::tuple<Address, tsm_type, std::vector<std::tuple<int, i64, i64>>>;

class ContractionArguments : public tsm_contraction_args {
 public:
  ContractionArguments(const Described& of_a, const Described& of_b, const Described& of_d)
      : tsm_contraction_args(TSM_CONTRACTION_ARGS_INIT) {
    std::tie(a, a_layout) = describe(of_a);
    std::tie(b, b_layout) = describe(of_b);
    std::tie(d, d_layout) = describe(of_d);
  }
  ContractionArguments(const ContractionArguments&) = delete;
  ContractionArguments& operator=(const ContractionArguments&) = delete;

  void set_epilogue(std::string text) { epilogue = texts_.emplace_back(std::move(text)).c_str(); }

  // Without a tensor, it is the number.
  void add_operand(std::string name, const std::optional<Described>& tensor, double value) {
    tsm_tensor_operand& operand = operands_.emplace_back();
    std::tie(operand.name, operand.value) = std::pair(texts_.emplace_back(std::move(name)).c_str(), value);
    if (tensor) std::tie(operand.data, operand.layout) = describe(*tensor);
    std::tie(epilogue_operands, epilogue_operand_count) = std::pair(operands_.data(), std::ssize(operands_));
  }

 private:
  std::pair<void*, const tsm_tensor*> describe(const Described& tensor) {
    const auto& [address, type, axes] = tensor;
    if (axes.size() > TSM_MOST_INDICES)
      throw Failure("an array has " + std::to_string(axes.size()) +
                    " axes that are longer than 1, over the limit of " + std::to_string(TSM_MOST_INDICES));
    tsm_tensor& layout = layouts_.emplace_back();
    layout.type = type;
    for (const auto& axis : axes) {
      const int own = layout.axis_count++;
      std::tie(layout.indices[own], layout.extents[own], layout.strides[own]) = axis;
    }
    return {at(address), &layout};
  }

  std::deque<tsm_tensor> layouts_;
  std::deque<std::string> texts_;
  std::vector<tsm_tensor_operand> operands_;
};

}  // namespace

void bind_contraction(nb::module_& module, nb::class_<OpenLibrary>& library) {
  using Struct = tsm_contraction_args;
  nb::class_<ContractionArguments> bound(module, "ContractionArgs");
  TSM_ADDRESS(workspace), TSM_VALUE(workspace_size);
  bound.def(nb::init<const Described&, const Described&, const Described&>())
      .def("set_epilogue", &ContractionArguments::set_epilogue)
      .def("add_operand", &ContractionArguments::add_operand, nb::arg(), nb::arg().none(), nb::arg());
  library
      .def(
          "contraction_workspace_size",
          [](const OpenLibrary& self, const ContractionArguments& args) {
            return checked([&] { return self.workspace_size(args); });
          },
          WithoutGil())
      .def(
          "contract",
          [](OpenLibrary& self, const ContractionArguments& args, Address stream) {
            checked([&] { self.contract(args, at(stream)); });
          },
          WithoutGil());
}

}  // namespace tilesmith::python
