// Every conversion takes one path: key the entries, sort them if need be, add up duplicates, and write.
#include <bit>

#include "runtime/csr/operations.hpp"

namespace tilesmith::csr {
namespace {

using namespace tsm::csr;

enum Array { keys, sources, other_keys, other_sources, starts, result_rows };

int bits_for(i64 count) {
  return static_cast<int>(std::bit_width(static_cast<u64>(std::max<i64>(count, 1) - 1)));
}

void require_flags(std::uint32_t flags, std::uint32_t known) {
  if ((flags & ~known) != 0)
    refuse_argument("flags has the bits " + std::to_string(flags & ~known) +
                    ", which this call does not take");
}

tsm::Indices as_indices(tsm::Global<i64> numbers) { return {numbers.as<tsm::Untyped>(), true}; }

Keyed sorted_entries(Plan& plan, const Operand& from, const Operand& to, bool transposes, Stream stream) {
  const int column_bits = bits_for(to.columns);
  const int key_bits = bits_for(to.rows) + column_bits;
  if (key_bits > 64)
    throw Error(TSM_NOT_SUPPORTED, "a row and a column of from need more than 64 bits together");
  const auto reserve = [&](Array own_keys, Array own_sources) {
    return Keyed{plan.scratch(own_keys).reserve<u64>(from.entries),
                 plan.scratch(own_sources).reserve_indices(from.entries, from.row_indices.is_wide)};
  };
  const Keyed keyed = reserve(keys, sources);
  plan.validate(from, Order::any, fault_in_a, stream);
  plan.enqueue({&from}, nullptr, stream)
      .over(plan.kernel(Step::keys), from.entries,
            Keying{from.argument(), transposes, column_bits, keyed, plan.counters()});
  const Counters counters = plan.read_counters(stream);
  plan.require_valid(from, counters[fault_in_a], stream);
  if (counters[keys_descend] == 0) return keyed;

  const i64 tiles = ceil_div<i64>(from.entries, plan.suite().geometry.tile());
  SortPass pass{keyed,
                reserve(other_keys, other_sources),
                from.entries,
                0,
                plan.scratch(starts).reserve<i64>(Geometry::digits * tiles + 1),
                false};
  const Enqueue enqueue = plan.enqueue({}, nullptr, stream);
  // The sort is stable, so columns that already ascend, as in a transposed CSR, need no passes.
  for (pass.shift = counters[columns_descend] != 0 ? 0 : column_bits; pass.shift < key_bits;
       pass.shift += Geometry::digit_bits) {
    pass.moves = false;
    enqueue.clusters(plan.kernel(Step::sort), tiles, pass);
    plan.scan(enqueue, as_indices(pass.starts), Geometry::digits * tiles);
    pass.moves = true;
    enqueue.clusters(plan.kernel(Step::sort), tiles, pass);
    std::swap(pass.from, pass.to);
  }
  return pass.from;
}

}  // namespace

void validate(Plan& plan, const tsm_matrix* matrix, std::uint32_t flags, Stream stream) {
  require_flags(flags, TSM_ANY_ORDER);
  const Operand operand("matrix", matrix, Operand::Use::pattern);
  plan.start(Operation::convert, operand, stream);
  plan.validate(operand, (flags & TSM_ANY_ORDER) != 0 ? Order::any : Order::required, fault_in_a, stream);
  plan.require_valid(operand, plan.read_counters(stream)[fault_in_a], stream);
}

void convert(Plan& plan, const tsm_matrix* given, tsm_matrix* result, std::uint32_t flags, Stream stream) {
  require_flags(flags, TSM_TRANSPOSE | TSM_DROP_ZEROS | TSM_KEEP_ZEROS);
  if ((flags & TSM_DROP_ZEROS) != 0 && (flags & TSM_KEEP_ZEROS) != 0)
    refuse_argument("flags has both TSM_DROP_ZEROS and TSM_KEEP_ZEROS");
  const Operand from("from", given);
  const Operand to("to", result);
  const bool transposes = (flags & TSM_TRANSPOSE) != 0;
  to.require_shape(transposes ? from.columns : from.rows, transposes ? from.rows : from.columns);
  to.require_type(from.type);
  to.require_apart_from(from);
  plan.start(Operation::convert, from, stream);

  const bool from_dense = from.format == Format::dense;
  const bool to_dense = to.format == Format::dense;
  Compaction job{.from = from.argument(),
                 .column_bits = bits_for(to.columns),
                 .drops_zeros = !to_dense &&
                                (from_dense ? (flags & TSM_KEEP_ZEROS) == 0 : (flags & TSM_DROP_ZEROS) != 0),
                 .to = to.argument(),
                 .counters = plan.counters()};
  if (!from_dense) job.sorted = sorted_entries(plan, from, to, transposes, stream);
  if (transposes) {
    std::swap(job.from.rows, job.from.columns);
    std::swap(job.from.row_stride, job.from.column_stride);
  }
  const i64 tiles = ceil_div<i64>(from.entries, plan.suite().geometry.tile());
  job.starts = plan.scratch(starts).reserve<i64>(tiles + 1);
  const Enqueue counting = plan.enqueue({&from}, nullptr, stream);
  counting.clusters(plan.kernel(Step::compact), tiles, job);
  plan.scan(counting, as_indices(job.starts), tiles);
  const Counters counters = plan.read_counters(stream);
  if (counters[sum_overflows] != 0) throw Error(TSM_TOO_LARGE, "a sum of duplicates does not fit i32");
  const auto entries = static_cast<i64>(counters[scan_total]);
  if (!to_dense) result->nnz = job.to.entries = entries;
  if (entries > to.entries)
    throw Error(TSM_TOO_LARGE, "the result has " + std::to_string(entries) +
                                   " entries, but to->nnz gives room for " + std::to_string(to.entries));

  plan.library().loaded(plan.kernel(Step::compact));  // before the result changes
  if (to.format == Format::csr) {
    plan.library().loaded(plan.kernel(Step::offsets));
    job.to.row_indices = plan.scratch(result_rows).reserve_indices(entries, to.row_indices.is_wide);
  }
  const Enqueue writing = plan.enqueue({&from}, &to, stream);
  if (to_dense && !from_dense) writing.over(plan.kernel(Step::clear), to.entries, to.argument());
  job.writes = true;
  writing.clusters(plan.kernel(Step::compact), tiles, job);
  if (to.format == Format::csr) writing.over(plan.kernel(Step::offsets), to.rows + 1, job.to, to.row_indices);
  plan.read_counters(stream);  // the scratch must outlive the work
}

}  // namespace tilesmith::csr
