#include "support/cache.hpp"

#include <unistd.h>

namespace tilesmith {

fs::path cache_folder() {
  const auto from = [](const char* variable) {
    const char* value = std::getenv(variable);
    return fs::path(value != nullptr ? value : "");
  };
  if (!from("TILESMITH_CACHE").empty()) return fs::absolute(from("TILESMITH_CACHE"));
  if (!from("XDG_CACHE_HOME").empty()) return from("XDG_CACHE_HOME") / "tilesmith";
  if (!from("HOME").empty()) return from("HOME") / ".cache" / "tilesmith";
  throw std::runtime_error("no folder for compiled kernels: set TILESMITH_CACHE or HOME");
}

fs::path cached(std::string_view key, std::string_view extension, const std::function<std::string()>& make) {
  fs::path entry = cache_folder() / digest(key).append(extension);
  if (fs::exists(entry)) return entry;

  require_writable(entry);
  fs::create_directories(entry.parent_path());
  // The lock only saves work; write_file is what keeps entries whole.
  const std::string lock_path = entry.string() + ".lock";
  const FileLock lock(lock_path);
  if (!fs::exists(entry)) write_file(entry, make());
  unlink(lock_path.c_str());
  return entry;
}

}  // namespace tilesmith
