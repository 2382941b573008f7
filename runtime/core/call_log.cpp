#include "runtime/core/call_log.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace tilesmith {

CallLog::CallLog() {
  const char* const named = secure_getenv("TILESMITH_LOG");
  if (named == nullptr || *named == '\0') return;
  std::string path = named;
  if (const std::size_t at = path.find("%i"); at != std::string::npos)
    path.replace(at, 2, std::to_string(getpid()));
  file_ = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file_ < 0) refuse_argument("TILESMITH_LOG: cannot write " + path + ": " + std::strerror(errno));
}

CallLog::~CallLog() {
  if (file_ >= 0) close(file_);
}

void CallLog::write(const GemmCall& call) const {
  std::string line = std::string(call_log_tag) + " " + std::to_string(call_log_version);
  const auto word = [&](const std::string& key, const std::string& value) {
    line += " " + key + "=" + value;
  };
  const auto number = [&](const std::string& key, i64 value) { word(key, std::to_string(value)); };
  const auto storage = [&](const char* ld, const std::string& name, const Matrix& matrix) {
    if (matrix.ld != matrix.inner) number(ld, matrix.ld);
    if (matrix.batch > 1 && matrix.pointers == 0 && matrix.stride != matrix.ld * matrix.outer)
      number("Stride" + name, matrix.stride);
    if (matrix.address % 16 != 0)
      number("Offset" + name, static_cast<i64>(matrix.address % 16) / bytes_of(matrix.type));
  };
  const ProblemType& type = call.type;
  word("DataType", name_of(type.input));
  if (call.a.type != type.input) word("DataTypeA", name_of(call.a.type));
  if (call.b.type != type.input) word("DataTypeB", name_of(call.b.type));
  word("DestDataType", name_of(type.output));
  word("Transpose", type.transposes());
  if (type.sparse != Sparsity::none) word("Sparse", type.sparsity());
  if (type.packed) number("ZerosPercent", i64{10} * type.zero_tenths);
  if (type.fast_sums) word("FastAccumulation", "true");
  if (call.d.pointers != 0) word("StridedBatched", "false");
  if (type.sparse != Sparsity::a) storage("Lda", "A", call.a);
  if (type.sparse != Sparsity::b) storage("Ldb", "B", call.b);
  storage("Ldd", "D", call.d);
  if (call.reads_c()) number("Beta", 1);
  if (call.bias.is_used()) word("UseBias", call.bias.axis == tsm::Axis::m ? "M" : "N");
  if (call.scalars.activation != tsm::Activation::none)
    word("ActivationType", name_of(call.scalars.activation));
  number("M", call.shape.m);
  number("N", call.shape.n);
  number("K", call.shape.k);
  number("Batch", call.shape.batch);
  line += '\n';
  // One write, so that the lines of threads and processes stay whole. A full disk must not fail the product.
  std::ignore = ::write(file_, line.data(), line.size());
}

}  // namespace tilesmith
