#include "runtime/model/epilogues/canonical.hpp"

#include <bit>
#include <map>

namespace tilesmith {
namespace {

using Node = EpilogueGraph::Node;

// Kernels' names hold these digests, so the function never changes.
u64 mixed(u64 digest, u64 part) {
  digest = (std::rotl(digest, 27) ^ part) * 0x9E3779B97F4A7C15;
  return digest ^ digest >> 32;
}

// Kernels read the type of a scalar or a vector at run time.
u64 form_of(const EpilogueGraph& graph, int leaf) {
  const EpilogueGraph::Operand& operand = graph.operand_of(leaf);
  const u64 type = graph.is_matrix(leaf) ? static_cast<u64>(operand.type) : 0;
  return mixed(mixed(1 + static_cast<u64>(operand.kind), type), graph.leaves[leaf].side.value_or(2));
}

u64 form_of(const EpilogueGraph& graph, const Node& node) {
  const u64 own = node.kind == Node::Kind::leaf        ? form_of(graph, node.index)
                  : node.kind == Node::Kind::constant  ? std::bit_cast<u64>(node.constant)
                  : node.kind == Node::Kind::operation ? static_cast<u64>(node.operation)
                                                       : node.index;
  return mixed(1 + static_cast<u64>(node.kind), own);
}

bool commutes(tsm::Operation operation) {
  using enum tsm::Operation;
  return operation == add || operation == multiply || operation == equal || operation == not_equal;
}

class Ordering {
 public:
  explicit Ordering(EpilogueGraph graph)
      : old_(graph), graph_(std::move(graph)), new_nodes_(old_.nodes.size(), -1) {
    for (const Node& node : old_.nodes) {
      Rank rank{node.kind == Node::Kind::sums ? 1 : 0, form_of(old_, node)};
      for (const int argument : ordered_arguments(node))
        rank = {std::max(rank.first, ranks_[argument].first + 2),
                mixed(rank.second, ranks_[argument].second)};
      ranks_.push_back(rank);
    }
    graph_.nodes.clear();
    graph_.leaves.clear();
  }

  EpilogueGraph finish() && {
    for (EpilogueGraph::Write& write : graph_.writes) write.leaf = leaf(write.leaf);
    std::ranges::rotate(graph_.writes, graph_.writes.begin() + 1);
    for (EpilogueGraph::Write& write : graph_.writes) write.node = node(write.node);
    return std::move(graph_);
  }

 private:
  using Rank = std::pair<int, u64>;  // the depth, and a digest

  std::vector<int> ordered_arguments(const Node& node) const {
    std::vector<int> arguments = node.arguments;
    if (arguments.size() == 2 && commutes(node.operation) && ranks_[arguments[0]] < ranks_[arguments[1]])
      std::swap(arguments[0], arguments[1]);
    return arguments;
  }

  int leaf(int old) {
    const auto index = std::ranges::find(graph_.leaves, old_.leaves[old]) - graph_.leaves.begin();
    if (index == std::ssize(graph_.leaves)) graph_.leaves.push_back(old_.leaves[old]);
    return static_cast<int>(index);
  }

  int node(int old) {
    if (new_nodes_[old] >= 0) return new_nodes_[old];
    Node made = old_.nodes[old];
    made.arguments = ordered_arguments(made);
    // The deepest goes first, so that the fewest values wait.
    std::vector<int> by_depth = made.arguments;
    std::ranges::stable_sort(by_depth, std::greater(), [&](int argument) { return ranks_[argument].first; });
    for (const int argument : by_depth) node(argument);
    for (int& argument : made.arguments) argument = new_nodes_[argument];
    if (made.kind == Node::Kind::leaf) made.index = leaf(made.index);

    const auto [entry, is_new] = known_.try_emplace(
        {made.kind, made.index, std::bit_cast<u64>(made.constant), made.operation, made.arguments},
        static_cast<int>(graph_.nodes.size()));
    if (is_new) graph_.nodes.push_back(std::move(made));
    return new_nodes_[old] = entry->second;
  }

  const EpilogueGraph old_;
  EpilogueGraph graph_;
  std::vector<Rank> ranks_;
  std::vector<int> new_nodes_;
  std::map<std::tuple<Node::Kind, int, u64, tsm::Operation, std::vector<int>>, int> known_;
};

void require_at_most(std::ptrdiff_t count, int most, const char* what) {
  if (count > most)
    throw BadEpilogue("it has " + std::to_string(count) + " " + what + ", over the limit of " +
                      std::to_string(most));
}

}  // namespace

EpilogueGraph canonical(EpilogueGraph graph) {
  graph = Ordering(std::move(graph)).finish();
  const auto count = [&](Node::Kind kind) { return std::ranges::count(graph.nodes, kind, &Node::kind); };
  require_at_most(count(Node::Kind::operation), tsm::Program::most_operations, "operations");
  require_at_most(count(Node::Kind::constant), tsm::Program::most_constants, "different numbers");
  require_at_most(std::ssize(graph.leaves), tsm::most_leaves,
                  "inputs and outputs, if each side of a gate counts as one");
  return graph;
}

u64 signature_of(const EpilogueGraph& graph) {
  u64 digest = mixed(1 + static_cast<u64>(graph.gating), graph.source.scales_d ? 1 : 0);
  for (const Node& node : graph.nodes) {
    digest = mixed(mixed(digest, form_of(graph, node)), node.index);
    for (const int argument : node.arguments) digest = mixed(digest, argument);
  }
  for (const auto& [leaf, node] : graph.writes) digest = mixed(mixed(digest, form_of(graph, leaf)), node);
  return digest | 1;
}

}  // namespace tilesmith
