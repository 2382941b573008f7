#include "generator/config/contraction_problem.hpp"

#include "generator/config/codecs.hpp"

namespace tilesmith {
namespace {

using contraction::of_a;
using contraction::of_b;
using contraction::of_c;
using contraction::of_d;

bool has_index(const std::string& indices, char index) { return indices.find(index) != std::string::npos; }

Problem problem_of(const contraction::ProductStep& step, const ContractionProblem& whole) {
  Problem product{.input = whole.input,
                  .output = whole.output,
                  .trans_a = step.left.is_k_major,
                  .trans_b = !step.right.is_k_major,
                  .shape = step.shape(),
                  .conjugate_a = whole.conjugated[step.is_swapped ? of_b : of_a],
                  .conjugate_b = whole.conjugated[step.is_swapped ? of_a : of_b],
                  .a = storage_of(step.left.matrix),
                  .b = storage_of(step.right.matrix),
                  .d = storage_of(step.d),
                  .beta = step.c != 0 ? 1.0 : 0.0,
                  .c_equals_d = step.c != 0,
                  .activation = whole.activation,
                  .max_multiprocessors = whole.max_multiprocessors,
                  .indexed = step.indexing != nullptr};
  product.epilogue = whole.epilogue_of(step);
  return product;
}

std::string indices_in(const ContractionProblem& problem) {
  return fmt::to_string(fmt::join(problem.einsum, ""));
}

void require_indices(const ContractionProblem& problem) {
  for (const char index : indices_in(problem)) {
    if (!problem.extents.contains(index)) throw BadValue(fmt::format("the extent of {} is missing", index));
  }
  for (const auto role : {of_a, of_b, of_c, of_d}) {
    const std::string& own = problem.indices_of(role);
    const char name = "ABCD"[role];
    if (!problem.strides[role].empty() && problem.strides[role].size() != own.size())
      throw BadValue(fmt::format("Strides{} has {}, but {} has {} indices", name,
                                 counted(problem.strides[role].size(), "number"), name, own.size()));
    if (role > of_b) continue;
    std::string named = problem.mirrored[role];
    for (const ZeroPad& pad : problem.pads[role]) named += {pad.free, pad.summed};
    for (const char index : named) {
      if (std::ranges::count(own, index) != 1)
        throw BadValue(
            fmt::format("{} is mirrored or padded in {}, so it must stand there once", index, name));
    }
  }
}

}  // namespace

std::vector<i64> ContractionProblem::strides_of(Role role) const {
  if (role == of_c && c_equals_d) role = of_d;
  return !strides[role].empty() ? strides[role] : packed_strides(indices_of(role), role == of_d);
}

std::vector<i64> ContractionProblem::packed_strides(const std::string& indices, bool is_half) const {
  std::vector<i64> packed(indices.size());
  double stride = 1;
  for (std::size_t axis = indices.size(); axis-- > 0;) {
    packed[axis] = static_cast<i64>(std::min(stride, static_cast<double>(largest_size)));
    stride *= static_cast<double>(std::max<i64>(extent_of(indices[axis], is_half), 1));
  }
  return packed;
}

contraction::Kind ContractionProblem::kind_of(char index) const {
  using enum contraction::Kind;
  const auto& [a, b, d] = einsum;
  return !has_index(d, index) ? k : !has_index(b, index) ? m : has_index(a, index) ? batch : n;
}

Shape ContractionProblem::shape() const {
  std::array<double, 4> sizes{1, 1, 1, 1};
  for (const auto& [index, extent] : extents)
    sizes[static_cast<int>(kind_of(index))] *= static_cast<double>(extent);
  const auto size = [&](int kind) {
    return static_cast<i64>(std::min(sizes[kind], static_cast<double>(largest_size)));
  };
  return {size(0), size(1), size(2), size(3)};
}

contraction::Tensor ContractionProblem::tensor(Role role) const {
  contraction::Tensor tensor{static_cast<u64>(offset * bytes_of(type_of(role))), type_of(role)};
  const std::string& own = indices_of(role);
  const std::vector<i64> steps = strides_of(role);
  for (std::size_t axis = 0; axis < own.size(); ++axis)
    tensor.axes.push_back({own[axis], extent_of(own[axis], role == of_d), steps[axis]});
  if (role > of_b) return tensor;
  tensor.validate(role == of_a ? "A" : "B");
  tensor.conjugated = conjugated[role];
  const auto last_of = [&](std::size_t axis) {
    return std::max<i64>(tensor.axes[axis].extent - 1, 0) * steps[axis];
  };
  const auto shift_of = [&](std::size_t axis) {
    return has_index(mirrored[role], own[axis]) ? last_of(axis) : 0;
  };
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    tensor.offset += shift_of(axis);
    if (has_index(mirrored[role], own[axis])) tensor.axes[axis].stride *= -1;
  }
  for (const ZeroPad& pad : pads[role]) {
    const std::size_t free = own.find(pad.free);
    const std::size_t summed = own.find(pad.summed);
    const i64 shift = shift_of(free) + shift_of(summed);
    tensor.windows.push_back({{static_cast<int>(free), static_cast<int>(summed)},
                              pad.start - shift,
                              last_of(free) + steps[free] + last_of(summed) - pad.end - shift});
    tensor.offset -= pad.start;
  }
  return tensor;
}

