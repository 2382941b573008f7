#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tilesmith {

namespace fs = std::filesystem;

// Throws, naming the file, if it cannot be read or is longer than `max_bytes`.
std::string read_file(const fs::path& path, std::size_t max_bytes = std::string::npos);

// Readers see the old contents or the new, never a part. Creates missing folders.
void write_file(const fs::path& path, std::string_view contents);

// Throws what write_file would, so that a long run can fail before it starts.
void require_writable(const fs::path& path);

// 32 hexadecimal digits that identify `contents`.
std::string digest(std::string_view contents);

// Held by one thread of all processes at a time, and let go if its holder dies. Where the file cannot be
// made, it holds nobody back.
class FileLock {
 public:
  explicit FileLock(const fs::path& path);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  int file_;
};

class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

}  // namespace tilesmith
