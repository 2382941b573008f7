#include "tools/harness/csr_fixture.hpp"

#include <boost/container_hash/hash.hpp>
#include <cmath>

#include "tools/matrix/patterns.hpp"

namespace tilesmith {
namespace {

using csr::Format;
using csr::Operation;

bool is_single(DataType type) { return type == DataType::f32 || type == DataType::c32; }

bool drops_zeros(const CsrProblem& problem) {
  return problem.to != Format::dense &&
         (problem.from == Format::dense ? problem.zeros != Zeros::keep : problem.zeros == Zeros::drop);
}

}  // namespace

CsrFixture::CsrFixture(Device& device, CsrProblem problem, u64 seed, u64 guard_bytes)
    : device_(device),
      problem_(std::move(problem)),
      layout_{Format::csr,
              problem_.type,
              problem_.index_bits,
              problem_.row_major,
              guard_bytes > 0 && problem_.operation != Operation::spmv ? 3 : 0,
              guard_bytes},
      random_(seed),
      left_(left_pattern(problem_, seed)) {
  if (problem_.operation == Operation::spgemm) right_ = right_pattern(problem_, left_, seed);
  const Format from = problem_.operation == Operation::convert ? problem_.from : Format::csr;
  if (problem_.shuffled && from != Format::dense) left_ = shuffled(left_, from == Format::csr, random_);
  if (problem_.type == DataType::c32 || problem_.type == DataType::c64) left_.parts = 2;
}

double CsrFixture::work() const {
  const auto real = [](i64 number) { return static_cast<double>(number); };
  const double steps = real(left_.size() + left_.rows);
  if (problem_.operation == Operation::spgemm) return steps + real(count_products(left_, right_));
  if (problem_.operation != Operation::convert) return (steps + real(left_.columns)) * real(width());
  const bool has_dense = problem_.from == Format::dense || problem_.to == Format::dense;
  return steps + (has_dense                                           ? real(left_.rows) * real(left_.columns)
                  : problem_.transposed && problem_.to == Format::csr ? real(left_.columns)
                                                                      : 0);
}

void CsrFixture::draw_values(Entries& entries) {
  std::normal_distribution<double> normal;
  entries.values.resize(entries.size() * entries.parts);
  for (double& value : entries.values) {
    value = is_exact_ || problem_.type == DataType::i32 ? static_cast<double>(random_() % 7) - 3
                                                        : normal(random_);
    if (is_single(problem_.type)) value = static_cast<float>(value);
  }
}

Entries CsrFixture::drawn_dense(i64 rows) {
  Entries dense = densified({{rows, width()}}).entries;
  draw_values(dense);
  return dense;
}

void CsrFixture::fill_conversion() {
  a_.emplace(device_, layout_.as(problem_.from), left_);
  const bool keeps_all = problem_.from == Format::dense && !drops_zeros(problem_);
  result_.emplace(device_, layout_.as(problem_.to), problem_.transposed ? left_.columns : left_.rows,
                  problem_.transposed ? left_.rows : left_.columns,
                  keeps_all ? left_.rows * left_.columns : left_.size());
}

// What a scalar of zero keeps from the result stays poison.
void CsrFixture::fill_dense_product() {
  right_ = drawn_dense(left_.columns);
  before_ = drawn_dense(left_.rows);
  b_.emplace(device_, layout_.as(Format::dense), left_.columns, width(), 0);
  result_.emplace(device_, layout_.as(Format::dense), left_.rows, width(), 0);
  if (problem_.alpha != 0) b_->upload(right_);
  if (problem_.beta != 0) result_->upload(before_);
}

void CsrFixture::fill(bool is_exact) {
  is_exact_ = is_exact;
  draw_values(left_);
  if (problem_.operation == Operation::convert) return fill_conversion();
  a_.emplace(device_, layout_, left_);
  if (problem_.operation != Operation::spgemm) return fill_dense_product();
  draw_values(right_);
  b_.emplace(device_, layout_, right_);
  if (result_) return result_->make_room(result().nnz);
  result_.emplace(device_, layout_, left_.rows, right_.columns, 0);
}

void CsrFixture::analyse(csr::Plan& plan, Stream stream) {
  if (problem_.operation == Operation::convert) return;
  if (problem_.operation != Operation::spgemm) return csr::analyse(plan, problem_.operation, &a(), stream);
  const i64 room = result().nnz;
  csr::spgemm_symbolic(plan, &a(), &b(), result_->get(), stream);
  if (result().nnz != room) result_->make_room(result().nnz);
}

void CsrFixture::run(csr::Plan& plan, Stream stream) {
  switch (problem_.operation) {
    case Operation::spmv:
      return csr::spmv(plan, problem_.alpha, &a(), b().values, problem_.beta, result().values, stream);
    case Operation::spmm:
      return csr::spmm(plan, problem_.alpha, &a(), &b(), problem_.beta, &result(), stream);
    case Operation::spgemm: return csr::spgemm_numeric(plan, &a(), &b(), &result(), stream);
    case Operation::convert:
      const int zeros = problem_.zeros == Zeros::keep   ? TSM_KEEP_ZEROS
                        : problem_.zeros == Zeros::drop ? TSM_DROP_ZEROS
                                                        : 0;
      csr::convert(plan, &a(), result_->get(), zeros | (problem_.transposed ? TSM_TRANSPOSE : 0), stream);
  }
}

Expected CsrFixture::expected() const {
  if (problem_.operation == Operation::spgemm) return product(left_, right_);
  if (problem_.operation != Operation::convert)
    return dense_product(problem_.alpha, left_, right_, problem_.beta, before_);
  Expected sparse = canonical(left_, problem_.transposed, drops_zeros(problem_));
  const bool has_all =
      problem_.to == Format::dense || (problem_.from == Format::dense && !drops_zeros(problem_));
  return has_all ? densified(sparse) : sparse;
}

std::optional<std::string> CsrFixture::verify() {
  const Entries found = result_->download();
  const auto is_small_integer = [](double scalar) {
    return scalar == std::floor(scalar) && std::abs(scalar) <= 8;
  };
  const bool is_exact = is_exact_ && is_small_integer(problem_.alpha) && is_small_integer(problem_.beta);
  if (const auto complaint = compare(found, expected(),
                                     is_exact                   ? 0
                                     : is_single(problem_.type) ? 0x1p-24
                                                                : 0x1p-53))
    return std::string("wrong result on ") + (is_exact_ ? "exact" : "random") + " inputs: " + *complaint;
  if (!result_->is_tidy())
    return "out-of-bounds write: the result's guard zones, padding or unused room changed";
  digest_ = is_exact ? boost::hash_value(std::tie(found.column, found.values)) : 0;
  return std::nullopt;
}

}  // namespace tilesmith
