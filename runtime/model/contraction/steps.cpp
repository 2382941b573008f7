#include "runtime/model/contraction/steps.hpp"

#include <cmath>

#include "runtime/model/contraction/padding.hpp"
#include "runtime/model/contraction/route_cost.hpp"
#include "runtime/model/work_plan.hpp"

namespace tilesmith::contraction {
namespace {

constexpr std::size_t most_steps = 1 << 20;

// One part's launches.
class RouteSteps {
 public:
  RouteSteps(const Contraction& part, const Route& route, u64 workspace, u64 held = 0)
      : part_(part), route_(route), held_(held) {
    for (const Role role : {of_a, of_b, of_d}) {
      origins_[role] = route.is_copied(role) ? workspace + held_ : part.origins[role];
      held_ += static_cast<u64>(route.copy_bytes(part, role));
      strides_[role] = route.strides_in(part, role);
    }
    for (int i = 0; i < std::ssize(part.terms); ++i) {
      const PlacedTerm& term = terms_.emplace_back(part, route, i);
      term_origins_.push_back(term.copy_bytes != 0 ? workspace + held_ : part.terms[i].origin);
      held_ += static_cast<u64>(term.copy_bytes);
    }
  }

  void add_to(std::vector<Step>& steps) const {
    if (steps.size() + route_.looped.extent() > most_steps)
      refuse_argument("the call would take over 2^20 launches; give it more workspace");
    for (const Role role : {of_a, of_b}) {
      if (route_.is_copied(role)) steps.emplace_back(CopyStep{copy_in(role, role), role});
    }
    const bool moves_c = part_.reads_c && (route_.is_copied(of_d) || !part_.is_c_like_d());
    if (moves_c) steps.emplace_back(CopyStep{copy_in(of_c, of_d), of_c});
    copy_terms(false, steps);
    for (i64 turn = 0; turn < route_.looped.extent(); ++turn) {
      ProductStep step{route_.left, route_.right, route_.d, 0, route_.is_swapped, part_.accumulates, held_};
      step.interleaves = route_.interleaves;
      step.left.matrix.address = address_in(route_.left_role(), turn);
      step.right.matrix.address = address_in(route_.right_role(), turn);
      step.d.address = address_in(of_d, turn);
      if (part_.reads_c) step.c = step.d.address + (moves_c ? 0 : part_.origins[of_c] - part_.origins[of_d]);
      if (route_.indexing) {
        Indexing placed = *route_.indexing;
        std::tie(placed.a.origin, placed.b.origin, placed.d.origin) =
            std::tie(step.left.matrix.address, step.right.matrix.address, step.d.address);
        for (std::size_t i = 0; i < terms_.size(); ++i) placed.terms[i].origin = term_origins_[i];
        step.indexing = std::make_shared<const Indexing>(placed);
      }
      for (std::size_t i = 0; i < terms_.size(); ++i) {
        const DataType type = part_.terms[i].type;
        step.terms.emplace_back(
            terms_[i].kind,
            Matrix{.address = term_origins_[i] + offset_of(turn, terms_[i].strides) * bytes_of(type),
                   .type = type,
                   .ld = terms_[i].ld,
                   .stride = terms_[i].batch_stride});
      }
      steps.emplace_back(std::move(step));
    }
    if (route_.is_copied(of_d)) steps.emplace_back(CopyStep{reversed(copy_in(of_d, of_d)), of_d});
    copy_terms(true, steps);
  }

 private:
  static Copy reversed(Copy copy) {
    std::swap(copy.from, copy.to);
    for (Copy::Axis& axis : copy.axes) std::swap(axis.from, axis.to);
    return copy;
  }

  void copy_terms(bool outputs, std::vector<Step>& steps) const {
    for (std::size_t term = 0; term < terms_.size(); ++term) {
      if (terms_[term].copy_bytes == 0 || part_.terms[term].is_output != outputs) continue;
      Copy copy{part_.terms[term].origin, term_origins_[term], bytes_of(part_.terms[term].type)};
      for (std::size_t i = 0; i < part_.indices.size(); ++i) {
        const Index& index = part_.indices[i];
        if (const i64 stride = terms_[term].strides[i]; stride != 0)
          copy.axes.push_back({index.extent, index.term_strides[term], stride});
      }
      steps.emplace_back(outputs ? CopyStep{reversed(copy), of_d} : CopyStep{copy, of_c});
    }
  }

  // From the caller's tensor to where the products have `target`.
  Copy copy_in(Role source, Role target) const {
    Copy copy{part_.origins[source], origins_[target], bytes_of(part_.types[source])};
    if (source <= of_b) copy.windows = part_.windows[source];
    for (std::size_t i = 0; i < part_.indices.size(); ++i) {
      const Index& index = part_.indices[i];
      if (strides_[target][i] == 0) continue;
      copy.axes.push_back({index.extent, index.strides[source], strides_[target][i]});
      if (source <= of_b) copy.axes.back().window_steps = index.window_steps[source];
    }
    return copy;
  }

  i64 offset_of(i64 turn, const std::vector<i64>& strides) const {
    i64 offset = 0;
    for (const int i : route_.looped) {
      offset += turn % part_.indices[i].extent * strides[i];
      turn /= part_.indices[i].extent;
    }
    return offset;
  }
  u64 address_in(Role role, i64 turn) const {
    return origins_[role] + offset_of(turn, strides_[role]) * bytes_of(part_.types[role]);
  }

