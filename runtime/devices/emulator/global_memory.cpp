#include "runtime/devices/emulator/global_memory.hpp"

#include <fmt/core.h>

#include "runtime/devices/emulator/ordering.hpp"

namespace tilesmith::emulator {
namespace {

bool contains(const Region& region, u64 address, u64 bytes) {
  return address >= region.address && bytes <= region.bytes &&
         address - region.address <= region.bytes - bytes;
}

u64 distance(const Region& region, u64 address) {
  if (region.address == 0) return ~u64{0};
  if (address < region.address) return region.address - address;
  return address - region.address < region.bytes ? 0 : address - region.address - region.bytes + 1;
}

[[noreturn]] void report(std::span<const Region> regions, u64 address, u64 bytes, bool is_write) {
  const char* verb = is_write ? "write" : "read";
  if (regions.empty())
    throw Fault(fmt::format("out-of-bounds {} of global memory: the launch has no operand", verb));
  const Region& nearest =
      *std::ranges::min_element(regions, {}, [&](const Region& r) { return distance(r, address); });
  const char* symptom = !contains(nearest, address, bytes) ? "out-of-bounds"
                        : is_write && !nearest.writable    ? "forbidden"
                                                           : "misaligned";
  throw Fault(fmt::format("{} {} of global memory: {} bytes at offset {} of {}, which has {}{}", symptom,
                          verb, bytes, static_cast<i64>(address - nearest.address), nearest.name,
                          nearest.bytes, nearest.writable ? "" : " and is read-only"));
}

}  // namespace

const Region& reach_global(std::span<const Region> regions, u64 address, u64 bytes, u64 alignment,
                           tsm::host::Access access) {
  const bool is_write = access == tsm::host::Access::write;
  if ((address & (alignment - 1)) == 0) {
    // A and B may be one matrix, of which only one is said to be constant.
    const Region* found = nullptr;
    for (const Region& region : regions) {
      if (!contains(region, address, bytes) || (is_write && !region.writable)) continue;
      if (found == nullptr || (region.is_constant && !is_write)) found = &region;
    }
    if (found != nullptr) return *found;
  }
  report(regions, address, bytes, is_write);
}

}  // namespace tilesmith::emulator
