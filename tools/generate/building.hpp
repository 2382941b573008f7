// Builds and writes the libraries of generate, tune and merge.
#pragma once

#include "generator/library/library_writer.hpp"
#include "tools/common/source_options.hpp"
#include "tools/interface/result_format.hpp"

namespace tilesmith {

// A library with the winners of tuning.
class TunedLibrary {
 public:
  explicit TunedLibrary(const Target& target) : target_(target), plan_(target) {}

  // As ResultFormat::add_to. Notes the kernels that are left out.
  Contribution add(const Operation& operation, const Results& results, const Cases& cases,
                   std::optional<int> max_kernels = {});

  // Prints the compiler's warnings. With `strict` they are errors, and there is no library.
  std::optional<BuiltLibrary> build(const SourceOptions& options, bool strict) const;

  LibraryPlan& plan() { return plan_; }

 private:
  const Target& target_;
  LibraryPlan plan_;
  std::vector<Winner> winners_;
};

// Writes them as one library, and says so.
void publish_libraries(const std::vector<BuiltLibrary>& libraries, const FolderLock& lock);
void publish_bundle(const std::vector<BuiltLibrary>& libraries, const fs::path& file);

// A tuned shape may leave a library only if it can be built again. Throws, ending with `remedy`, if a table
// that is to be replaced has one that is not among the results.
void require_tuning_kept(const fs::path& folder, const std::vector<std::string>& targets,
                         const Results& results, std::string_view remedy);

}  // namespace tilesmith