  const Contraction& part_;
  const Route& route_;
  u64 held_;
  std::array<u64, roles> origins_{};
  std::array<std::vector<i64>, roles> strides_;
  std::vector<PlacedTerm> terms_;
  std::vector<u64> term_origins_;
};

// The index that is in most of the copies' bytes, and the slowest of those. D takes the sums so far, so a sum
// is cut only if that rounds no more than adding does.
std::optional<int> index_to_halve(const Contraction& part, const Route& route) {
  const DataType output = part.types[of_d];
  const bool cuts_sums = part.is_linear() && !is_integer(output) && bytes_of(real_type(output)) >= 4;
  std::optional<int> best;
  std::pair<double, i64> best_gain{0, 0};
  for (int i = 0; i < std::ssize(part.indices); ++i) {
    const Index& index = part.indices[i];
    if ((index.is_summed && !cuts_sums) || index.is_side) continue;
    std::pair<double, i64> gain{0, 0};
    for (const Role role : {of_a, of_b, of_d}) {
      const bool is_in_copy =
          index.moves(role) ||
          (role != of_d &&
           std::ranges::count(role == route.left_role() ? route.m : route.n, i) + index.is_summed != 0);
      if (!route.is_copied(role) || !is_in_copy) continue;
      gain = {gain.first + route.copy_bytes(part, role),
              std::max(gain.second, std::abs(index.strides[role]))};
    }
    for (int term = 0; term < std::ssize(part.terms); ++term) {
      const PlacedTerm placed(part, route, term);
      if (placed.strides[i] != 0) gain.first += placed.copy_bytes;
    }
    if (gain > best_gain) std::tie(best, best_gain) = std::pair(i, gain);
  }
  return best;
}

struct Room {
  u64 workspace;
  u64 bytes;
  bool may_grow;
};

// Where a route from an operand's padded copy takes less than `to_beat`.
bool add_padded_steps(const Contraction& part, const Room& room, double to_beat, std::vector<Step>& steps) {
  for (const Role role : {of_a, of_b}) {
    const std::optional<PaddedCopy> padded = padded_copy(part, role, room.workspace, room.bytes);
    if (!padded || (part.wanted_copies.value_or(0) & copy_of(role)) != 0) continue;
    const std::optional<Route> route =
        best_route(padded->rest, static_cast<double>(room.bytes - padded->bytes));
    if (!route) continue;
    const auto bytes = static_cast<double>(padded->bytes);
    const double microseconds =
        route->microseconds + microseconds_of_copy(bytes) + microseconds_of_windows(part, role, bytes);
    if (microseconds >= to_beat && !part.wanted_copies) continue;
    steps.emplace_back(CopyStep{padded->copy, role});
    RouteSteps(padded->rest, *route, room.workspace, padded->bytes).add_to(steps);
    return true;
  }
  return false;
}

void add_steps(const Contraction& part, const Room& room,
               std::vector<Step>& steps) {  // NOLINT(misc-no-recursion): each level halves an extent
  const auto bytes = static_cast<double>(room.bytes);
  // Copying all three always works.
  std::optional<Route> route = best_route(part, room.bytes < least_workspace ? bytes : HUGE_VAL);
  if (add_padded_steps(part, room, route ? route->microseconds : HUGE_VAL, steps)) return;
  if (route && route->copy_bytes(part) > bytes) {
    if (const std::optional<int> index = index_to_halve(part, *route)) {
      const i64 extent = part.indices[*index].extent;
      const i64 first = round_up<i64>(ceil_div<i64>(extent, 2), extent > 64 ? 16 : 1);
      add_steps(part.slice(*index, {0, first}), room, steps);
      return add_steps(part.slice(*index, {first, extent - first}), room, steps);
    }
    if (!room.may_grow) route = best_route(part, bytes);
  }
  if (!route) {
    refuse_argument("the workspace has " + std::to_string(room.bytes) +
                    " bytes, which is too little for the copies of this contraction");
  }
  RouteSteps(part, *route, room.workspace).add_to(steps);
}

std::vector<Step> steps_in(const Contraction& whole, const Room& room) {
  std::vector<Step> steps;
  if (!whole.is_empty) add_steps(whole, room, steps);
  return steps;
}

}  // namespace

std::vector<Step> steps_for(const Contraction& whole, u64 workspace, u64 workspace_bytes) {
  return steps_in(whole, {workspace, workspace_bytes, false});
}

std::vector<Step> usual_steps_for(const Contraction& whole) {
  return steps_in(whole, {workspace_alignment, usual_copy_bytes, true});
}

bool suit_mma(const std::vector<Step>& steps) {
  return std::ranges::all_of(steps, [](const Step& step) {
    const auto* const product = std::get_if<ProductStep>(&step);
    if (product == nullptr || !product->indexing) return true;
    const Indexing& own = *product->indexing;
    return own.a.widest_gathered(product->left.is_k_major) == 16 &&
           own.b.widest_gathered(product->right.is_k_major) == 16 && own.d.piece_bytes == 16;
  });
}

bool has_indexed_product(const std::vector<Step>& steps) {
  return std::ranges::any_of(steps, [](const Step& step) {
    const auto* const product = std::get_if<ProductStep>(&step);
    return product != nullptr && product->indexing;
  });
}

}  // namespace tilesmith::contraction
