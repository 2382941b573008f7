#include "runtime/library/store.hpp"

#include <tilesmith/tilesmith.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <functional>
#include <mutex>
#include <sstream>
#include <utility>

#include "runtime/model/error.hpp"

namespace tilesmith {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view bundle_tag = "tilesmith-bundle";
constexpr int bundle_version = 1;

// Bytes that any thread may read.
struct Medium {
  std::size_t size;
  std::function<std::string(std::size_t offset, std::size_t count)> read;
};

// The file stays open, so a bundle may be replaced while a program uses it.
Medium open_file(const fs::path& path) {
  struct Open {
    std::ifstream stream;
    std::mutex seeking;
  };
  std::error_code failure;
  std::ignore = fs::file_size(path, failure);
  if (failure) throw std::invalid_argument(failure.message());
  const auto file = std::make_shared<Open>();
  file->stream.open(path, std::ios::binary | std::ios::ate);
  if (!file->stream) throw std::invalid_argument(std::strerror(errno));
  const std::size_t size =
      file->stream.tellg();  // of what was opened: the name may have gone to another file
  return {size, [file](std::size_t offset, std::size_t count) {
            std::string bytes(count, '\0');
            const std::lock_guard lock(file->seeking);
            file->stream.clear();
            if (!file->stream.seekg(offset).read(bytes.data(), count))
              throw std::invalid_argument("it cannot be read to its end");
            return bytes;
          }};
}

std::string for_shell(const fs::path& path) {
  std::string word = "'";
  for (const char c : path.string()) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace

class Store::Bundle {
 public:
  explicit Bundle(Medium medium) : medium_(std::move(medium)) {
    std::istringstream header(medium_.read(0, std::min<std::size_t>(medium_.size, 64)));
    std::string tag;
    int version = 0;
    std::size_t index_bytes = 0;
    if (!(header >> tag >> version >> index_bytes) || tag != bundle_tag || header.get() != '\n')
      throw std::invalid_argument("it is neither a library's folder nor a tilesmith bundle");
    if (version > bundle_version)
      throw std::invalid_argument("its format version " + std::to_string(version) +
                                  " needs a newer tilesmith");

    std::size_t end = header.tellg();
    const auto take = [&](std::size_t bytes, const std::string& part) {
      if (bytes > medium_.size - end) throw std::invalid_argument("it is cut short, in " + part);
      return std::exchange(end, end + bytes);
    };
    std::istringstream index(medium_.read(take(index_bytes, "its index"), index_bytes));
    std::size_t bytes = 0;
    for (std::string file; index >> bytes && index.get() == ' ' && std::getline(index, file);)
      files_[file] = {take(bytes, file), bytes};
    if (end != medium_.size) throw std::invalid_argument("its index is damaged");
  }

  std::string read(const std::string& file) const {
    const auto found = files_.find(file);
    if (found == files_.end()) throw std::invalid_argument("the bundle lacks it");
    return medium_.read(found->second.first, found->second.second);
  }

 private:
  Medium medium_;
  std::map<std::string, std::pair<std::size_t, std::size_t>> files_;  // offset and size
};

Store::Store(fs::path folder_or_bundle) : name_(std::move(folder_or_bundle)), whole_(name_) {
  try {
    if (fs::is_regular_file(name_)) {
      bundle_ = std::make_shared<Bundle>(open_file(name_));
    } else {
      root_ = fs::absolute(name_);
    }
  } catch (const std::exception& error) {
    throw Error(TSM_BAD_LIBRARY, name() + ": " + error.what());
  }
}

Store Store::in_memory(std::string_view bundle, const char* name) {
  Store store;
  store.name_ = name;
  const auto read = [bundle](std::size_t offset, std::size_t count) {
    return std::string(bundle.substr(offset, count));
  };
  try {
    store.bundle_ = std::make_shared<Bundle>(Medium{bundle.size(), read});
  } catch (const std::invalid_argument& error) {
    throw Error(TSM_BAD_LIBRARY, store.name() + ": " + error.what());
  }
  return store;
}

Store Store::within(const std::string& folder) const {
  Store inner = *this;
  inner.name_ /= folder;
  inner.root_ /= folder;
  return inner;
}

std::string Store::read(const std::string& file) const {
  try {
    if (bundle_) return bundle_->read(root_ / file);
    const Medium whole = open_file(root_ / file);
    return whole.read(0, whole.size);
  } catch (const std::invalid_argument& error) {
    fail(file, error.what());
  }
}

std::string Store::read_checked(const std::string& file,
                                const std::map<std::string, std::string>& checksums) const {
  std::string contents = read(file);
  const auto expected = checksums.find(file);
  if (expected != checksums.end() && expected->second != checksum(contents))
    fail(file, "it is damaged, or belongs to another library");
  return contents;
}

std::string Store::how_to_migrate() const {
  if (whole_.empty())
    return "build the program again, or embed what this writes: tilesmith migrate OLD.tsm -o NEW.tsm";
  const fs::path old = fs::canonical(whole_);
  const fs::path beside = bundle_ ? fs::path(old).replace_extension("migrated" + old.extension().string())
                                  : fs::path(old.string() + ".migrated");
  return "rebuild it with: tilesmith migrate " + for_shell(old) + " -o " + for_shell(beside);
}

void Store::fail(const std::string& file, const std::string& cause) const {
  throw Error(TSM_BAD_LIBRARY, (name_ / file).string() + ": " + cause);
}

std::string bundle_of(const LibraryFiles& files) {
  std::string index;
  for (const auto& [name, contents] : files) index += std::to_string(contents.size()) + " " + name + "\n";
  std::string bundle = std::string(bundle_tag) + " " + std::to_string(bundle_version) + " " +
                       std::to_string(index.size()) + "\n" + index;
  for (const auto& [name, contents] : files) bundle += contents;
  return bundle;
}

bool is_bundle(const fs::path& file) {
  std::string start(bundle_tag.size(), '\0');
  return fs::is_regular_file(file) && std::ifstream(file).read(start.data(), start.size()) &&
         start == bundle_tag;
}

// FNV-1a.
std::string checksum(std::string_view contents) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char byte : contents) hash = (hash ^ byte) * 0x100000001B3;
  return (std::ostringstream() << std::hex << hash).str();
}

}  // namespace tilesmith
