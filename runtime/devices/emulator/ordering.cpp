#include "runtime/devices/emulator/ordering.hpp"

namespace tilesmith::emulator {

namespace {

TSM_WIDE_VECTORS void keep_later(u32* times, const u32* others, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) times[i] = std::max(times[i], others[i]);
}

TSM_WIDE_VECTORS void keep_earlier(u32* times, const u32* others, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) times[i] = std::min(times[i], others[i]);
}

bool knows_next(const std::vector<u32>& times, Epoch after, const Clock& known) {
  const auto next = std::ranges::lower_bound(times, after.time);
  return next != times.end() && known.knows({after.agent, *next});
}

}  // namespace

u32* Clock::unshared() {
  if (times_.use_count() > 1) {
    std::shared_ptr<u32[]> copy(new u32[agents_]);
    std::copy_n(times_.get(), agents_, copy.get());
    times_ = std::move(copy);
  }
  return times_.get();
}

void Clock::learn(const Clock& other) {
  if (other.times_ != times_) keep_later(unshared(), other.times_.get(), agents_);
  if (other.own_.time != 0) learn(other.own_);
}

void Clock::synchronise(std::span<Clock* const> clocks) {
  Clock all = *clocks.front();
  u32* const times = all.unshared();
  const u32* merged = clocks.front()->times_.get();
  for (const Clock* clock : clocks) {
    if (clock->times_.get() != merged) keep_later(times, merged = clock->times_.get(), all.agents_);
    times[clock->own_.agent] = clock->own_.time;
  }
  for (Clock* clock : clocks) {
    clock->times_ = all.times_;
    clock->tick();
  }
}

Clock Clock::common_to(std::span<Clock* const> clocks) {
  Clock common(clocks.front()->agents_);
  u32* const times = common.times_.get();
  std::fill_n(times, common.agents_, Epoch::in_flight);
  for (const Clock* clock : clocks) {
    const u32 own = std::min(times[clock->own_.agent], clock->own_.time);
    keep_earlier(times, clock->times_.get(), common.agents_);
    times[clock->own_.agent] = own;
  }
  return common;
}

bool ClusterOrder::is_fenced(Epoch written, const Clock& known) const {
  return knows_next(agents[written.agent].fences, written, known);
}

bool ClusterOrder::is_drained(Epoch read, const Clock& known) const {
  return finished.knows(read) || knows_next(agents[read.agent].drains, read, known);
}

}  // namespace tilesmith::emulator
