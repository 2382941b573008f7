#include "runtime/library/known_buffers.hpp"

#include <mutex>

namespace tilesmith {

// It is never destroyed, since handlers at exit may still multiply.
KnownBuffers& KnownBuffers::of_process() {
  static auto* const all = new KnownBuffers;
  return *all;
}

void KnownBuffers::remember_bytes(u64 buffer, const Header& header) {
  constexpr std::size_t most_buffers = 1 << 15;
  const std::lock_guard lock(mutex_);
  if (headers_.size() == most_buffers) headers_.clear();
  headers_[buffer] = header;
}

std::optional<KnownBuffers::Header> KnownBuffers::recall(u64 buffer) const {
  const std::shared_lock lock(mutex_);
  const auto known = headers_.find(buffer);
  return known != headers_.end() ? std::optional(known->second) : std::nullopt;
}

}  // namespace tilesmith
