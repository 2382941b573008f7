// Units are types: adding bytes to elements, or logical to stored K, does not compile.
#pragma once

#include "tsm/base.h"

namespace tsm {

template <class Unit>
struct Quantity {
  i64 value;

  TSM_FUNCTION constexpr Quantity operator+(Quantity other) const { return {value + other.value}; }
  TSM_FUNCTION constexpr Quantity operator*(i64 factor) const { return {value * factor}; }
  TSM_FUNCTION constexpr Quantity operator/(i64 divisor) const { return {value / divisor}; }
  TSM_FUNCTION constexpr i64 operator/(Quantity other) const { return value / other.value; }
  TSM_FUNCTION constexpr Quantity operator%(Quantity other) const { return {value % other.value}; }
  TSM_FUNCTION constexpr bool operator<(Quantity other) const { return value < other.value; }
};

using Bytes = Quantity<struct BytesUnit>;
using Elements = Quantity<struct ElementsUnit>;
using LogicalK = Quantity<struct LogicalKUnit>;  // along K as the product sees it
using StoredK = Quantity<struct StoredKUnit>;    // along K among the values that 2:4 keeps

// The element of memory whose type is not known yet. It has no size, so only bytes can be added.
struct Untyped;

// Kernels hold no raw pointers: every access is a load() or store(), which the emulator checks.
template <class T>
struct Global {
  u64 address;

  template <class Other>
  TSM_FUNCTION Global<Other> as() const {
    return {address};
  }
  TSM_FUNCTION Global operator+(Bytes offset) const { return {address + offset.value}; }
  TSM_FUNCTION Global operator+(Elements offset) const { return {address + offset.value * sizeof(T)}; }
  TSM_FUNCTION bool is_aligned(u64 bytes) const { return address % bytes == 0; }
  TSM_FUNCTION explicit operator bool() const { return address != 0; }
};

template <class T>
struct Shared {
  u32 address;

  template <class Other>
  TSM_FUNCTION Shared<Other> as() const {
    return {address};
  }
  TSM_FUNCTION Shared operator+(Bytes offset) const { return {address + static_cast<u32>(offset.value)}; }
  TSM_FUNCTION Shared operator[](int index) const { return {address + index * static_cast<u32>(sizeof(T))}; }
};

// The hardware's headers define it.
template <class T>
TSM_FUNCTION T load(Global<T> from);

}  // namespace tsm
