#include "runtime/model/epilogues/fields.hpp"

#include <map>
#include <mutex>

namespace tilesmith {
namespace {

Epilogue written_out(const EpilogueFields& fields) {
  if (is_complex(fields.output)) return {};
  std::string inputs;
  std::string sum = "acc";
  if (fields.reads_c) {
    inputs = fields.has_scale_c ? "beta: scalar; scale_c: scalar; c: matrix; " : "beta: scalar; c: matrix; ";
    const std::string beta = fields.has_scale_c ? "where(beta == 0, 0, beta * scale_c)" : "beta";
    const bool may_be_zero = fields.has_device_beta || fields.has_scale_c;
    sum += may_be_zero ? " + where(" + beta + " == 0, 0, " + beta + " * c)" : " + beta * c";
  }
  if (fields.bias) {
    inputs += fields.bias == tsm::Axis::m ? "bias: per_m; " : "bias: per_n; ";
    sum += " + bias";
  }

  const ActivationRow& row = row_of(fields.activation);
  std::string arguments = sum;
  if (fields.e && row.reads_e) {
    inputs += "e: matrix:" + name_of(*fields.e) + "; ";
    arguments += ", e";
  } else if (fields.e) {
    inputs += "e: " + name_of(*fields.e) + " = " + sum + "; ";
  }
  for (int p = 0; p < row.parameters; ++p) {
    inputs += p == 0 ? "p0: scalar; " : "p1: scalar; ";
    arguments += p == 0 ? ", p0" : ", p1";
  }
  const bool activates = fields.activation != tsm::Activation::none;
  if (inputs.empty() && !activates && fields.scales.empty() && !fields.scales_d && !fields.quantises_d)
    return {};
  if (row.reads_e && !fields.e) return {};  // D is empty
  return Epilogue({inputs + "D = " + (activates ? std::string(row.name) + "(" + arguments + ")" : sum),
                   fields.output, fields.scales, fields.scales_d});
}

}  // namespace

Epilogue epilogue_of(const EpilogueFields& fields) {
  // There are few. Never destroyed: handlers at exit may still multiply.
  static auto& known = *new std::map<EpilogueFields, Epilogue>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto found = known.find(fields);
  return found != known.end() ? found->second : known[fields] = written_out(fields);
}

}  // namespace tilesmith
