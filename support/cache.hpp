#pragma once

#include <functional>

#include "support/files.hpp"

namespace tilesmith {

// $TILESMITH_CACHE, else tilesmith/ in the user's cache folder.
fs::path cache_folder();

// The path of the cache entry for `key`. If it is missing, one of all the processes that ask for it calls
// `make`, and the others wait. An entry appears whole or not at all.
fs::path cached(std::string_view key, std::string_view extension, const std::function<std::string()>& make);

}  // namespace tilesmith
