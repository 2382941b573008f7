#include "runtime/model/contraction/contraction.hpp"

#include <map>

namespace tilesmith::contraction {
namespace {

constexpr std::array<const char*, roles> tensor_names{"a", "b", "c", "d"};

struct Labelled {
  Index index;
  const char* first_in;
};

// D comes first, so what is new after it is summed.
void add_indices(std::map<int, Labelled>& all, const Tensor& tensor, Role role, const Gate& gate) {
  const char* const name = tensor_names[role];
  for (int at = 0; at < std::ssize(tensor.axes); ++at) {
    auto [label, extent, stride] = tensor.axes[at];
    if (role == of_d && gate.halves(label)) extent *= 2;
    const auto [entry, is_new] =
        all.try_emplace(label, Labelled{{.extent = extent, .is_summed = role != of_d, .label = label}, name});
    const auto refuse = [number = label](const std::string& cause) {
      refuse_argument("the index " + std::to_string(number) + cause);
    };
    Index& index = entry->second.index;
    if (role == of_d && !is_new) refuse(" stands twice in d");
    if (role == of_c && index.is_summed) refuse(" is in c, but not in d");
    if (index.extent != extent) {
      refuse(" has the extent " + std::to_string(index.extent) + " in " + entry->second.first_in + ", but " +
             std::to_string(extent) + " in " + name);
    }
    index.strides[role] += stride;
    for (int window = 0; window < std::ssize(tensor.windows); ++window) {
      if (std::ranges::count(tensor.windows[window].axes, at) != 0)
        index.window_steps[role][window] += stride;
    }
  }
}

Windows windows_of(const Tensor& tensor) {
  Windows windows;
  for (const Tensor::Window& window : tensor.windows) {
    windows.origin[windows.count] = -window.begin;
    windows.lengths[windows.count++] = window.end - window.begin;
  }
  return windows;
}

Gate gate_in(const std::array<Tensor, roles>& tensors, tsm::Gating gating) {
  if (gating == tsm::Gating::none) return {};
  const std::vector<Tensor::Axis>& own = tensors[of_d].axes;
  for (const Role role : {of_a, of_b}) {
    for (const Tensor::Axis& whole : tensors[role].axes) {
      const auto half = std::ranges::find(own, whole.index, &Tensor::Axis::index);
      if (half != own.end() && whole.extent > 0 && whole.extent % 2 == 0 && whole.extent / 2 == half->extent)
        return {gating, whole.index, half->extent};
    }
  }
  if (std::ranges::count(own, 0, &Tensor::Axis::extent) != 0) return {};
  refuse_argument("the epilogue is gated, so an index of d must have half the extent that it has in a or b");
}

// Leaves `whole` with what D has of it, and returns the side.
Index split(Index& whole, const Gate& gate) {
  if (whole.kind() == Kind::batch)
    refuse_argument("a gate must run along an index that only one of a and b has");
  Index side = whole;
  std::tie(side.extent, side.strides[of_d], side.is_side) = std::tuple(2, 0, true);
  whole.extent = gate.half;
  for (Index* part : {&side, &whole}) {
    for (const Role role : {of_a, of_b}) {
      part->strides[role] = gate.stride_along(*part, part->strides[role]);
      for (i64& step : part->window_steps[role]) step = gate.stride_along(*part, step);
    }
  }
  return side;
}

}  // namespace

Contraction::Contraction(const std::array<Tensor, roles>& tensors, bool scales, bool is_c_read,
                         tsm::Gating gating)
    : gate(gate_in(tensors, gating)), has_product(scales), reads_c(is_c_read) {
  std::map<int, Labelled> all;
  for (const Role role : {of_d, of_c, of_a, of_b}) {
    if (role == of_c && !reads_c) continue;
    const Tensor& tensor = tensors[role];
    tensor.validate(tensor_names[role]);
    if (role >= of_c && !tensor.windows.empty()) refuse_argument("only a and b may have windows");
    add_indices(all, tensor, role, gate);
    origins[role] = tensor.origin();
    types[role] = tensor.type;
  }
  if (tensors[of_d].overlaps_itself()) refuse_argument("the strides of d make its elements overlap");
  if (reads_c && types[of_c] != types[of_d]) refuse_argument("c and d have different types");
  for (auto& [label, each] : all) {
    if (gate.halves(label)) indices.push_back(split(each.index, gate));
    if (each.index.extent == 0 && each.index.is_summed) has_product = false;
    if (each.index.extent == 0 && !each.index.is_summed) is_empty = true;
    if (each.index.extent > 1) indices.push_back(each.index);
  }
  if (has_product) {
    windows = {windows_of(tensors[of_a]), windows_of(tensors[of_b])};
    if (extent(Kind::k) > static_cast<double>(largest_size)) refuse_argument("a sum has over 2^46 terms");
    return;
  }
  std::erase_if(indices, [](const Index& index) { return index.is_summed; });
  for (Index& index : indices) {
    if (gating != tsm::Gating::none) index.kept_kind = index.kind();
    index.strides[of_a] = index.strides[of_b] = 0;
    index.window_steps = {};
  }
}

void Contraction::add_term(const std::string& name, const Tensor& term, const Tensor& d, bool is_output,
                           bool is_half) {
  term.validate(name);
  if (!term.windows.empty()) refuse_argument("only a and b may have windows");
  const auto is_doubled = [&](int label) { return gate.halves(label) && !is_half; };
  const auto require_in_d = [&](int label, i64 extent) {
    const auto of_d = std::ranges::find(d.axes, label, &Tensor::Axis::index);
    const std::string named = "the index " + std::to_string(label);
    if (of_d == d.axes.end()) refuse_argument(named + " is in " + name + ", but not in d");
    if (is_doubled(label) && extent != 2 * gate.half) {
      refuse_argument(name + " has both sides of the gate, so " + named + " must have the extent " +
                      std::to_string(2 * gate.half) + " there, and not " + std::to_string(extent));
    }
    if (!is_doubled(label) && of_d->extent != extent) {
      refuse_argument(named + " has the extent " + std::to_string(of_d->extent) + " in d, but " +
                      std::to_string(extent) + " in " + name);
    }
  };
  for (const auto& [label, extent, stride] : term.axes) {
    require_in_d(label, extent);
    for (Index& index : indices) {
      if (index.label != label || (index.is_side && is_half)) continue;
      index.term_strides[terms.size()] += is_doubled(label) ? gate.stride_along(index, stride) : stride;
    }
  }
  const auto is_lacking = [&](const Index& index) {
    return (is_half ? index.is_in_d() : !index.is_summed) &&
           std::ranges::count(term.axes, index.label, &Tensor::Axis::index) != 1;
  };
  if (is_output && std::ranges::any_of(indices, is_lacking))
    refuse_argument(name + " is an output, so it must have each index of d once");
  if (is_output && term.overlaps_itself())
    refuse_argument("the strides of " + name + " make its elements overlap");
  terms.push_back({term.origin(), term.type, is_output, is_half});
}

Contraction Contraction::slice(int index, Range range) const {
  Contraction part = *this;
  const Index& cut = indices[index];
  for (const Role role : {of_a, of_b, of_c, of_d}) {
    if (cut.strides[role] != 0) part.origins[role] += range.first * cut.strides[role] * bytes_of(types[role]);
  }
  for (const Role role : {of_a, of_b}) {
    for (int window = 0; window < windows[role].count; ++window)
      part.windows[role].origin[window] += range.first * cut.window_steps[role][window];
  }
  for (std::size_t i = 0; i < terms.size(); ++i)
    part.terms[i].origin += range.first * cut.term_strides[i] * bytes_of(terms[i].type);
  part.indices[index].extent = range.count;
  if (range.count == 1) part.indices.erase(part.indices.begin() + index);
  if (!cut.is_summed || range.first == 0) return part;
  part.reads_c = part.accumulates = true;
  part.origins[of_c] = origins[of_d];
  part.types[of_c] = types[of_d];
  for (Index& each : part.indices) each.strides[of_c] = each.strides[of_d];
  return part;
}

double Contraction::extent(Kind kind) const {
  double product = kind == Kind::k && !has_product ? 0 : 1;
  for (const Index& index : indices) product *= index.kind() == kind ? static_cast<double>(index.extent) : 1;
  return product;
}

std::optional<int> Contraction::side() const {
  const auto found = std::ranges::find_if(indices, &Index::is_side);
  return found != indices.end() ? std::optional(static_cast<int>(found - indices.begin())) : std::nullopt;
}

bool Contraction::is_c_like_d() const {
  return std::ranges::all_of(indices,
                             [](const Index& index) { return index.strides[of_c] == index.strides[of_d]; });
}

}  // namespace tilesmith::contraction
