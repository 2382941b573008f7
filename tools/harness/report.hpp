// The result of a check, for people, scripts and CI servers.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "generator/families/cases.hpp"
#include "generator/families/csr.hpp"
#include "tools/harness/coverage.hpp"
#include "tools/harness/outcome.hpp"

namespace tilesmith {

template <class AnyCase>
struct ResultOf {
  AnyCase of;
  Outcome outcome;
  std::string rerun;   // a shell command, for failures
  std::string shrunk;  // the file with a minimal failing case, if one was saved
};

using CaseResult = ResultOf<Case>;

struct CheckReport {
  DeviceInfo device;
  std::string target;
  u64 seed = 0;
  std::string shard;  // i/n, or empty
  bool is_sampled = false;
  std::vector<CaseResult> results;
  std::vector<ResultOf<CsrCase>> csr_results;
  std::vector<UnsupportedBlock> unsupported;  // each counts as one skipped case
  std::optional<Coverage> coverage;

  int count(Status status) const;

  std::string text() const;
  std::string json() const;
  std::string junit() const;
};

// What CheckReport::json() wrote, with every key that it always writes. Throws InputError.
nlohmann::ordered_json read_check_report(const std::filesystem::path& file);

}  // namespace tilesmith
