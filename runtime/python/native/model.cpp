// The tables of types and activations, and the parser of epilogues.
#include "runtime/model/epilogues/definition.hpp"
#include "runtime/python/native/binding.hpp"

namespace tilesmith::python {

void bind_tables(nb::module_& module) {
  nb::list elements;
  for (const ElementRow& row : element_rows) {
    elements.append(nb::make_tuple(row.name, row.array_name, static_cast<int>(row.type), row.dlpack_code,
                                   bits_of(row.type), is_float16(row.type)));
  }
  module.attr("ELEMENT_TYPES") = elements;

  nb::list activations;
  for (const ActivationRow& row : activation_rows) {
    const std::vector defaults(row.defaults.begin(), row.defaults.begin() + row.parameters);
    activations.append(nb::make_tuple(row.name, static_cast<int>(row.activation), defaults, row.reads_e));
  }
  module.attr("ACTIVATIONS") = activations;

  module.def("usual_output", [](tsm_type a, tsm_type b) -> tsm_type {
    if (!is_type_code(a) || !is_type_code(b)) return 0;
    const auto math_type = usual_math_type(static_cast<DataType>(a), static_cast<DataType>(b));
    return math_type ? static_cast<tsm_type>(usual_output(*math_type)) : 0;
  });
  module.def("factor_type", [](tsm_type output) -> tsm_type {
    return is_type_code(output) ? static_cast<tsm_type>(factor_type(static_cast<DataType>(output))) : 0;
  });
}

void bind_definition(nb::module_& module) {
  nb::exception<BadEpilogue>(module, "BadEpilogue", module.attr("Error")).attr("__module__") =
      "tilesmith._native";
  nb::class_<EpilogueDefinition>(module, "Definition")
      .def_static("parse", &EpilogueDefinition::parse)
      .def("add_output", &EpilogueDefinition::add_output)
      .def_prop_ro("inputs",
                   [](const EpilogueDefinition& self) {
                     nb::dict kinds;
                     for (const auto& input : self.inputs)
                       kinds[input.name.c_str()] = static_cast<int>(input.kind);
                     return kinds;
                   })
      .def_prop_ro("outputs",
                   [](const EpilogueDefinition& self) {
                     nb::dict types;
                     for (const auto& output : self.outputs)
                       types[output.name.c_str()] = output.type ? static_cast<tsm_type>(*output.type) : 0;
                     return types;
                   })
      .def_prop_ro("expressions", [](EpilogueDefinition self) {
        self.name.clear();
        self.inputs.clear();
        return self.line();
      });
}

}  // namespace tilesmith::python
