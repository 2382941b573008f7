#include "runtime/api/call_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "runtime/gemm/grouped_gemm.hpp"

namespace tilesmith {
namespace {

// A call as problem keys: all of it that decides the kernel or its time.
class LoggedCall {
 public:
  LoggedCall(const GemmCall& call, bool is_grouped) : call_(call) {
    add_types();
    add_if(is_grouped, "GroupedGemm");
    add_if(call.type.routed, "Routing", "random");
    add_if(call.b.is_gathered(), "Gathered");
    add_storage();
    add_scales();
    add_epilogue();
    if (call.most_blocks <= 4096) add("MaxMultiprocessors", call.most_blocks);
    add("M", call.shape.m);
    add("N", call.shape.n);
    add("K", call.shape.k);
    add("Batch", call.shape.batch);
    line_ += '\n';
  }

  const std::string& line() const { return line_; }

 private:
  void add(const std::string& key, const std::string& value) { line_ += " " + key + "=" + value; }
  void add(const std::string& key, i64 value) { add(key, std::to_string(value)); }
  void add_if(bool holds, const std::string& key, const std::string& value = "true") {
    if (holds) add(key, value);
  }
  static std::string name_along(const Vector& vector) { return vector.axis == tsm::Axis::m ? "M" : "N"; }
  static i64 offset_of(const Matrix& matrix) {
    return static_cast<i64>(matrix.address % 16) / bytes_of(matrix.type);
  }

  void add_types() {
    const ProblemType& type = call_.type;
    add("DataType", name_of(type.a));
    add_if(call_.a.type != type.a, "DataTypeA", name_of(call_.a.type));
    add_if(call_.b.type != type.a, "DataTypeB", name_of(call_.b.type));
    add("DestDataType", name_of(type.output));
    add("Transpose", type.transposes());
    add_if(call_.a.conjugated, "ComplexConjugateA");
    add_if(call_.b.conjugated, "ComplexConjugateB");
    add_if(type.formats.sparsity().code != TSM_DENSE, "Sparse", std::string(type.formats.sparsity().name));
    if (type.formats.vary_with_zeros()) add("ZerosPercent", i64{10} * type.zero_tenths);
    add_if(type.pattern != Pattern::whole, "Pattern", name_of(type.pattern));
    add_if(type.indexed, "Indexed");
    add_if(type.fast_sums, "FastAccumulation");
    add_if(type.quantises_d, "CodesD", "e4m3");
    if (type.formats.is_quantised(Side::a))
      add_quantisation("A", call_.compressed_a.quantised.quantisation());
    if (type.formats.is_quantised(Side::b))
      add_quantisation("B", call_.compressed_b.quantised.quantisation());
  }

  void add_quantisation(const std::string& name, const Quantisation& quantisation) {
    add("Codes" + name, name_of(quantisation.codes));
    add("Block" + name, quantisation.block.text());
    add("ScaleType" + name, name_of(quantisation.scale));
    add_if(quantisation.has_zeros, "ZeroPoints" + name);
    add_if(quantisation.is_reordered, "Reordered" + name);
  }

  void add_matrix(const char* ld, const std::string& name, const Matrix& matrix, bool is_sparse = false) {
    const bool has_batches = matrix.batch > 1 && (!call_.type.routed || name == "A");
    if (is_sparse) return add_if(has_batches && matrix.is_shared_by_batches(), "Stride" + name, "0");
    if (matrix.ld != matrix.inner) add(ld, matrix.ld);
    if (has_batches && matrix.pointers == 0 && matrix.stride != matrix.ld * matrix.outer)
      add("Stride" + name, matrix.stride);
    if (offset_of(matrix) != 0) add("Offset" + name, offset_of(matrix));
  }

  void add_storage() {
    add_if(call_.d.pointers != 0, "StridedBatched", "false");
    add_matrix("Lda", "A", call_.a, call_.type.formats.is_compressed(Side::a));
    add_matrix("Ldb", "B", call_.b, call_.type.formats.is_compressed(Side::b));
    add_matrix("Ldd", "D", call_.d);
    const std::string constant =
        std::string(call_.a.is_constant ? "A" : "") + (call_.b.is_constant ? "B" : "");
    add_if(!constant.empty(), "ConstantOperands", constant);
    if (!call_.reads_c()) return;
    add("Beta", 1);
    if (call_.c.address == call_.d.address && call_.c.pointers == call_.d.pointers)
      return add("CEqualD", "true");
    add_matrix("Ldc", "C", call_.c);
  }

