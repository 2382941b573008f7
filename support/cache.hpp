#pragma once

#include <functional>

#include "support/files.hpp"

namespace tilesmith {

// $TILESMITH_CACHE, else tilesmith/ in the user's cache folder. If that one cannot be written, it is the
// user's own folder among the temporary files.
fs::path cache_folder();

struct CacheEntry {
  fs::path file;  // it has a checksum after the contents
  std::string contents;
};

// What the cache has for `key`. If that is missing or damaged, one of all the processes that ask for it calls
// `make`, and the others wait. Throws if the cache cannot take it.
CacheEntry cached_entry(std::string_view key, std::string_view extension,
                        const std::function<std::string()>& make);

inline std::string cached(std::string_view key, std::string_view extension,
                          const std::function<std::string()>& make) {
  return cached_entry(key, extension, make).contents;
}

inline fs::path cached_file(std::string_view key, std::string_view extension,
                            const std::function<std::string()>& make) {
  return cached_entry(key, extension, make).file;
}

// A lock that the users of one cache share. Throws if the cache cannot take it.
FileLock cache_lock(const std::string& name);

}  // namespace tilesmith
