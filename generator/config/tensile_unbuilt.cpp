#include "generator/config/tensile_unbuilt.hpp"

namespace tilesmith {

const std::vector<std::string>& unbuilt_names() {
  static const std::vector<std::string> names = split(
      "AllowNoFreeDims ConvolutionConfig CustomKernelName Fp16AltImpl Fp16AltImplRound FusedA2A FusedGemmA2A "
      "IndexAssignmentsA IndexAssignmentsB MirrorDimsA MirrorDimsB MirrorDimsMXSA "
      "MirrorDimsMXSB MirrorDimsMetadata NumIndicesC OutputPeerD PartialRMS PartialRMSQuant "
      "PartialRMSResidualAdd ScaleBlockSizeA ScaleBlockSizesA ScaleZeroPointA SetConstStrideGate "
      "StochasticRounding SwizzleTensorA SwizzleTensorB UseGateResidual UsePartialRMS UseScaleD UseScaleDVec "
      "ZeroPadA ZeroPadB",
      " ");
  return names;
}

bool is_unbuilt(const Node& entry) { return entry.key_is_among(unbuilt_names()); }

void require_off(const Node& value) {
  const auto says_no = [](const std::string& word) {
    return word.empty() || same_word(word, "Disabled") || booleans().parse(word) == false;
  };
  if (value.items().empty() || (!value.is_list() && !value.is_map() && says_no(value.text()))) return;
  throw NotYetSupported(value.place(), value.key());
}

}  // namespace tilesmith
