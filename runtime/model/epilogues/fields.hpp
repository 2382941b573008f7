// The epilogue fields of tsm_gemm_args, as an expression like any other.
#pragma once

#include "runtime/model/epilogues/epilogue.hpp"

namespace tilesmith {

// Which fields are in use.
struct EpilogueFields {
  DataType output;
  std::string scales;  // as EpilogueSource has them
  bool reads_c = false;
  bool has_device_beta = false;
  bool has_scale_c = false;
  std::optional<tsm::Axis> bias = {};
  std::optional<DataType> e = {};
  tsm::Activation activation = tsm::Activation::none;
  bool scales_d = false;     // likewise
  bool quantises_d = false;  // only a compiled expression can, so even a plain product gets one

  auto operator<=>(const EpilogueFields&) const = default;
};

// Its inputs are named beta, scale_c, c, bias, e, p0 and p1; e may be an output instead. A plain product has
// no epilogue, and nor has what only the general one computes.
Epilogue epilogue_of(const EpilogueFields& fields);

}  // namespace tilesmith
