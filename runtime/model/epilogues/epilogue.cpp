#include "runtime/model/epilogues/epilogue.hpp"

#include <map>
#include <mutex>

#include "runtime/model/epilogues/canonical.hpp"
#include "runtime/model/epilogues/program.hpp"

namespace tilesmith {
namespace {

// A multiprocessor has an eighth as many lanes for exponentials and reciprocals as for sums.
float instructions_of(tsm::Operation operation) {
  using enum tsm::Operation;
  switch (operation) {
    case exp:
    case sqrt:
    case divide: return 10;
    case sigmoid:
    case gelu: return 16;
    case log:
    case tanh:
    case erf:
    case gelu_erf:
    case gelu_slope: return 24;
    case min:
    case max:
    case relu: return 2;
    default: return 1;
  }
}

EpilogueWork work_of(const EpilogueGraph& graph, const tsm::Program& program) {
  const float share = graph.is_gated() ? 0.5F : 1;
  EpilogueWork work{.instructions = graph.source.scales_d ? 5 * share : 0,
                    .steps = share * static_cast<float>(program.count)};
  for (const EpilogueGraph::Node& node : graph.nodes) {
    if (node.kind == EpilogueGraph::Node::Kind::operation)
      work.instructions += share * instructions_of(node.operation);
  }
  for (int leaf = 0; leaf < std::ssize(graph.leaves); ++leaf) {
    const EpilogueGraph::Operand& operand = graph.operand_of(leaf);
    if (!operand.is_output && operand.kind != OperandKind::scalar) work.reads += share;
    if (graph.is_matrix(leaf))
      (operand.is_output ? work.written_bytes : work.read_bytes) +=
          share * static_cast<float>(bytes_of(operand.type));
  }
  return work;
}

}  // namespace

Epilogue::Epilogue(const EpilogueSource& source) {
  constexpr std::size_t most_remembered = 1024;
  // Never destroyed: handlers at exit may still multiply.
  static auto& recent = *new std::map<EpilogueSource, std::shared_ptr<const Lowered>>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (const auto found = recent.find(source); found != recent.end()) {
    lowered_ = found->second;
    return;
  }
  EpilogueGraph lowered = lower(source);
  const tsm::Program steps = program_of(lowered);
  const EpilogueWork cost = work_of(lowered, steps);
  const u64 digest = signature_of(lowered);
  if (recent.size() == most_remembered) recent.clear();
  lowered_ = recent[source] =
      std::make_shared<const Lowered>(Lowered{std::move(lowered), steps, cost, digest});
}

std::string Epilogue::tag() const {
  std::string digits;
  for (int shift = 60; shift >= 24; shift -= 4) digits += "0123456789abcdef"[signature() >> shift & 15];
  return digits;
}

}  // namespace tilesmith
