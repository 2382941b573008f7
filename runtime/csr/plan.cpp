#include "runtime/csr/plan.hpp"

#include "runtime/csr/choice.hpp"
#include "runtime/csr/faults.hpp"

namespace tilesmith::csr {
namespace {

constexpr i64 most_segments = 1024;  // of a scan, whose sums follow the counters
constexpr int scratch_arrays = 6;

}  // namespace

Plan::Plan(Library& library, std::optional<Geometry> pinned)
    : library_(library),
      pinned_(pinned),
      small_(library.device(), "the counters"),
      counters_(small_.reserve<u64>(tsm::csr::counter_count + most_segments)) {
  for (int i = 0; i < scratch_arrays; ++i) scratch_.emplace_back(library.device(), "scratch");
}

Plan::Choices Plan::find_choices(Suite suite) const {
  Choices choices;
  const auto add = [&](Geometry geometry) {
    suite.geometry = geometry;
    if (!library_.find(suite.kernels().back().name())) return;
    choices.suites.push_back(suite);
    auto& numbers = choices.kernels.emplace_back();
    for (const KernelId& id : suite.kernels()) {
      const std::optional<int> found = library_.find(id.name());
      if (!found) throw Error(TSM_BAD_LIBRARY, "the library lacks the kernel " + id.name());
      Choices::Numbers& of_step = numbers.at(static_cast<int>(id.step));
      (id.step >= Step::merge && !id.type ? of_step.counting : of_step.own) = *found;
    }
  };
  for (const int threads : block_sizes) {
    for (const int items : item_counts) {
      if (!pinned_ || (pinned_->threads == threads && pinned_->items == items)) add({threads, items});
    }
  }
  if (!choices.suites.empty()) return choices;
  throw Error(TSM_NOT_SUPPORTED, "the library has no kernels for " + name_of(suite.operation) +
                                     (suite.operation == Operation::convert
                                          ? ""
                                          : " in " + name_of(suite.type) + " with " +
                                                std::to_string(suite.index_bits) + "-bit indices"));
}

bool Plan::choose(const RowStatistics& statistics) {
  statistics_ = statistics;
  // SpGEMM has counted by now, and listing its rows anew costs a small product more than any geometry gains.
  if (suite().operation == Operation::spgemm && statistics.work < i64{2048} * suite().geometry.tile())
    return false;
  const std::size_t before = chosen_;
  chosen_ = choose_suite(choices_->suites, statistics, library_.table().tuned_matrices,
                         library_.device().info().multiprocessors);
  return chosen_ != before;
}

void Plan::start(Operation operation, const Operand& matrix, Stream stream) {
  ready_for_.clear();
  const std::tuple key{operation, matrix.type, matrix.index_bits()};
  if (!all_choices_.contains(key))
    all_choices_[key] = find_choices({operation, matrix.type, matrix.index_bits(), {}});
  choices_ = &all_choices_.at(key);
  chosen_ = first_suite(choices_->suites, {matrix.rows, matrix.columns, matrix.entries},
                        library_.table().tuned_matrices, library_.device().info().multiprocessors);
  clear_counters(0, stream);
}

void Plan::clear_counters(int first_counter, Stream stream) const {
  const tsm::csr::Matrix words{.format = Format::dense,
                               .type = DataType::f64,
                               .rows = 1,
                               .columns = tsm::csr::counter_count - first_counter,
                               .values = (counters_ + tsm::Elements{first_counter}).as<tsm::Untyped>(),
                               .column_stride = 1};
  enqueue({}, nullptr, stream).over(kernel(Step::clear), words.columns, words);
}

Plan::Sizes Plan::sizes_of(const Operand& matrix) {
  return {matrix.rows, matrix.columns, matrix.entries, matrix.index_bits(), static_cast<i64>(matrix.type)};
}

// SpMV and SpMM keep only the lengths of the rows. SpGEMM's third matrix, its result, has no columns yet.
u64 Plan::pattern_of(const Operand& matrix, std::size_t number) const {
  if (!library_.device().info().is_emulator()) return 0;
  return matrix.pattern_digest(suite().operation == Operation::spgemm && number < 2);
}

void Plan::make_ready(std::initializer_list<const Operand*> matrices) {
  for (const Operand* matrix : matrices)
    ready_for_.emplace_back(sizes_of(*matrix), pattern_of(*matrix, ready_for_.size()));
}

void Plan::require_ready(Operation operation, std::initializer_list<const Operand*> matrices) const {
  if (ready_for_.empty() || suite().operation != operation)
    refuse_argument("plan has not been prepared for " + name_of(operation));
  for (std::size_t i = 0; const Operand* matrix : matrices) {
    matrix->require_format(Format::csr);
    if (sizes_of(*matrix) != ready_for_.at(i).first)
      refuse_argument(std::string(matrix->name()) +
                      " differs in size, nnz, type or index_bits from the one that plan was prepared for");
    if (pattern_of(*matrix, i) != ready_for_.at(i).second)
      refuse_argument(std::string(matrix->name()) + " has another pattern than plan was prepared for");
    ++i;
  }
}

Enqueue Plan::enqueue(std::initializer_list<const Operand*> inputs, const Operand* result,
                      Stream stream) const {
  Enqueue enqueue(library_, stream);
  for (const Operand* input : inputs) input->allow(enqueue, false);
  if (result != nullptr) result->allow(enqueue, true);
  for (std::size_t i = 0; const Scratch& array : scratch_)
    array.allow(enqueue, !ready_for_.empty() && i++ < constant_arrays);
  small_.allow(enqueue, false);
  return enqueue;
}

Counters Plan::read_counters(Stream stream) const {
  Counters words{};
  library_.device().copy(words.data(), pointer_to(counters_.address), sizeof words, stream);
  return words;
}

void Plan::validate(const Operand& matrix, tsm::csr::Order order, tsm::csr::Counter counter,
                    Stream stream) const {
  if (matrix.format == Format::dense) return;
  enqueue({&matrix}, nullptr, stream)
      .over(kernel(Step::validate),
            std::max(ceil_div<i64>(matrix.entries, 8), matrix.format == Format::csr ? matrix.rows + 1 : 0),
            tsm::csr::Validation{matrix.argument(), order, counters_, counter});
}

void Plan::require_valid(const Operand& matrix, u64 finding, Stream stream) const {
  if (finding != 0)
    refuse_argument(describe_fault(matrix, tsm::csr::Fault::of(~finding), library_.device(), stream));
}

void Plan::scan(const Enqueue& enqueue, tsm::Indices numbers, i64 count) const {
  const i64 length = round_up<i64>(std::max<i64>(1, ceil_div(count, most_segments)), suite().geometry.tile());
  const tsm::Global<u64> sums = counters_ + tsm::Elements{tsm::csr::counter_count};
  tsm::csr::Scan job{numbers, count, length, sums.as<i64>(), counters_, false};
  const i64 segments = ceil_div(count, length);
  enqueue.clusters(kernel(Step::scan), segments - 1, job);  // nothing follows the last
  job.writes = true;
  enqueue.clusters(kernel(Step::scan), std::max<i64>(segments, 1), job);
}

}  // namespace tilesmith::csr
