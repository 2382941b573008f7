#include "runtime/model/epilogues/fields.hpp"

namespace tilesmith {

Epilogue epilogue_of(const EpilogueFields& fields) {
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
  if (inputs.empty() && !activates && fields.scales.empty() && !fields.scales_d) return {};
  if (row.reads_e && !fields.e) return {};  // D is empty
  return Epilogue({inputs + "D = " + (activates ? std::string(row.name) + "(" + arguments + ")" : sum),
                   fields.output, fields.scales, fields.scales_d});
}

}  // namespace tilesmith
