#pragma once

#include <array>
#include <bit>
#include <memory>
#include <optional>

#include "runtime/model/types.hpp"

namespace tilesmith {

constexpr u64 hash_with(u64 hash, i64 part) { return (std::rotl(hash, 23) ^ part) * 0x9E3779B97F4A7C15; }

// What `find` gives, unless this thread remembers that for the key. It has 2^Bits places for each kind of
// key.
template <int Bits, class Key, class Find>
auto recalled(const Key& key, u64 hash, const Find& find) {
  using Entry = std::optional<std::pair<Key, decltype(find())>>;
  // Handlers at exit run after the thread's variables are gone, and may still multiply.
  thread_local bool is_gone = false;
  struct Recent : std::array<Entry, 1 << Bits> {
    ~Recent() { is_gone = true; }
  };
  if (is_gone) return find();
  thread_local const auto recent = std::make_unique<Recent>();
  Entry& entry = (*recent)[hash >> (64 - Bits)];
  if (!entry || entry->first != key) entry.emplace(key, find());
  return entry->second;
}

}  // namespace tilesmith
