#include "tools/tune/publish.hpp"

#include <fmt/core.h>

#include "tools/generate/building.hpp"

namespace tilesmith {

void publish_results(const Results& results, std::map<const Operation*, Cases> untuned, TuningFolder& folder,
                     const PublishOptions& options, const SourceOptions& source, const Target& target) {
  TunedLibrary library(target);
  std::map<const Operation*, std::string> winner_lines;
  for (const Operation& operation : tuned_operations()) {
    const Contribution own = library.add(operation, results, untuned[&operation], options.max_kernels);
    for (const Winner& winner : own.winners)
      fmt::print("{:10.2f} us  {}\n", winner.microseconds, winner.description);
    winner_lines[&operation] = own.winner_lines;
  }
  folder.publish(library.build(source, false).value(), winner_lines);
}

}  // namespace tilesmith
