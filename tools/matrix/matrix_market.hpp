// Matrix Market files, as NIST defines them and as people write them.
#pragma once

#include <filesystem>

#include "generator/config/diagnostics.hpp"
#include "tools/matrix/entries.hpp"

namespace tilesmith {

struct Banner {
  enum class Field { real, integer, complex, pattern };
  enum class Symmetry { general, symmetric, skew, hermitian };

  bool is_array = false;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;

  std::string format() const { return is_array ? "array" : "coordinate"; }
  // The first row that a column of the file lists.
  i64 first_row(i64 column) const {
    return symmetry == Symmetry::general ? 0 : symmetry == Symmetry::skew ? column + 1 : column;
  }
};

constexpr Names<Banner::Field, 4> names(Banner::Field /*tag*/) {
  using enum Banner::Field;
  return {{{real, "real"}, {integer, "integer"}, {complex, "complex"}, {pattern, "pattern"}}};
}
constexpr Names<Banner::Symmetry, 4> names(Banner::Symmetry /*tag*/) {
  using enum Banner::Symmetry;
  return {
      {{general, "general"}, {symmetric, "symmetric"}, {skew, "skew-symmetric"}, {hermitian, "hermitian"}}};
}

struct MarketFile {
  Banner banner;
  Entries entries;  // with the mirrored half, with duplicates, and without an array's zeros
};

// Memory grows with what the file holds, and not with what it claims. Throws InputError.
MarketFile read_matrix_market(const std::filesystem::path& file, Notes& notes);

// The entries have no duplicates, and have the banner's symmetry. A field that cannot hold them is widened.
void write_matrix_market(const std::filesystem::path& file, Banner banner, const Entries& entries);

}  // namespace tilesmith
