#include "runtime/devices/emulator/shared_memory.hpp"

#include <fmt/core.h>

#include <bit>
#include <tuple>

namespace tilesmith::emulator {
namespace {

std::string describe(const Agent& agent) {
  switch (agent.kind) {
    case Agent::Kind::thread: return fmt::format("thread {}", agent.thread);
    case Agent::Kind::copy: return "an asynchronous copy";
    case Agent::Kind::product: return fmt::format("a product of the warpgroup at thread {}", agent.thread);
    case Agent::Kind::store: return fmt::format("an asynchronous store of thread {}", agent.thread);
  }
  return {};
}

}  // namespace

SharedMemory::SharedMemory(int bytes, const ClusterOrder& order)
    : order_(order), data_(bytes), granules_(tsm::ceil_div(bytes, 16)) {
  details_.reserve(granules_.size());
}

SharedMemory::Details& SharedMemory::details_of(Granule& granule) {
  if (granule.details == 0) {
    details_.emplace_back();
    granule.details = details_.size();
  }
  return details_[granule.details - 1];
}

void SharedMemory::check_place(u32 address, u32 bytes, const char* verb) const {
  if (u64{address} + bytes > data_.size()) {
    throw Fault(
        fmt::format("out-of-bounds {} of shared memory: {} bytes at offset {}, in a block that has {}", verb,
                    bytes, address, data_.size()));
  }
  if ((address & (std::min(bytes, 16U) - 1)) != 0) {
    throw Fault(fmt::format("misaligned {} of shared memory: {} bytes at offset {}", verb, bytes, address));
  }
}

void SharedMemory::report_race(u32 address, bool is_write, Epoch when, Epoch earlier,
                               bool earlier_is_write) const {
  const auto agent_of = [&](Epoch epoch) {
    return epoch.time == Epoch::in_flight ? Agent{Agent::Kind::copy} : order_.agents[epoch.agent];
  };
  const Agent now = agent_of(when);
  const Agent before = agent_of(earlier);
  const char* symptom = "missing barrier";
  if (order_.finished.knows(earlier)) {
    symptom = "a relaxed cluster barrier publishes no writes";
  } else if (!is_write && before.kind == Agent::Kind::copy) {
    symptom = "use of an asynchronous copy before its wait";
  } else if (is_write && (now.kind != Agent::Kind::thread || before.kind != Agent::Kind::thread)) {
    symptom = "reuse of a stage too early";
  }
  throw Fault(fmt::format("{}: {} {} shared memory at offset {}, and nothing orders that after the {} by {}",
                          symptom, describe(now), is_write ? "writes" : "reads", address,
                          earlier_is_write ? "write" : "read", describe(before)));
}

void SharedMemory::check_written(u32 address, u32 bytes, Epoch when, const Clock& known) {
  Granule& granule = granules_[address / 16];
  const Epoch* const writes = writes_of(granule);
  const bool is_asynchronous = order_.agents[when.agent].kind != Agent::Kind::thread;
  const u32 last = (address % 16 + bytes - 1) >> granule.part_shift;
  for (u32 part = address % 16 >> granule.part_shift; part <= last; ++part) {
    const Epoch written = writes[part];
    if (written.time == 0) {
      throw Fault(fmt::format(
          "read of shared memory never written, at offset {}: no write, or a missing barrier after it",
          address));
    }
    if (!known.knows(written)) report_race(address, false, when, written, true);
    if (is_asynchronous) check_fenced(address, false, when, written, known);
  }
}

void SharedMemory::check_fenced(u32 address, bool is_write, Epoch when, Epoch written,
                                const Clock& known) const {
  const Agent& writer = order_.agents[written.agent];
  if (writer.kind != Agent::Kind::thread || written.time == 0 || order_.is_fenced(written, known)) return;
  throw Fault(fmt::format("missing fence_async_proxy: {} {} shared memory at offset {}, written by {}",
                          describe(order_.agents[when.agent]), is_write ? "writes" : "reads", address,
                          describe(writer)));
}

void SharedMemory::check_drained(const Touches& reads, u32 address, u32 bytes, Epoch when,
                                 const Clock& known) const {
  for (const Touch& read : reads) {
    const Agent& reader = order_.agents[read.when.agent];
    if (reader.kind != Agent::Kind::thread || (read.mask & byte_mask(address, bytes)) == 0 ||
        !known.knows(read.when) || order_.is_drained(read.when, known))
      continue;
    throw Fault(fmt::format(
        "missing fence_async_proxy: {} writes shared memory at offset {}, which {} may still be loading",
        describe(order_.agents[when.agent]), address, describe(reader)));
  }
}

void SharedMemory::check_after(const Touches& touches, bool are_writes, u32 address, u32 bytes, bool is_write,
                               Epoch when, const Clock& known) const {
  const u32 mask = byte_mask(address, bytes);
  for (const Touch& touch : touches) {
    if ((touch.mask & mask) == 0 || known.knows(touch.when)) continue;
    if (are_writes || !order_.finished.knows(touch.when))
      report_race(address, is_write, when, touch.when, are_writes);
  }
}

void SharedMemory::record(Touches& touches, Epoch when, u32 mask) {
  if (!touches.empty() && touches.back().when.agent == when.agent && touches.back().mask == mask) {
    touches.back().when = when;
  } else {
    touches.push_back({when, mask});
  }
}

void SharedMemory::read_granule(u32 address, u32 bytes, Epoch when, const Clock& known) {
  Granule& granule = granules_[address / 16];
  check_written(address, bytes, when, known);
  if (granule.details != 0)
    check_after(details_of(granule).updates, true, address, bytes, false, when, known);
  record(granule.reads, when, byte_mask(address, bytes));
}

void* SharedMemory::update(u32 address, u32 bytes, Epoch when, const Clock& known) {
  check_place(address, bytes, "update");
  Granule& granule = granules_[address / 16];
  check_written(address, bytes, when, known);
  check_after(granule.reads, false, address, bytes, true, when, known);
  record(details_of(granule).updates, when, byte_mask(address, bytes));
  return &data_[address];
}

void SharedMemory::overwrite(Touches& touches, bool are_writes, u32 address, u32 bytes, Epoch when,
                             const Clock& known) const {
  check_after(touches, are_writes, address, bytes, true, when, known);
  if (bytes == 16) return touches.clear();
  for (Touch& touch : touches) touch.mask &= ~byte_mask(address, bytes);
  touches.erase(std::ranges::remove(touches, 0, &Touch::mask).begin(), touches.end());
}

void SharedMemory::write_granule(u32 address, u32 bytes, Epoch when, const Clock& known) {
  Granule& granule = granules_[address / 16];
  const bool is_asynchronous = order_.agents[when.agent].kind != Agent::Kind::thread;
  if (is_asynchronous) check_drained(granule.reads, address, bytes, when, known);
  overwrite(granule.reads, false, address, bytes, when, known);
  if (granule.details != 0) overwrite(details_of(granule).updates, true, address, bytes, when, known);

  const u32 shift = std::countr_zero(bytes);
  if (shift < granule.part_shift) {
    std::array<Epoch, 16>& parts = details_of(granule).writes;
    const Epoch* const larger = writes_of(granule);
    for (u32 part = 16 >> shift; part-- > 0;) parts[part] = larger[part >> (granule.part_shift - shift)];
    granule.part_shift = shift;
  }
  Epoch* const writes = writes_of(granule);
  const u32 last = (address % 16 + bytes - 1) >> granule.part_shift;
  for (u32 part = address % 16 >> granule.part_shift; part <= last; ++part) {
    if (!known.knows(writes[part])) report_race(address, true, when, writes[part], true);
    if (is_asynchronous) check_fenced(address, true, when, writes[part], known);
    writes[part] = when;
  }
  if (bytes == 16) std::tie(granule.part_shift, granule.whole_write) = std::pair(4, when);
}

const void* SharedMemory::read(u32 address, u32 bytes, Epoch when, const Clock& known) {
  check_place(address, bytes, "read");
  for (u32 done = 0; done < bytes; done += 16)
    read_granule(address + done, std::min(bytes, 16U), when, known);
  return &data_[address];
}

void* SharedMemory::write(u32 address, u32 bytes, Epoch when, const Clock& known) {
  check_place(address, bytes, "write");
  for (u32 done = 0; done < bytes; done += 16)
    write_granule(address + done, std::min(bytes, 16U), when, known);
  return &data_[address];
}

void SharedMemory::land(u32 address, u32 bytes, Epoch when) {
  Granule& granule = granules_[address / 16];
  std::fill_n(writes_of(granule) + (address % 16 >> granule.part_shift), bytes >> granule.part_shift, when);
}

}  // namespace tilesmith::emulator
