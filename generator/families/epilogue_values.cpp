#include "generator/families/epilogue_values.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace tilesmith {
namespace {

std::vector<std::string> leaf_types(const EpilogueGraph& graph) {
  std::vector<std::string> types{fmt::format("LeafD<{}>", name_of(graph.source.output))};
  int maps = 0;
  for (int leaf = 1; leaf < std::ssize(graph.leaves); ++leaf) {
    const EpilogueGraph::Operand& operand = graph.operand_of(leaf);
    types.push_back(graph.is_matrix(leaf)
                        ? fmt::format("MatrixLeaf<{}, {}, {}>", leaf, name_of(operand.type), maps++)
                        : fmt::format("VectorLeaf<{}, {}, {}>", leaf, operand.kind == OperandKind::per_m,
                                      operand.kind == OperandKind::per_n));
  }
  return types;
}

std::string code_of(const EpilogueGraph::Node& node) {
  using enum EpilogueGraph::Node::Kind;
  if (node.kind == sums) return fmt::format("io.sums({})", node.index);
  if (node.kind == leaf) return fmt::format("io.read(Leaf{}{{}})", node.index);
  if (node.kind == constant) return fmt::format("filled_with<Values>({:#.17g})", node.constant);
  return fmt::format("each<Operation::{}>(v{})", row_of(node.operation).name,
                     fmt::join(node.arguments, ", v"));
}

nlohmann::json graph_values(const EpilogueGraph& graph) {
  nlohmann::json values{{"is_gated", graph.is_gated()},
                        {"scales_d", graph.source.scales_d},
                        {"leaves", leaf_types(graph)},
                        {"lists",
                         {{"Outputs", graph.leaves_that(true, true)},
                          {"Matrices", graph.leaves_that(true, false)},
                          {"Vectors", graph.leaves_that(false, false)}}}};
  for (const EpilogueGraph::Node& node : graph.nodes) values["nodes"].push_back(code_of(node));
  for (const auto& [leaf, node] : graph.writes) values["writes"].push_back({leaf, node});
  return values;
}

}  // namespace

void add_epilogue_values(std::string& values, EpilogueKernel kernel, const Epilogue& compiled) {
  nlohmann::json epilogue = compiled ? graph_values(compiled.graph()) : nlohmann::json::object();
  epilogue["template"] = "epilogues/" + name_of(kernel) + ".j2";
  if (kernel == EpilogueKernel::interpreted) epilogue["headers"].push_back("tsm/expressions/interpreter.h");
  epilogue["headers"].push_back(kernel == EpilogueKernel::general ? "tsm/epilogue/general.h"
                                                                  : "tsm/expressions/run_epilogue.h");
  nlohmann::json all = nlohmann::json::parse(values);
  all["epilogue"] = epilogue;
  values = all.dump();
}

void add_indexed_epilogue(std::string& values) {
  nlohmann::json all = nlohmann::json::parse(values);
  all["epilogue"] = {{"template", "epilogues/indexed.j2"}, {"headers", {"tsm/epilogue/indexed.h"}}};
  values = all.dump();
}

}  // namespace tilesmith