  // Kernels treat all vectors of scales alike. The last two, along M and then N, are those of A and B.
  void add_scales() {
    const tsm::Epilogue& scalars = call_.scalars;
    add_if(scalars.alpha.on_device || scalars.beta.on_device, "DeviceScalars");
    const auto vectors = std::ranges::count_if(call_.scale_vectors, &Vector::is_used);
    const bool has_pair = vectors > 1 && call_.scale_vectors[vectors - 2].axis == tsm::Axis::m &&
                          call_.scale_vectors[vectors - 1].axis == tsm::Axis::n;
    add_if(vectors > (has_pair ? 2 : 0), "UseScaleAlphaVec", name_along(call_.scale_vectors[0]));
    add_if(vectors > 1 || scalars.scale_a || scalars.scale_b || call_.a.scale || call_.b.scale, "UseScaleAB",
           vectors > 1 ? "Vector" : "Scalar");
    add_if(scalars.scale_c || scalars.scale_d, "UseScaleCD");
    add_if(static_cast<bool>(scalars.amax), "OutputAmaxD");
  }

  void add_epilogue() {
    const Matrix& bias = call_.bias.values;
    const bool has_gradient = !call_.gradient.is_empty();
    if (call_.bias.is_used()) {
      add("UseBias", name_along(call_.bias));
      add_if(bias.batch > 1 && bias.stride != 0, "BiasPerBatch");
      if (offset_of(bias) != 0) add("OffsetBias", offset_of(bias));
    }
    add_if(has_gradient, "BiasGradient",
           call_.gradient_of == TSM_OPERAND_A   ? "A"
           : call_.gradient_of == TSM_OPERAND_B ? "B"
                                                : "D");
    add_if(call_.bias.is_used() || has_gradient, "BiasType",
           name_of(has_gradient ? call_.gradient.type : bias.type));
    const tsm::Activation activation = call_.scalars.activation;
    add_if(activation != tsm::Activation::none, "ActivationType", name_of(activation));
    if (row_of(activation).parameters > 0) {
      add_argument("ActivationP0", call_.scalars.p0);
      add_argument("ActivationP1", call_.scalars.p1);
    }
    add_if(!call_.e.is_null() && !call_.reads_e(), "UseE");
    add_if(!call_.e.is_null(), "DataTypeE", name_of(call_.e.type));
    if (call_.epilogue_kind != EpilogueKind::custom) return;
    std::string definition = call_.type.epilogue.graph().definition.line();
    std::erase(definition, ' ');  // which would end the value
    add("Epilogue", definition);
  }

  // A key takes only finite f32 numbers.
  void add_argument(const char* key, double value) {
    if (std::isnan(value)) return;
    constexpr double largest = std::numeric_limits<float>::max();
    std::array<char, 32> text{};
    add(key, std::string(text.data(),
                         std::to_chars(text.begin(), text.end(), std::clamp(value, -largest, largest)).ptr));
  }

  const GemmCall& call_;
  std::string line_ = std::string(call_log_tag) + " " + std::to_string(call_log_version);
};

}  // namespace

std::string logged_line(const GemmCall& call, bool is_grouped) { return LoggedCall(call, is_grouped).line(); }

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

void CallLog::add_groups(const tsm_gemm_args* groups, i64 count, const Table& table) const {
  if (file_ < 0 || groups == nullptr || count > most_grouped_calls) return;
  try {
    for (i64 index = 0; index < count; ++index) {
      const auto* args =
          static_cast<const tsm_gemm_args*>(pointer_to(address_of(groups) + index * groups->size));
      write(GemmCall(args, table), true);
    }
  } catch (const Error&) {
    // The call names the group that is at fault.
  }
}

void CallLog::write(const GemmCall& call, bool is_grouped) const {
  if (!call.has_product() || call.d.is_empty()) return;
  const std::string line = logged_line(call, is_grouped);
  // One write, so that the lines of threads and processes stay whole. A full disk must not fail the product.
  std::ignore = ::write(file_, line.data(), line.size());
}

}  // namespace tilesmith
