// SpGEMM. Its scratch is a few numbers for each row of A; the accumulators need none.
#include <bit>

#include "runtime/csr/operations.hpp"

namespace tilesmith::csr {
namespace {

using namespace tsm::csr;

enum Array { reaches, lists };

// A thread's merge takes long, however few rows there are. It pays where it saves a launch, or has very many.
int most_merged_products(const RowStatistics& rows, const DeviceInfo& device) {
  constexpr int most = 56;
  const bool are_many = rows.rows > i64{1024} * device.multiprocessors && rows.work / most < rows.rows;
  return rows.most_work <= most || are_many ? most : 0;
}

void require_fit(const Operand& c, u64 entries, bool is_exact, const DeviceInfo& device) {
  const std::string size =
      "the product has " + std::string(is_exact ? "" : "at least ") + std::to_string(entries) + " entries, ";
  if (entries > static_cast<u64>(c.largest_index()))
    throw Error(TSM_TOO_LARGE, size + "too many for " + std::to_string(c.index_bits()) + "-bit indices");
  if (entries * c.entry_bytes() > device.memory_bytes) {
    throw Error(TSM_TOO_LARGE, size + "which take " + std::to_string(entries * c.entry_bytes() >> 20) +
                                   " MiB, but " + device.name + " has " +
                                   std::to_string(device.memory_bytes >> 20));
  }
}

// Enough threads for an accumulator's rows. A team counts as the widest warp.
i64 threads_for(Step accumulator, i64 rows, const Geometry& geometry) {
  return rows * (accumulator == Step::merge ? 1 : accumulator == Step::warp_hash ? 64 : geometry.threads);
}

// Checks both patterns, and finds what each row reaches.
Ledger survey(Plan& plan, const Operand& a, const Operand& b, const Operand& c, Stream stream) {
  plan.validate(a, Order::any, fault_in_a, stream);
  plan.validate(b, Order::counted, fault_in_b, stream);
  const auto mean_row = static_cast<u64>(a.entries / std::max<i64>(a.rows, 1));
  const int lane_bits = std::min<int>(5, std::bit_width(mean_row / 4));
  plan.enqueue({&a, &b}, &c, stream)
      .over(plan.kernel(Step::survey), a.rows << lane_bits, plan.spgemm, lane_bits);
  const Ledger ledger = plan.read_ledger(stream);
  plan.require_sound(a, ledger[fault_in_a], stream);
  if (ledger[fault_in_b] == 0 && ledger[descents] == 0) return ledger;
  plan.validate(b, Order::required, fault_in_b, stream);
  plan.require_sound(b, plan.read_ledger(stream)[fault_in_b], stream);
  refuse_argument("b changed while it was read");
}

// The lengths of the lists are only on the device, but the statistics show which must be empty.
bool may_count(Step accumulator, const RowStatistics& rows, const Spgemm& job, const Geometry& geometry) {
  if (accumulator == Step::merge) return job.most_merged > 0;
  if (accumulator == Step::warp_hash || rows.columns >= RowReach::unbounded) return true;
  const bool fit_warps = rows.most_work <= geometry.hash_slots(32, true);
  return !fit_warps && (accumulator == Step::bitmap || rows.columns > geometry.window_columns());
}

}  // namespace

void spgemm_symbolic(Plan& plan, const tsm_matrix* left, const tsm_matrix* right, tsm_matrix* result,
                     Stream stream) {
  const Operand a("a", left, Operand::Use::pattern);
  const Operand b("b", right, Operand::Use::pattern);
  Operand c("c", result, Operand::Use::offsets);
  for (const Operand* matrix : std::array<const Operand*, 3>{&a, &b, &c}) {
    matrix->require_format(Format::csr);
    matrix->require_type(a.type);
    if (matrix->index_bits() != a.index_bits())
      refuse_argument(std::string(matrix->name()) + "->index_bits differs from a's");
  }
  b.require_shape(a.columns, b.columns);
  c.require_shape(a.rows, b.columns);
  c.require_apart_from(a);
  c.require_apart_from(b);

  plan.start(Operation::spgemm, a, stream);
  const DeviceInfo& device = plan.library().device().info();
  Spgemm& job = plan.spgemm;
  job = {a.argument(),
         b.argument(),
         c.argument(),
         plan.scratch(reaches).reserve<RowReach>(a.rows),
         plan.scratch(lists).reserve_indices(accumulator_count * a.rows, a.row_indices.is_wide),
         plan.ledger(),
         0};
  Ledger ledger = survey(plan, a, b, c, stream);
  require_fit(c, ledger[least_entries], false, device);
  const RowStatistics rows{a.rows, b.columns, static_cast<i64>(ledger[all_products]),
                           static_cast<i64>(ledger[most_products])};
  plan.choose(rows);
  job.most_merged = most_merged_products(rows, device);

  const Geometry geometry = plan.suite().geometry;
  const Enqueue enqueue = plan.enqueue({&a, &b}, &c, stream);
  enqueue.over(plan.kernel(Step::deal), a.rows, job, false);
  for (const Step step : accumulator_steps) {
    if (may_count(step, rows, job, geometry))
      enqueue.over(plan.counting(step), threads_for(step, a.rows, geometry), job);
  }
  plan.scan(enqueue, c.row_indices, c.rows);
  enqueue.over(plan.kernel(Step::deal), a.rows, job, true);
  ledger = plan.read_ledger(stream);
  require_fit(c, ledger[scan_total], true, device);
  std::copy_n(&ledger[filled_rows], accumulator_count, plan.filled_rows.begin());
  result->nnz = c.entries = static_cast<i64>(ledger[scan_total]);
  plan.make_ready({&a, &b, &c});
}

void spgemm_numeric(const Plan& plan, const tsm_matrix* left, const tsm_matrix* right,
                    const tsm_matrix* result, Stream stream) {
  const Operand a("a", left);
  const Operand b("b", right);
  const Operand c("c", result);
  plan.require_ready(Operation::spgemm, {&a, &b, &c});
  c.require_apart_from(a);
  c.require_apart_from(b);
  Spgemm job = plan.spgemm;
  job.a = a.argument();
  job.b = b.argument();
  job.c = c.argument();
  const Enqueue enqueue = plan.enqueue({&a, &b}, &c, stream);
  for (int i = 0; const Step step : accumulator_steps) {
    const i64 rows = plan.filled_rows.at(i++);
    if (rows > 0) enqueue.over(plan.kernel(step), threads_for(step, rows, plan.suite().geometry), job);
  }
}

}  // namespace tilesmith::csr
