#pragma once

#include "generator/table/csr_results.hpp"
#include "tools/cli/workload.hpp"

namespace tilesmith {

// Writes the library of one GPU's results, and winners.jsonl. `untuned` problems get the cost model's choice.
void publish_results(const std::vector<TuningResult>& results, const std::vector<CsrResult>& csr_results,
                     const std::vector<Problem>& untuned, const PublishOptions& options,
                     const SourceOptions& source, const Target& target);

}  // namespace tilesmith
