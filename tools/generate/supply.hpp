// What the Python package asks for when it generates on demand: see runtime/on_demand/generator.hpp.
#pragma once

#include <filesystem>
#include <string>

namespace tilesmith {

struct SupplyOptions {
  std::string part;  // catalogue, supplement, code or portable
  std::string target;
  std::filesystem::path input;  // of a supplement the catalogue, and of code its source
  std::string subject;          // of a supplement its type, and of code its kernel's name
  std::string python;
  std::filesystem::path output;
};
int supply(const SupplyOptions& options);

}  // namespace tilesmith
