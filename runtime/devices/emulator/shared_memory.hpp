#pragma once

#include <array>
#include <boost/container/small_vector.hpp>

#include "runtime/devices/emulator/ordering.hpp"

namespace tilesmith::emulator {

// One block's shared memory, with the history that tells a race from an ordered access.
class SharedMemory {
 public:
  SharedMemory(int bytes, const ClusterOrder& order);

  // `when` is the access itself, and `known` what happened before it. Each throws a Fault or returns the
  // bytes. An access of up to 16 bytes is aligned to its size; a longer one is made of aligned 16s.
  const void* read(u32 address, u32 bytes, Epoch when, const Clock& known);
  void* write(u32 address, u32 bytes, Epoch when, const Clock& known);

  // An atomic access, of at most 8 bytes. It races with plain reads and writes, but not with its like.
  void* update(u32 address, u32 bytes, Epoch when, const Clock& known);

  // A write that was in flight now counts as made at `when`.
  void land(u32 address, u32 bytes, Epoch when);

 private:
  struct Touch {
    Epoch when;
    u32 mask;  // of the granule's bytes
  };
  using Touches = boost::container::small_vector<Touch, 2>;

  // The history of 16 bytes, in one line of the host's cache. Writes are tracked in parts as small as the
  // smallest since the last whole one.
  struct alignas(64) Granule {
    u16 part_shift = 4;
    u32 details = 0;  // counted from 1
    Epoch whole_write;
    Touches reads;  // since the last write
  };
  // What only granules with narrower accesses need.
  struct Details {
    Touches updates;  // since the last write
    std::array<Epoch, 16> writes;
  };

  Details& details_of(Granule& granule);
  Epoch* writes_of(Granule& granule) {
    return granule.part_shift == 4 ? &granule.whole_write : details_[granule.details - 1].writes.data();
  }

  void check_place(u32 address, u32 bytes, const char* verb) const;
  void check_written(u32 address, u32 bytes, Epoch when, const Clock& known);
  void check_fenced(u32 address, bool is_write, Epoch when, Epoch written, const Clock& known) const;
  void check_drained(const Touches& reads, u32 address, u32 bytes, Epoch when, const Clock& known) const;
  // Requires the touches of these bytes to be ordered before `when`.
  void check_after(const Touches& touches, bool are_writes, u32 address, u32 bytes, bool is_write, Epoch when,
                   const Clock& known) const;
  static void record(Touches& touches, Epoch when, u32 mask);
  // Requires the same of a write, after which they no longer count.
  void overwrite(Touches& touches, bool are_writes, u32 address, u32 bytes, Epoch when,
                 const Clock& known) const;
  void read_granule(u32 address, u32 bytes, Epoch when, const Clock& known);
  void write_granule(u32 address, u32 bytes, Epoch when, const Clock& known);
  [[noreturn]] void report_race(u32 address, bool is_write, Epoch when, Epoch earlier,
                                bool earlier_is_write) const;

  const ClusterOrder& order_;
  std::vector<unsigned char> data_;
  std::vector<Granule> granules_;
  std::vector<Details> details_;
};

}  // namespace tilesmith::emulator
