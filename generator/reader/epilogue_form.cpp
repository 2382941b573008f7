#include "generator/reader/epilogue_form.hpp"

#include "generator/config/contraction_keys.hpp"

namespace tilesmith {
namespace {

template <class Action>
void blaming(const Node& node, const Action& action) {
  try {
    action();
  } catch (const BadEpilogue& error) {
    node.fail(error.what());
  }
}

// What is wrong with an expression is told at its own line, as far as that is known without the problem's
// types.
void check_expressions(const EpilogueDefinition& definition, const Node& outputs) {
  EpilogueDefinition untyped = definition;
  for (auto& input : untyped.inputs) input.type.reset();
  for (auto& output : untyped.outputs) output.type.reset();
  try {
    Epilogue({untyped.line(), DataType::f64});
  } catch (const BadEpilogue& error) {
    const std::string cause = error.what();
    for (const Node& output : outputs.entries()) {
      const std::string start = trimmed(output.key().substr(0, output.key().find(':'))) + ", ";
      if (cause.starts_with(start)) output.fail(cause.substr(start.size()));
    }
    outputs.fail(cause);
  }
}

EpilogueDefinition read_definition(const Node& mapping) {
  EpilogueDefinition definition;
  for (const Node& entry : mapping.entries()) {
    if (entry.key_is("Name")) {
      blaming(entry, [&] { definition.set_name(entry.text()); });
    } else if (entry.key_is("Inputs")) {
      for (const Node& input : entry.entries())
        blaming(input, [&] { definition.add_input(input.key(), input.text()); });
    } else if (entry.key_is("Outputs")) {
      for (const Node& output : entry.entries())
        blaming(output, [&] { definition.add_output(output.key(), output.text()); });
    } else {
      entry.fail_unknown_key({"Name", "Inputs", "Outputs"});
    }
  }
  const std::optional<Node> outputs = mapping.find("Outputs");
  if (!outputs) mapping.fail("Outputs is missing");
  check_expressions(definition, *outputs);
  return definition;
}

}  // namespace

template <class Value>
typename Grid<Value>::Axis epilogue_axis(const Node& entry) {
  const Field<Value>& field = find_key<Value>("Epilogue")->field;
  typename Grid<Value>::Axis axis;
  for (const Node& choice : entry.choices()) {
    const std::string line = choice.is_map() ? read_definition(choice).line() : choice.text();
    axis.push_back(choice.blame([&] { return field.parse(line); }));
  }
  return axis;
}

template Grid<Problem>::Axis epilogue_axis<Problem>(const Node& entry);
template Grid<ContractionProblem>::Axis epilogue_axis<ContractionProblem>(const Node& entry);

}  // namespace tilesmith
