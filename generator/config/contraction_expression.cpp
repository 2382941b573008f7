// The members of ContractionProblem that concern its Epilogue.
#include "generator/config/codecs.hpp"
#include "generator/config/contraction_problem.hpp"

namespace tilesmith {
namespace {

using contraction::of_d;

std::string indices_of_term(const ContractionProblem& problem, const std::string& name,
                            OperandKind declared) {
  if (problem.epilogue_indices.contains(name)) return problem.epilogue_indices.at(name);
  const auto own = declared == OperandKind::per_m ? contraction::Kind::m : contraction::Kind::n;
  std::string indices = problem.indices_of(of_d);
  if (declared != OperandKind::matrix)
    std::erase_if(indices, [&](char index) { return problem.kind_of(index) != own; });
  return indices;
}

}  // namespace

Epilogue ContractionProblem::expression() const {
  if (epilogue.empty()) return {};
  EpilogueDefinition definition = EpilogueDefinition::parse(epilogue);
  const DataType d_type = type_of(of_d);
  for (auto& [name, kind, type] : definition.inputs) {
    if (kind == OperandKind::scalar) continue;
    if (!type) type = kind == OperandKind::matrix ? d_type : auxiliary_types(d_type).front();
    kind = contraction::unrouted_kind(*type, d_type);
  }
  return Epilogue({definition.line(), d_type});
}

std::vector<ContractionTerm> ContractionProblem::terms() const {
  if (epilogue.empty()) return {};
  const Epilogue own = expression();
  const std::vector<EpilogueDefinition::Input> inputs = EpilogueDefinition::parse(epilogue).inputs;
  std::vector<ContractionTerm> all;
  for (const auto& [name, kind, type, is_output, is_half] : std::span(own.graph().operands).subspan(1)) {
    if (kind == OperandKind::scalar) continue;
    const OperandKind declared =
        is_output ? kind : std::ranges::find(inputs, name, &EpilogueDefinition::Input::name)->kind;
    all.push_back({name, indices_of_term(*this, name, declared), type, is_output, is_half});
  }
  return all;
}

std::string ContractionProblem::epilogue_of(const contraction::ProductStep& step) const {
  if (epilogue.empty()) return {};
  EpilogueDefinition definition = EpilogueDefinition::parse(epilogue);
  definition.name.clear();
  const std::vector<ContractionTerm> all = terms();
  for (auto& [name, kind, type] : definition.inputs) {
    const auto term = std::ranges::find(all, name, &ContractionTerm::name);
    if (term != all.end()) std::tie(kind, type) = std::pair(step.terms[term - all.begin()].first, term->type);
  }
  return step.interleaves ? with_halves_interleaved(definition.line()) : definition.line();
}

void ContractionProblem::require_valid_epilogue() const {
  if (reads_c() || activation != tsm::Activation::none)
    throw BadValue("Epilogue takes the place of Beta and ActivationType");
  const std::vector<ContractionTerm> all = terms();
  const std::string& result = indices_of(of_d);
  for (const auto& [name, indices] : epilogue_indices) {
    if (std::ranges::count(all, name, &ContractionTerm::name) == 0)
      throw BadValue(
          fmt::format("EpilogueIndices names {}, which is no tensor of the Epilogue beside D", name));
    for (const char index : indices) {
      if (result.find(index) == std::string::npos)
        throw BadValue(
            fmt::format("EpilogueIndices gives {} the index {}, which the result lacks", name, index));
    }
  }
  if (gating() == Gating::none) return;
  if (result.empty() || extents.at(result.back()) % 2 != 0 ||
      kind_of(result.back()) == contraction::Kind::batch)
    throw BadValue(
        "the Epilogue is gated, so the result's last index must be even, and in only one of A and B");
}

}  // namespace tilesmith
