// SpMV and SpMM, which share the cutting of the merge path and the mending of the rows that it cuts.
#include "runtime/csr/operations.hpp"

namespace tilesmith::csr {
namespace {

using namespace tsm::csr;

enum Array { points, carries };

void multiply(const Plan& plan, Operation operation, double alpha, const Operand& a, const Operand& x,
              double beta, const Operand& y, Stream stream) {
  plan.require_ready(operation, {&a});
  for (const Operand* dense : {&x, &y}) {
    dense->require_format(Format::dense);
    dense->require_type(a.type);
  }
  x.require_shape(a.columns, x.columns);
  y.require_shape(a.rows, x.columns);
  y.require_apart_from(a);
  y.require_apart_from(x);

  // What counts is whether a scalar is zero in the product's own type.
  const auto rounded = [&](double scalar) {
    return a.type == DataType::f32 ? static_cast<float>(scalar) : scalar;
  };
  Spmm job{a.argument(),  x.argument(),   y.argument(), rounded(alpha),
           rounded(beta), plan.partition, plan.carries};
  const Enqueue enqueue = plan.enqueue({&a, &x}, &y, stream);
  const i64 pieces = plan.partition.pieces;
  for (i64 first = 0; first < y.columns && pieces > 0; first += Geometry::panel_columns) {
    job.y.columns = std::min<i64>(y.columns - first, Geometry::panel_columns);
    job.x.values = x.values + tsm::Bytes{first * x.column_stride * bytes_of(a.type)};
    job.y.values = y.values + tsm::Bytes{first * y.column_stride * bytes_of(a.type)};
    if (operation == Operation::spmv) {
      enqueue.clusters(plan.kernel(Step::spmv), pieces, job);
    } else {
      enqueue.over(plan.kernel(Step::spmm), pieces * Geometry::lanes_for(job.y.columns), job);
    }
    if (plan.carries && job.alpha != 0) enqueue.over(plan.kernel(Step::carry), pieces * 32, job);
  }
}

Operand vector_of(const char* name, const void* values, i64 length, DataType type) {
  tsm_matrix vector = TSM_MATRIX_INIT;
  vector.format = TSM_FORMAT_DENSE;
  vector.type = static_cast<tsm_type>(type);
  vector.rows = length;
  vector.columns = vector.row_stride = 1;
  vector.values = const_cast<void*>(values);
  if (values == nullptr && length > 0) refuse_argument(std::string(name) + " is null");
  return {name, &vector};
}

}  // namespace

void analyse(Plan& plan, Operation operation, const tsm_matrix* given, Stream stream) {
  const Operand a("a", given, Operand::Use::pattern);
  a.require_format(Format::csr);
  plan.start(operation, a, stream);
  const Geometry geometry = plan.suite().geometry;
  const Cuts cuts = operation == Operation::spmv ? geometry.spmv_cuts() : geometry.spmm_cuts();
  const i64 pieces = ceil_div<i64>(a.rows + a.entries, cuts.length);
  plan.partition = {cuts, pieces, plan.scratch(points).reserve<PathPoint>(pieces + 1)};
  plan.validate(a, false, fault_in_a, stream);
  plan.enqueue({&a}, nullptr, stream)
      .over(plan.kernel(Step::partition), pieces + 1, a.argument(), plan.partition, plan.ledger());
  const Ledger ledger = plan.read_ledger(stream);
  plan.require_sound(a, ledger[fault_in_a], stream);

  const i64 bytes = pieces * bytes_of(a.type) * (operation == Operation::spmv ? 1 : Geometry::panel_columns);
  plan.carries = {ledger[splits_rows] != 0 ? plan.scratch(carries).reserve<char>(bytes).address : 0};
  plan.make_ready({&a});
}

void spmv(const Plan& plan, double alpha, const tsm_matrix* given, const void* x, double beta, void* y,
          Stream stream) {
  const Operand a("a", given);
  multiply(plan, Operation::spmv, alpha, a, vector_of("x", x, a.columns, a.type), beta,
           vector_of("y", y, a.rows, a.type), stream);
}

void spmm(const Plan& plan, double alpha, const tsm_matrix* a, const tsm_matrix* x, double beta,
          const tsm_matrix* y, Stream stream) {
  multiply(plan, Operation::spmm, alpha, {"a", a}, {"x", x}, beta, {"y", y}, stream);
}

}  // namespace tilesmith::csr
