// SpGEMM. Its scratch is a few numbers for each row of A; the accumulators need none.
#include "runtime/csr/operations.hpp"

namespace tilesmith::csr {
namespace {

using namespace tsm::csr;

enum Array { reaches, lists };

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
  const Spgemm& job =
      plan.spgemm = {a.argument(),
                     b.argument(),
                     c.argument(),
                     plan.scratch(reaches).reserve<RowReach>(a.rows),
                     plan.scratch(lists).reserve_indices(accumulator_count * a.rows, a.row_indices.is_wide),
                     plan.ledger()};
  plan.validate(a, false, fault_in_a, stream);
  plan.validate(b, true, fault_in_b, stream);
  const Enqueue enqueue = plan.enqueue({&a, &b}, &c, stream);
  enqueue.over(plan.kernel(Step::survey), a.rows, job, false);
  Ledger ledger = plan.read_ledger(stream);
  plan.require_sound(a, ledger[fault_in_a], stream);
  plan.require_sound(b, ledger[fault_in_b], stream);
  require_fit(c, ledger[least_entries], false, device);

  for (int i = 0; const Step step : accumulator_steps) {
    const auto rows = static_cast<i64>(ledger.at(counted_rows + i++));
    if (rows > 0)
      enqueue.over(plan.kernel(plan.suite().counting(step)), threads_for(step, rows, plan.suite().geometry),
                   job);
  }
  plan.scan(enqueue, c.row_indices, c.rows);
  enqueue.over(plan.kernel(Step::survey), a.rows, job, true);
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
  const Spgemm job{a.argument(),        b.argument(),      c.argument(),
                   plan.spgemm.reaches, plan.spgemm.lists, plan.ledger()};
  const Enqueue enqueue = plan.enqueue({&a, &b}, &c, stream);
  for (int i = 0; const Step step : accumulator_steps) {
    const i64 rows = plan.filled_rows.at(i++);
    if (rows > 0) enqueue.over(plan.kernel(step), threads_for(step, rows, plan.suite().geometry), job);
  }
}

}  // namespace tilesmith::csr
