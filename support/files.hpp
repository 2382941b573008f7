#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/durable.hpp"

namespace tilesmith {

// Throws, naming the file, if it cannot be read or is longer than `max_bytes`.
std::string read_file(const fs::path& path, std::size_t max_bytes = std::string::npos);

// 32 hexadecimal digits that identify `contents`.
std::string digest(std::string_view contents);

// Held by one thread of all processes at a time, and let go if its holder dies. The file lasts only as long
// as the lock, and so do the folders that were made for it, unless they have been filled. Throws if it cannot
// be made. On a file system without locks, it holds nobody back.
class FileLock {
 public:
  explicit FileLock(fs::path path);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  fs::path path_;
  std::vector<fs::path> new_folders_;
  Descriptor file_;
};

// $TMPDIR, else /tmp.
fs::path temporary_root();

class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

  // As write_file, without waiting for the disk.
  void write(const fs::path& name, std::string_view contents) const;

 private:
  fs::path path_;
};

}  // namespace tilesmith