contraction::Tensor ContractionProblem::tensor(const ContractionTerm& term) const {
  contraction::Tensor tensor{static_cast<u64>(offset * bytes_of(term.type)), term.type};
  const std::vector<i64> steps = packed_strides(term.indices, term.is_half);
  for (const char index : term.indices)
    tensor.axes.push_back({index, extent_of(index, term.is_half), steps[tensor.axes.size()]});
  return tensor;
}

contraction::Contraction ContractionProblem::request() const {
  std::array tensors{tensor(of_a), tensor(of_b), tensor(of_c), tensor(of_d)};
  constexpr u64 anywhere = u64{1} << 56;
  for (contraction::Tensor& each : tensors) each.address += anywhere;
  contraction::Contraction whole(tensors, alpha != 0 || alpha_imag != 0 || device_scalars,
                                 (reads_c() || device_scalars) && epilogue.empty(), gating());
  whole.has_activation = activation != tsm::Activation::none;
  whole.has_expression = !epilogue.empty();
  for (const ContractionTerm& term : terms()) {
    contraction::Tensor own = tensor(term);
    own.address += anywhere;
    whole.add_term(in_quotes(term.name), own, tensors[of_d], term.is_output, term.is_half);
  }
  whole.wanted_copies = copies;
  whole.is_indexed = indexed;
  return whole;
}

std::vector<contraction::Step> ContractionProblem::steps() const {
  return workspace_bytes ? steps_for(request(), workspace_alignment, *workspace_bytes)
                         : usual_steps_for(request());
}

std::vector<Problem> ContractionProblem::products() const {
  std::vector<Problem> distinct;
  for (const contraction::Step& step : steps()) {
    const auto* const product = std::get_if<contraction::ProductStep>(&step);
    if (product == nullptr) continue;
    const Problem problem = problem_of(*product, *this);
    if (std::ranges::count(distinct, problem) == 0) distinct.push_back(problem);
  }
  if (distinct.empty()) distinct.push_back({.input = input, .output = output});
  return distinct;
}

ContractionProblem ContractionProblem::on_plain_routes() const {
  ContractionProblem other = *this;
  if (has_indexed_product(steps())) other.indexed = false;
  return other;
}

std::string ContractionProblem::label() const {
  return fmt::format("{} {},{}->{}", name_of(input), einsum[0], einsum[1], einsum[2]);
}

void ContractionProblem::settle() {
  if (output == usual_output(input)) output.reset();
  if (!is_complex(input))
    std::tie(alpha_imag, beta_imag, conjugated) = std::tuple(0, 0, std::array<bool, 2>{});
  if (epilogue.empty()) epilogue_indices.clear();
  if (!epilogue.empty()) c_equals_d = false;
  if (c_equals_d) strides[of_c].clear();
  std::erase_if(extents, [&](const auto& entry) { return !has_index(indices_in(*this), entry.first); });
  require_indices(*this);
  if (reads_e(activation)) throw UnsupportedValue("a contraction with an activation that reads E");
  try {
    if (!epilogue.empty()) require_valid_epilogue();
    tensor(of_c).validate("C");
    for (const Problem& product : products()) product.validate();
  } catch (const Error& error) {
    throw BadValue(error.what());
  } catch (const BadEpilogue& error) {
    throw BadValue(std::string("Epilogue: ") + error.what());
  }
}

}  // namespace tilesmith
