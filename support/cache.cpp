#include "support/cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace tilesmith {
namespace {

constexpr std::size_t seal_bytes = 32;

// Entries without a seal have other names, so that releases can share a cache.
std::string entry_name(std::string_view key, std::string_view extension) {
  return digest(std::string("sealed\n").append(key)).append(extension);
}

fs::path path_in(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? fs::absolute(value) : fs::path();
}

// Empty for a user without a home.
fs::path usual_cache() {
  if (fs::path named = path_in("TILESMITH_CACHE"); !named.empty()) return named;
  if (const fs::path all = path_in("XDG_CACHE_HOME"); !all.empty()) return all / "tilesmith";
  return path_in("HOME").empty() ? fs::path() : path_in("HOME") / ".cache" / "tilesmith";
}

bool may_write_in(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  return !failure && access(folder.c_str(), W_OK | X_OK) == 0;
}

// Its code will be run, so nobody else may have made the folder, or write in it.
fs::path temporary_cache() {
  fs::path folder = temporary_root() / ("tilesmith-cache-" + std::to_string(geteuid()));
  mkdir(folder.c_str(), 0700);
  struct stat found {};
  if (lstat(folder.c_str(), &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
      (found.st_mode & (S_IWGRP | S_IWOTH)) == 0)
    return folder;
  throw std::runtime_error("no folder for compiled kernels: the home cannot be written, and " +
                           folder.string() + " is not this user's own; name one in TILESMITH_CACHE");
}

// It covers the name too, or another entry's file would pass for this one.
std::string seal_of(const fs::path& entry, std::string_view contents) {
  return digest(entry.filename().string().append(contents));
}

std::optional<std::string> verified(const fs::path& entry) {
  try {
    if (!fs::is_regular_file(entry)) return std::nullopt;
    std::string contents = read_file(entry);
    const std::string seal = contents.substr(contents.size() - std::min(contents.size(), seal_bytes));
    contents.resize(contents.size() - seal.size());
    if (seal == seal_of(entry, contents)) return contents;
  } catch (const std::runtime_error&) {  // unreadable, or just deleted
  }
  return std::nullopt;
}

template <class Action>
auto writing_to_cache(const Action& action) {
  try {
    return action();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("the cache of compiled kernels is not usable: ") + error.what() +
                             "; name another folder in TILESMITH_CACHE");
  }
}

}  // namespace

fs::path cache_folder() {
  fs::path usual = usual_cache();
  if (!path_in("TILESMITH_CACHE").empty() || (!usual.empty() && may_write_in(usual))) return usual;
  return temporary_cache();
}

FileLock cache_lock(const std::string& name) {
  return writing_to_cache([&] { return FileLock(cache_folder() / name); });
}

CacheEntry cached_entry(std::string_view key, std::string_view extension,
                        const std::function<std::string()>& make) {
  const std::string name = entry_name(key, extension);
  // A home that cannot be written may have been filled before, as an image's is.
  if (const fs::path usual = usual_cache(); !usual.empty()) {
    if (std::optional<std::string> found = verified(usual / name)) return {usual / name, std::move(*found)};
  }
  const fs::path entry = cache_folder() / name;
  const FileLock lock = cache_lock(name + ".lock");
  if (std::optional<std::string> found = verified(entry)) return {entry, std::move(*found)};

  std::string contents = make();
  // Nothing waits for the disk: what a power cut damages is made again.
  writing_to_cache([&] {
    create_folders(entry.parent_path());
    fs::remove(entry);
    Draft(entry, contents + seal_of(entry, contents)).commit();
  });
  return {entry, std::move(contents)};
}

}  // namespace tilesmith
