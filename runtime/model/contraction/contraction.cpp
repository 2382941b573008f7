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
void add_indices(std::map<int, Labelled>& all, const Tensor& tensor, Role role) {
  const char* const name = tensor_names[role];
  for (int at = 0; at < std::ssize(tensor.axes); ++at) {
    const auto [label, extent, stride] = tensor.axes[at];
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

}  // namespace

Contraction::Contraction(const std::array<Tensor, roles>& tensors, bool scales, bool is_c_read)
    : has_product(scales), reads_c(is_c_read) {
  std::map<int, Labelled> all;
  for (const Role role : {of_d, of_c, of_a, of_b}) {
    if (role == of_c && !reads_c) continue;
    const Tensor& tensor = tensors[role];
    tensor.validate(tensor_names[role]);
    if (role >= of_c && !tensor.windows.empty()) refuse_argument("only a and b may have windows");
    add_indices(all, tensor, role);
    origins[role] = tensor.origin();
    types[role] = tensor.type;
  }
  if (tensors[of_d].overlaps_itself()) refuse_argument("the strides of d make its elements overlap");
  if (reads_c && types[of_c] != types[of_d]) refuse_argument("c and d have different types");
  for (const auto& [label, each] : all) {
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
  for (Index& index : indices)
    index = {index.extent, false, {0, 0, index.strides[of_c], index.strides[of_d]}, {}, index.label};
}

void Contraction::add_term(const std::string& name, const Tensor& term, const Tensor& d, bool is_output) {
  term.validate(name);
  if (!term.windows.empty()) refuse_argument("only a and b may have windows");
  const auto require_in_d = [&](int label, i64 extent) {
    const auto of_d = std::ranges::find(d.axes, label, &Tensor::Axis::index);
    const std::string named = "the index " + std::to_string(label);
    if (of_d == d.axes.end()) refuse_argument(named + " is in " + name + ", but not in d");
    if (of_d->extent != extent) {
      refuse_argument(named + " has the extent " + std::to_string(of_d->extent) + " in d, but " +
                      std::to_string(extent) + " in " + name);
    }
  };
  for (const auto& [label, extent, stride] : term.axes) {
    require_in_d(label, extent);
    for (Index& index : indices) index.term_strides[terms.size()] += index.label == label ? stride : 0;
  }
  const auto is_lacking = [&](const Index& index) {
    return !index.is_summed && std::ranges::count(term.axes, index.label, &Tensor::Axis::index) != 1;
  };
  if (is_output && std::ranges::any_of(indices, is_lacking))
    refuse_argument(name + " is an output, so it must have each index of d once");
  if (is_output && term.overlaps_itself())
    refuse_argument("the strides of " + name + " make its elements overlap");
  terms.push_back({term.origin(), term.type, is_output});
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

bool Contraction::is_c_like_d() const {
  return std::ranges::all_of(indices,
                             [](const Index& index) { return index.strides[of_c] == index.strides[of_d]; });
}

}  // namespace tilesmith::contraction
