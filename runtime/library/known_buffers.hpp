// A product cannot wait to read the header of a compressed operand. So the process remembers the headers of
// the buffers that its libraries wrote or inspected, by their addresses.
#pragma once

#include <bit>
#include <shared_mutex>
#include <unordered_map>

#include "runtime/model/matrix.hpp"

namespace tilesmith {

class KnownBuffers {
 public:
  // Every format's has this size.
  using Header = std::array<char, tsm::sparse24::header_bytes>;

  static KnownBuffers& of_process();

  template <class KindOfHeader>
  void remember(const void* buffer, const KindOfHeader& header) {
    remember_bytes(address_of(buffer), std::bit_cast<Header>(header));
  }

  // Memory may have been reused since.
  std::optional<Header> recall(u64 buffer) const;

 private:
  void remember_bytes(u64 buffer, const Header& header);

  mutable std::shared_mutex mutex_;
  std::unordered_map<u64, Header> headers_;
};

}  // namespace tilesmith
