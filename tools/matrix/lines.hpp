#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "generator/config/diagnostics.hpp"
#include "support/files.hpp"

struct gzFile_s;

namespace tilesmith {

// The lines of a plain or gzipped text file, whichever way they end.
class Lines {
 public:
  static constexpr std::size_t longest = 1 << 20;

  explicit Lines(const fs::path& file);

  // Valid until the next call. Throws InputError.
  std::optional<std::string_view> next();
  const Place& place() const { return place_; }

 private:
  bool refill();

  Place place_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  bool after_return_ = false;
};

// Gzipped if its name ends in .gz.
void write_text(const fs::path& file, const std::string& text);

}  // namespace tilesmith
