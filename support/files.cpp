#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <cstring>
#include <fstream>

namespace tilesmith {
namespace {

[[noreturn]] void fail(const fs::path& path, std::string_view action, std::string_view cause) {
  throw std::runtime_error(fmt::format("{}: cannot {}: {}", path.string(), action, cause));
}

// Pipes and devices, such as /dev/stdout, are written in place: a rename would replace them.
bool is_stream(const fs::path& path) { return fs::exists(path) && !fs::is_regular_file(path); }

}  // namespace

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail(path, "read", std::strerror(errno));
  std::string contents;
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    contents.append(block.data(), file.gcount());
    if (contents.size() > max_bytes)
      fail(path, "read", fmt::format("over the limit of {} MiB", max_bytes >> 20));
  }
  if (file.bad()) fail(path, "read", std::strerror(errno));
  return contents;
}

void require_writable(const fs::path& path) {
  if (fs::is_directory(path)) fail(path, "write", "it is a folder");
  fs::path existing = fs::absolute(path);
  while (!fs::exists(existing)) existing = existing.parent_path();
  if (existing != fs::absolute(path) && !fs::is_directory(existing)) {
    fail(path, "write", existing.string() + " is not a folder");
  }
  if (access(existing.c_str(), W_OK) != 0) fail(path, "write", std::strerror(errno));
}

void write_file(const fs::path& path, std::string_view contents) {
  require_writable(path);
  const fs::path target = is_stream(path) ? path : fs::weakly_canonical(fs::absolute(path));
  const fs::path draft =
      is_stream(path) ? path : fs::path(fmt::format("{}.{}.part", target.string(), gettid()));
  fs::create_directories(fs::absolute(target).parent_path());
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (!file) {
    const std::string cause = std::strerror(errno);
    if (draft != target) unlink(draft.c_str());
    fail(path, "write", cause);
  }
  if (draft != target) fs::rename(draft, target);
}

std::string digest(std::string_view contents) {
  const boost::uuids::name_generator_sha1 hash(boost::uuids::uuid{});
  std::string text = to_string(hash(contents.data(), contents.size()));
  std::erase(text, '-');
  return text;
}

FileLock::FileLock(const fs::path& path) : file_(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) {
  if (file_ >= 0) flock(file_, LOCK_EX);
}

FileLock::~FileLock() {
  if (file_ >= 0) close(file_);
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "tilesmith-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail(pattern, "create", std::strerror(errno));
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace tilesmith
