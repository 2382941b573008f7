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

// Of D, that a thread of an indexed kernel has registers for. The interpreter holds each three times.
int elements_at_once(const Tiling& tiling) {
  const bool is_roomy = tiling.tile.area() <= 256 * 64;
  if (tiling.epilogue_kernel != EpilogueKernel::compiled) return is_roomy ? 16 : 8;
  const EpilogueWork work = tiling.type.epilogue.work();
  const float further_bytes =
      work.read_bytes + work.written_bytes - static_cast<float>(bytes_of(tiling.type.output));
  return is_roomy || further_bytes <= 0 ? 32 : further_bytes <= 4 ? 16 : 8;
}

nlohmann::json finish_values(const Tiling& tiling) {
  const EpilogueKernel kernel = tiling.epilogue_kernel;
  const ProblemType& type = tiling.type;
  const auto finish = [](const char* kind, const char* header, const char* item = "",
                         const std::string& further = "") {
    return nlohmann::json{{"kind", kind}, {"headers", {header}}, {"item", item}, {"further", further}};
  };
  const bool is_compiled = kernel == EpilogueKernel::compiled;
  if (kernel == EpilogueKernel::general) {
    return type.indexed ? finish("IndexedEpilogue", "tsm/epilogue/indexed.h")
                        : finish("GeneralEpilogue", "tsm/epilogue/general.h");
  }
  if (!type.indexed) {
    return finish("ExpressionEpilogue", "tsm/expressions/run_epilogue.h",
                  is_compiled ? "FusedProduct" : "InterpretedProduct");
  }
  const int sides = is_compiled && type.epilogue.gating() != Gating::none ? 2 : 1;
  return finish("TensorEpilogue", "tsm/expressions/tensor_epilogue.h", "TensorProduct",
                fmt::format(", {}, {}", sides, elements_at_once(tiling)));
}

}  // namespace

void add_epilogue_values(std::string& values, const Tiling& tiling) {
  const EpilogueKernel kernel = tiling.epilogue_kernel;
  nlohmann::json epilogue = finish_values(tiling);
  if (kernel == EpilogueKernel::compiled) epilogue.update(graph_values(tiling.type.epilogue.graph()));
  epilogue["template"] = "epilogues/" + name_of(kernel) + ".j2";
  nlohmann::json& headers = epilogue["headers"];
  if (kernel == EpilogueKernel::interpreted) headers.insert(headers.begin(), "tsm/expressions/interpreter.h");
  nlohmann::json all = nlohmann::json::parse(values);
  all["epilogue"] = epilogue;
  values = all.dump();
}

}  // namespace tilesmith
