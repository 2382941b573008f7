#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fstream>

namespace tilesmith {
namespace {

bool has_name(const Descriptor& file, const fs::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_on(path, "read");
  std::string contents;
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    contents.append(block.data(), file.gcount());
    if (contents.size() > max_bytes)
      fail_on(path, "read", fmt::format("over the limit of {} MiB", max_bytes >> 20));
  }
  if (file.bad()) fail_on(path, "read");
  return contents;
}

std::string digest(std::string_view contents) {
  const boost::uuids::name_generator_sha1 hash(boost::uuids::uuid{});
  std::string text = to_string(hash(contents.data(), contents.size()));
  std::erase(text, '-');
  return text;
}

FileLock::FileLock(fs::path path) : path_(std::move(path)) {
  const fs::path folder = path_.parent_path();
  // The holder before us removes the file, and perhaps its folder. Then all that waited start again.
  for (int vanished = 0; !has_name(file_, path_);) {
    std::ranges::move(create_folders(folder), std::back_inserter(new_folders_));
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!file_.is_open() && errno == EACCES)  // it may be another user's
      file_ = Descriptor(open(path_.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!file_.is_open() && (errno != ENOENT || ++vanished > 10)) fail_on(folder, "write");
    TEMP_FAILURE_RETRY(flock(file_.get(), LOCK_EX));
  }
}

FileLock::~FileLock() {
  unlink(path_.c_str());
  for (auto folder = new_folders_.rbegin(); folder != new_folders_.rend(); ++folder) rmdir(folder->c_str());
  flock(file_.get(), LOCK_UN);  // closing would not do it, if another thread has forked meanwhile
}

fs::path temporary_root() {
  const char* const chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? fs::absolute(chosen) : "/tmp";
}

TemporaryFolder::TemporaryFolder() {
  const fs::path parent = temporary_root();
  std::string pattern = parent / "tilesmith-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    fail_on(parent, "hold temporary files (TMPDIR names another folder)");
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void TemporaryFolder::write(const fs::path& name, std::string_view contents) const {
  const fs::path file = path_ / name;
  std::error_code failure;
  fs::create_directories(file.parent_path(), failure);
  if (failure) fail_on(file, "write", failure.message());
  Draft(file, contents).commit();
}

}  // namespace tilesmith
