#include "tools/operations/contraction/stored_tensor.hpp"

#include <fmt/core.h>

namespace tilesmith {
namespace {

namespace oracle = tsm::oracle;
using namespace contraction;

// Up to the last element that it has, and at least one, so that it has an address.
Matrix column_for(const Tensor& tensor) {
  const Range reach = tensor.reach();
  const i64 elements = std::max<i64>(reach.first + reach.count, 1);
  return {tensor.address, tensor.type, elements, 1, 1, elements, elements};
}

std::array<Kind, 2> sides_of_result(const ContractionProblem& problem) {
  return left_role_of(problem) == of_a ? std::array{Kind::m, Kind::n} : std::array{Kind::n, Kind::m};
}

// The indices of a kind are the digits of one number, in the order of their letters. A gate's is the first or
// the last.
int rank_of(const ContractionProblem& problem, char index) {
  return !problem.is_gated(index) ? index : problem.gating() == Gating::alternate ? 0 : 256;
}

}  // namespace

Role left_role_of(const ContractionProblem& problem) {
  return problem.gating() != Gating::none && problem.kind_of(problem.indices_of(of_d).back()) == Kind::n
             ? of_b
             : of_a;
}

StoredTensor::StoredTensor(Oracle& oracle, const Tensor& tensor, u64 guard_bytes)
    : oracle_(&oracle), column_(oracle.device(), column_for(tensor), false, guard_bytes) {
  std::tie(layout_.type, layout_.offset, layout_.conjugated) =
      std::tuple(static_cast<tsm_type>(tensor.type), tensor.offset, tensor.conjugated);
  for (const Tensor::Axis& axis : tensor.axes) {
    const int at = layout_.axis_count++;
    std::tie(layout_.indices[at], layout_.extents[at], layout_.strides[at]) =
        std::tie(axis.index, axis.extent, axis.stride);
  }
  for (const Tensor::Window& window : tensor.windows)
    layout_.windows[layout_.window_count++] = {{window.axes[0], window.axes[1]}, window.begin, window.end};
}

StoredTensor::StoredTensor(Oracle& oracle, const ContractionProblem& problem, Role role, u64 guard_bytes)
    : StoredTensor(oracle, problem.tensor(role), guard_bytes) {
  const std::string& indices = problem.indices_of(role);
  describe(problem, indices, problem.strides_of(role),
           role > of_b ? sides_of_result(problem) : std::array{role == of_a ? Kind::m : Kind::n, Kind::k},
           role == of_d);
  if (role > of_b) return;
  for (const char index : problem.mirrored[role]) indexed_.axes[indices.find(index)].is_mirrored = true;
  for (const ZeroPad& pad : problem.pads[role])
    indexed_.pads[indexed_.pad_count++] = {static_cast<int>(indices.find(pad.free)),
                                           static_cast<int>(indices.find(pad.summed)), pad.start, pad.end};
}

StoredTensor::StoredTensor(Oracle& oracle, const ContractionProblem& problem, const ContractionTerm& term,
                           u64 guard_bytes)
    : StoredTensor(oracle, problem.tensor(term), guard_bytes) {
  describe(problem, term.indices, problem.packed_strides(term.indices, term.is_half),
           sides_of_result(problem), term.is_half);
}

void StoredTensor::describe(const ContractionProblem& problem, const std::string& indices,
                            const std::vector<i64>& strides, std::array<Kind, 2> sides, bool is_half) {
  const auto weight_below = [&](Kind kind, int rank = 1000) {
    double weight = 1;
    for (const auto& [index, extent] : problem.extents) {
      if (problem.kind_of(index) == kind && rank_of(problem, index) < rank)
        weight *= static_cast<double>(problem.extent_of(index, is_half));
    }
    return static_cast<i64>(std::min(weight, static_cast<double>(largest_size)));
  };
  indexed_.data = data();
  for (const char index : indices) {
    const Kind kind = problem.kind_of(index);
    indexed_.axes[indexed_.axis_count] = {problem.extent_of(index, is_half), strides[indexed_.axis_count],
                                          weight_below(kind, rank_of(problem, index)),
                                          static_cast<int>(std::ranges::find(sides, kind) - sides.begin())};
    ++indexed_.axis_count;
  }
  matrices_ = {0, column_.view.type, weight_below(sides[0]), weight_below(sides[1]),
               weight_below(Kind::batch)};
}

TestMatrix StoredTensor::new_matrices() const {
  Matrix matrices = matrices_;
  matrices.ld = std::max<i64>(matrices.inner, 1);
  matrices.stride = std::max<i64>(matrices.inner * matrices.outer, 1);
  matrices.validate({"a tensor of the reference", "its leading dimension", "its stride"});
  return {oracle_->device(), matrices, false, 0};
}

void StoredTensor::unfold(const TestMatrix& matrices, Way way) const {
  oracle_->run(oracle::Unfold{indexed_, matrices.view, way, oracle::poison}, matrices.elements());
}

TestMatrix StoredTensor::unfolded(Way way) const {
  TestMatrix matrices = new_matrices();
  unfold(matrices, way);
  return matrices;
}

std::optional<std::string> StoredTensor::stray_writes(const std::string& name) const {
  const Buffer& own = column_.buffer;
  const u64 stray = oracle_->run(oracle::CountWritten{static_cast<tsm::u8*>(own.whole())},
                                 static_cast<i64>(own.whole_bytes()));
  if (stray == 0) return std::nullopt;
  return fmt::format("out-of-bounds write: {} bytes of the gaps or guard zones of {} changed", stray, name);
}

}  // namespace tilesmith
