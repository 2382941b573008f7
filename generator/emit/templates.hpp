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

  // One source for each plan, all from one Python process.
  std::vector<std::string> render(const std::vector<KernelPlan>& plans) const;

 private:
  fs::path folder_;
  Headers headers_;
  std::string headers_digest_;
};

// $TILESMITH_PYTHON, else the Python with Jinja2 that the build found.
std::string python_program();

}  // namespace tilesmith
