#pragma once

#include "generator/families/family.hpp"
#include "support/kernel_source.hpp"

namespace tilesmith {

// The folder of the templates, configs and library that came with the program.
fs::path installed_data();

// A folder of kernel templates.
class Templates {
 public:
  // An empty path means the templates that came with the program.
  explicit Templates(const fs::path& folder = {});

  const fs::path& folder() const { return folder_; }
  const Headers& headers() const { return headers_; }

  // The same, but sources may also include the headers of this subfolder.
  Templates with_headers_of(const fs::path& subfolder) const;

  // One source for each plan, all from one Python process.
  std::vector<std::string> render(const std::vector<KernelPlan>& plans) const;

  // A rendered text as the target's compiler gets it.
  KernelSource source_for(const Target& target, const std::string& text) const;

  // The same for the text of such a source, as a library stores it.
  KernelSource with_headers(const Target& target, const std::string& text) const;

 private:
  void add_headers(const fs::path& include);

  fs::path folder_;
  Headers headers_;
};

// $TILESMITH_PYTHON, else the Python with Jinja2 that the build found.
std::string python_program();

}  // namespace tilesmith
