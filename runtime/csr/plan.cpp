#include "runtime/csr/plan.hpp"

#include "runtime/csr/faults.hpp"

namespace tilesmith::csr {
namespace {

constexpr i64 most_segments = 1024;  // of a scan, whose sums follow the ledger
constexpr int scratch_arrays = 6;

}  // namespace

Plan::Plan(Library& library, std::optional<Geometry> pinned)
    : library_(library),
      pinned_(pinned),
      small_(library.device(), "the ledger"),
      ledger_(small_.reserve<u64>(tsm::csr::cell_count + most_segments)) {
  for (int i = 0; i < scratch_arrays; ++i) scratch_.emplace_back(library.device(), "scratch");
}

// The largest tile that still gives each multiprocessor several, else the smallest. SpGEMM's tile is the size
// of its tables, and each row then chooses among those.
Geometry Plan::choose(const Operand& matrix) {
  const auto [entry, is_new] = offered_.try_emplace({suite_.operation, suite_.type, suite_.index_bits});
  std::vector<Geometry>& offered = entry->second;
  for (Suite suite = suite_; const int threads : block_sizes) {
    for (const int items : item_counts) {
      suite.geometry = {threads, items};
      if (is_new && library_.find(suite.kernels().back().name())) offered.push_back(suite.geometry);
    }
  }
  if (offered.empty()) {
    throw Error(TSM_NOT_SUPPORTED, "the library has no kernels for " + name_of(suite_.operation) +
                                       (suite_.operation == Operation::convert
                                            ? ""
                                            : " in " + name_of(suite_.type) + " with " +
                                                  std::to_string(suite_.index_bits) + "-bit indices"));
  }
  const i64 share = (matrix.rows + matrix.entries) / (4 * library_.device().info().multiprocessors);
  return *std::ranges::max_element(offered, {}, [&](const Geometry& each) {
    const i64 tile =
        suite_.operation == Operation::spmm ? each.threads * each.spmm_cuts().length / 16 : each.tile();
    return tile <= share || suite_.operation == Operation::spgemm ? tile : -tile;
  });
}

void Plan::start(Operation operation, const Operand& matrix, Stream stream) {
  ready_for_.clear();
  suite_ = {operation, matrix.type, matrix.index_bits(), {}};
  suite_.geometry = pinned_ ? *pinned_ : choose(matrix);
  for (const KernelId& id : suite_.kernels()) kernels_.at(static_cast<int>(id.step)) = kernel(id);
  const tsm::csr::Matrix cells{.format = Format::dense,
                               .type = DataType::f64,
                               .rows = 1,
                               .columns = tsm::csr::cell_count,
                               .values = ledger_.as<tsm::Untyped>(),
                               .column_stride = 1};
  enqueue({}, nullptr, stream).over(kernel(Step::clear), cells.columns, cells);
}

int Plan::kernel(const KernelId& id) const {
  const std::optional<int> found = library_.find(id.name());
  if (!found) throw Error(TSM_BAD_LIBRARY, "the library lacks the kernel " + id.name());
  return *found;
}

Plan::Sizes Plan::sizes_of(const Operand& matrix) {
  return {matrix.rows, matrix.columns, matrix.entries, matrix.index_bits(), static_cast<i64>(matrix.type)};
}

void Plan::make_ready(std::initializer_list<const Operand*> matrices) {
  for (const Operand* matrix : matrices) ready_for_.push_back(sizes_of(*matrix));
}

void Plan::require_ready(Operation operation, std::initializer_list<const Operand*> matrices) const {
  if (ready_for_.empty() || suite_.operation != operation)
    refuse_argument("plan has not been prepared for " + name_of(operation));
  for (std::size_t i = 0; const Operand* matrix : matrices) {
    matrix->require_format(Format::csr);
    if (sizes_of(*matrix) != ready_for_.at(i++))
      refuse_argument(std::string(matrix->name()) +
                      " differs in size, nnz, type or index_bits from the one that plan was prepared for");
  }
}

Enqueue Plan::enqueue(std::initializer_list<const Operand*> inputs, const Operand* result,
                      Stream stream) const {
  Enqueue enqueue(library_, stream);
  for (const Operand* input : inputs) input->allow(enqueue, false);
  if (result != nullptr) result->allow(enqueue, true);
  for (const Scratch& array : scratch_) array.allow(enqueue);
  small_.allow(enqueue);
  return enqueue;
}

Ledger Plan::read_ledger(Stream stream) const {
  Ledger cells{};
  library_.device().copy(cells.data(), pointer_to(ledger_.address), sizeof cells, stream);
  return cells;
}

void Plan::validate(const Operand& matrix, bool wants_order, tsm::csr::Cell cell, Stream stream) const {
  if (matrix.format == Format::dense) return;
  enqueue({&matrix}, nullptr, stream)
      .over(kernel(Step::validate),
            std::max(matrix.entries, matrix.format == Format::csr ? matrix.rows + 1 : 0),
            tsm::csr::Validation{matrix.argument(), wants_order, ledger_ + tsm::Elements{cell}});
}

void Plan::require_sound(const Operand& matrix, u64 finding, Stream stream) const {
  if (finding != 0)
    refuse_argument(describe_fault(matrix, tsm::csr::Fault::of(~finding), library_.device(), stream));
}

void Plan::scan(const Enqueue& enqueue, tsm::csr::Indices numbers, i64 count) const {
  const i64 length = round_up<i64>(std::max<i64>(1, ceil_div(count, most_segments)), suite_.geometry.tile());
  const tsm::Global<u64> sums = ledger_ + tsm::Elements{tsm::csr::cell_count};
  tsm::csr::Scan job{numbers, count, length, sums.as<i64>(), ledger_ + tsm::Elements{tsm::csr::scan_total},
                     false};
  const i64 segments = ceil_div(count, length);
  enqueue.clusters(kernel(Step::scan), segments - 1, job);  // nothing follows the last
  job.writes = true;
  enqueue.clusters(kernel(Step::scan), std::max<i64>(segments, 1), job);
}

}  // namespace tilesmith::csr
