#pragma once

#include <map>

#include "generator/families/family.hpp"
#include "support/files.hpp"

namespace tilesmith {

// Header names, as kernels include them, with their text.
using Headers = std::map<std::string, std::string>;

// A folder of kernel templates.
class Templates {
 public:
  // An empty path means the templates that came with the program.
  explicit Templates(const fs::path& folder = {});

  const fs::path& folder() const { return folder_; }
  const Headers& headers() const { return headers_; }
  const std::string& headers_digest() const { return headers_digest_; }

  // The same, but sources may also include the headers of this subfolder.
  Templates with_headers_of(const fs::path& subfolder) const;

  // One source for each plan, all from one Python process.
  std::vector<std::string> render(const std::vector<KernelPlan>& plans) const;

 private:
  void add_headers(const fs::path& include);

  fs::path folder_;
  Headers headers_;
  std::string headers_digest_;
};

// $TILESMITH_PYTHON, else the Python with Jinja2 that the build found.
std::string python_program();

}  // namespace tilesmith
