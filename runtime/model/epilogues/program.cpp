#include "runtime/model/epilogues/program.hpp"

#include <algorithm>

namespace tilesmith {
namespace {

using Node = EpilogueGraph::Node;
using tsm::Step;
using tsm::u8;

bool commutes(tsm::Operation operation) {
  using enum tsm::Operation;
  return operation == add || operation == multiply || operation == equal || operation == not_equal;
}

class Assembler {
 public:
  explicit Assembler(const EpilogueGraph& graph) : graph_(graph), uses_left_(graph.nodes.size()) {
    program_.gating = graph.gating;
    kept_.fill(-1);
    const auto sums = std::ranges::find_if(
        graph.nodes, [](const Node& node) { return node.kind == Node::Kind::sums && node.index == 0; });
    if (sums != graph.nodes.end()) in_x_ = static_cast<int>(sums - graph.nodes.begin());
    for (const Node& node : graph.nodes) {
      for (const int argument : node.arguments) ++uses_left_[argument];
    }
    for (const EpilogueGraph::Write& write : graph.writes) ++uses_left_[write.node];
  }

  tsm::Program finish() && {
    int next = 0;
    for (const auto& [leaf, node] : graph_.writes) {
      for (; next <= node; ++next) {
        if (graph_.nodes[next].kind == Node::Kind::operation) compute(next);
      }
      bring_to_x(node);
      --uses_left_[node];
      if (leaf != 0) append(Step{.action = Step::Action::write, .other = static_cast<u8>(leaf)});
    }
    return program_;
  }

 private:
  void append(const Step& step) { program_.steps[program_.count++] = step; }

  std::optional<u8> place_of(int node) const {
    const auto* const found = std::ranges::find(kept_, node);
    return found != kept_.end() ? std::optional(static_cast<u8>(found - kept_.begin())) : std::nullopt;
  }

  // The step that left x there also keeps it.
  void keep_x() {
    if (place_of(in_x_)) return;
    if (program_.count == 0) append(fetching(in_x_));
    auto* const free =
        std::ranges::find_if(kept_, [&](int node) { return node < 0 || uses_left_[node] == 0; });
    if (free == kept_.end())
      throw BadEpilogue("over " + std::to_string(kept_.size()) + " of its values would be needed at once");
    *free = in_x_;
    program_.steps[program_.count - 1].keeps = true;
    program_.steps[program_.count - 1].place = static_cast<u8>(free - kept_.begin());
  }

  // Before x changes. `last_uses` of it are in the step that changes it.
  void give_up_x(int last_uses = 0) {
    if (in_x_ >= 0 && graph_.nodes[in_x_].kind == Node::Kind::operation && uses_left_[in_x_] > last_uses)
      keep_x();
  }

  Step fetching(int index) {
    const Node& node = graph_.nodes[index];
    const auto from = [](Step::Source source, auto at) {
      return Step{.source = source, .index = static_cast<u8>(at)};
    };
    switch (node.kind) {
      case Node::Kind::sums: return from(Step::Source::sums, node.index);
      case Node::Kind::leaf: return from(Step::Source::leaf, node.index);
      case Node::Kind::operation: return from(Step::Source::kept, place_of(index).value());
      case Node::Kind::constant: break;
    }
    const auto number =
        std::count_if(graph_.nodes.begin(), graph_.nodes.begin() + index,
                      [](const Node& earlier) { return earlier.kind == Node::Kind::constant; });
    program_.constants[number] = node.constant;
    return from(Step::Source::constant, number);
  }

  void bring_to_x(int node) {
    if (in_x_ == node) return;
    give_up_x();
    append(fetching(node));
    in_x_ = node;
  }

  void compute(int index) {
    const Node& node = graph_.nodes[index];
    std::vector<int> arguments = node.arguments;
    if (arguments.size() == 3 && !place_of(arguments[2])) {
      bring_to_x(arguments[2]);
      keep_x();
    }
    const bool is_reversed = arguments.size() == 2 && arguments[1] == in_x_;
    if (is_reversed) std::swap(arguments[0], arguments[1]);
    bring_to_x(arguments[0]);
    give_up_x(1);

    Step step = arguments.size() > 1 ? fetching(arguments[1]) : Step{};
    step.action = is_reversed && !commutes(node.operation) ? Step::Action::reversed : Step::Action::compute;
    step.operation = node.operation;
    if (arguments.size() == 3) step.other = place_of(arguments[2]).value();
    append(step);
    for (const int argument : arguments) --uses_left_[argument];
    in_x_ = index;
  }

  const EpilogueGraph& graph_;
  tsm::Program program_{};
  std::vector<int> uses_left_;                       // of each node
  std::array<int, tsm::Program::most_kept> kept_{};  // the node in each place
  int in_x_ = -1;
};

}  // namespace

tsm::Program program_of(const EpilogueGraph& graph) { return Assembler(graph).finish(); }

}  // namespace tilesmith
