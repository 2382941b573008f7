// Where a library's files lie: in a folder, or in a bundle, which is all of them as one file.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

namespace tilesmith {

// Contents, by path inside the library.
using LibraryFiles = std::map<std::string, std::string>;

// Everything here throws TSM_BAD_LIBRARY, with the file and the cause.
class Store {
 public:
  Store(std::filesystem::path folder_or_bundle);
  // The bundle must outlive the store and its copies.
  static Store in_memory(std::string_view bundle, const char* name = "the embedded library");

  Store within(const std::string& folder) const;
  std::string read(const std::string& file) const;
  std::string read_checked(const std::string& file,
                           const std::map<std::string, std::string>& checksums) const;

  // For messages.
  std::string name() const { return name_; }
  std::string how_to_migrate() const;
  [[noreturn]] void fail(const std::string& file, const std::string& cause) const;

 private:
  class Bundle;
  Store() = default;

  std::filesystem::path name_;
  std::filesystem::path whole_;  // the name of the outermost library; empty for one in memory
  std::filesystem::path root_;   // an absolute folder, or one inside the bundle
  std::shared_ptr<const Bundle> bundle_;
};

std::string bundle_of(const LibraryFiles& files);

// Whether it starts as a bundle does.
bool is_bundle(const std::filesystem::path& file);

// It finds damage, and is no defence against forgery.
std::string checksum(std::string_view contents);

}  // namespace tilesmith
