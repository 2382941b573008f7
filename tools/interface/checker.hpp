// What check needs of an operation. generate takes its cases from here too.
#pragma once

#include "tools/harness/worker.hpp"
#include "tools/interface/any_case.hpp"

namespace tilesmith {

// An operation's blocks of a config, expanded.
struct ExpandedGrid {
  Cases cases;
  std::set<std::string> configs;        // the files that have such a block
  std::vector<fs::path> data_files;     // that its problems name
  std::vector<std::string> rejections;  // how many cases each rule rejected, a line each
};

struct SampleOptions {
  int per_kernel;  // or 0, for as many cases as fit in the seconds
  double seconds;
  bool on_emulator;
  int jobs;
  u64 seed;
};

struct Sample {
  double whole_seconds;      // estimated, for all the cases
  std::vector<bool> chosen;  // all, if they fit
};

struct Coverage {
  std::size_t supported = 0;
  std::size_t missing = 0;
  std::vector<std::string> gaps;      // "sm_90a wgmma, 2:4 B: GSU > 1 with batch > 1"
  std::vector<CaseSettings> closing;  // few cases that cross all the missing pairs, if asked for
};

class Checker {
 public:
  virtual ~Checker() = default;

  // `multiprocessors` are those of the device that will run the cases, if one will. Throws InputError.
  virtual ExpandedGrid expand(Config& config, const Target& target,
                              std::optional<int> multiprocessors) const = 0;

  // What --edges adds to these.
  virtual Cases edge_cases(const Cases& cases, const Target& target) const = 0;

  virtual std::unique_ptr<Runner> new_runner(Device& device, const Templates& templates,
                                             u64 guard_bytes) const = 0;

  // A text that is the same for the same cases, in whichever folder their files lie.
  virtual std::string identity(const Cases& cases) const {
    std::string text;
    for (const CasePointer& each : cases) text += each->description() + "\n";
    return text;
  }

  // Without these two, every case runs, and none counts towards coverage.
  virtual Sample sample(const Cases& cases, const SampleOptions& /*options*/) const {
    return {0, std::vector<bool>(cases.size(), true)};
  }
  virtual Coverage coverage(const Cases& /*passed*/, const Target& /*target*/, bool /*with_closing*/) const {
    return {};
  }
};

}  // namespace tilesmith
