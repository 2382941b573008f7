// What all panels of C share is copied first. Then each lane takes a panel at a time: it copies the rest,
// multiplies, and copies the result back. So one lane's products run under the others' copies.
#include "pipeline.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "host.hpp"
#include "parts.hpp"

namespace tileblas {
namespace {

constexpr Size least_workspace = 1 << 20;
constexpr Size least_panel = 256;        // a narrower one makes poor products
constexpr Size most_staged = 128 << 10;  // kernels fetch so little over the bus sooner than a copy starts

// The matrices of a call that are on the host, and that it needs.
class Copies {
 public:
  explicit Copies(const Call& call, bool takes_a = true, bool takes_b = true, bool takes_c = true)
      : reads_c_(call.reads_c()) {
    const auto take = [&](bool is_wanted, const Matrix& matrix, const Extents& extents) {
      return is_wanted && !matrix.is_on_device
                 ? std::optional(Transfer(matrix, extents, call.element_bytes()))
                 : std::nullopt;
    };
    transfers_ = {take(takes_a && call.has_product(), call.a, call.extents_of_a()),
                  take(takes_b && call.has_product() && call.has_b(), call.b, call.extents_of_b()),
                  take(takes_c, call.c, call.extents_of_c())};
  }

  Size bytes() const {
    Size sum = 0;
    for (const auto& transfer : transfers_) sum += transfer ? transfer->bytes() : 0;
    return sum;
  }
  Size bytes_of_c() const { return transfers_[2] ? transfers_[2]->bytes() : 0; }

  void place_at(char* memory) {
    for (auto& transfer : transfers_) {
      if (transfer) transfer->device.data = std::exchange(memory, memory + transfer->bytes());
    }
  }

  Call redirected(Call call) const {
    const std::array matrices{&call.a, &call.b, &call.c};
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      if (const auto& transfer = transfers_[i]) *matrices[i] = transfer->device;
    }
    return call;
  }

  // Each chunk is a task.
  using Tasks = std::vector<std::pair<const Transfer*, Size>>;
  Tasks uploads() const { return chunks_of(0, reads_c_ ? 3 : 2); }
  Tasks downloads() const { return chunks_of(2, 3); }

 private:
  Tasks chunks_of(int first, int end) const {
    Tasks tasks;
    for (int i = first; i < end; ++i) {
      const auto& transfer = transfers_[i];
      for (Size chunk = 0; transfer && chunk < transfer->chunks(); ++chunk)
        tasks.emplace_back(&*transfer, chunk);
    }
    return tasks;
  }

  std::array<std::optional<Transfer>, 3> transfers_;
  bool reads_c_;
};

using Copy = void (Lane::*)(const Transfer&, Size) const;

void copy_on_all_lanes(const Device& device, const Copies::Tasks& tasks, Copy copy) {
  Size bytes = 0;
  for (const auto& [transfer, chunk] : tasks) bytes += std::min(transfer->bytes(), Lane::chunk_bytes);
  // A thread must repay its start.
  device.on_lanes(
      std::ssize(tasks), static_cast<int>(std::min<Size>(bytes / Lane::chunk_bytes, device.lane_count())),
      [&](Size task, int lane) { (device.lane(lane).*copy)(*tasks[task].first, tasks[task].second); });
}

Size workspace_bytes(const Device& device, int lanes) {
  return std::clamp<Size>(device.budget() / 8 / lanes / 256 * 256, least_workspace,
                          (Size{128} << 20) / lanes / 256 * 256);
}

// The default stream puts the call behind whatever the program does to its own device memory.
bool run_at_once(Device& device, const Call& call) {
  Copies all(call);
  const Size workspace = workspace_bytes(device, 1);
  char* const memory =
      all.bytes() + workspace <= device.budget() ? device.reserve(all.bytes() + workspace) : nullptr;
  if (memory == nullptr) return false;
  all.place_at(memory + workspace);
  copy_on_all_lanes(device, all.uploads(), &Lane::upload);
  device.enqueue(all.redirected(call), {memory, workspace}, nullptr);
  device.wait(nullptr);
  copy_on_all_lanes(device, all.downloads(), &Lane::download);
  return true;
}

bool run_staged(Device& device, const Call& call) {
  Copies all(call);
  const Size workspace = workspace_bytes(device, 1);
  char* const memory =
      all.bytes() <= most_staged && workspace <= device.budget() ? device.reserve(workspace) : nullptr;
  if (memory == nullptr) return false;
  all.place_at(device.lane(0).buffer());
  for (const auto& task : all.uploads()) Lane::stage(*task.first);
  device.enqueue(all.redirected(call), {memory, workspace}, nullptr);
  device.wait(nullptr);
  for (const auto& task : all.downloads()) Lane::unstage(*task.first);
  return true;
}

void run_block(const Device& device, const Lane& lane, const std::vector<Call>& calls, Memory workspace) {
  Copies own(calls.front());
  own.place_at(workspace.start + workspace.bytes);
  for (const auto& [transfer, chunk] : own.uploads()) lane.upload(*transfer, chunk);
  for (const Call& call : calls) device.enqueue(own.redirected(call), workspace, lane.stream);
  device.wait(lane.stream);
  for (const auto& [transfer, chunk] : own.downloads()) lane.download(*transfer, chunk);
}

bool run_in_panels(Device& device, const Call& call) {
  const Panels panels(call);
  Copies shared(call, panels.share_a, panels.share_b, false);
  const int lanes = device.lane_count();
  const Size unshared = Copies(call).bytes() - shared.bytes();
  if (panels.length < lanes * least_panel || unshared < lanes * Lane::chunk_bytes) return false;

  // Each lane gets some four panels, and none is much over 32 MiB.
  const Size count = std::max<Size>(Size{4} * lanes, unshared >> 25);
  const Size width = (panels.length / count / least_panel + 1) * least_panel;
  const auto range = [&](Size panel) {
    return Range{panel * width, std::min(width, panels.length - panel * width)};
  };
  const Size panel_count = (panels.length + width - 1) / width;
  Size largest = 0;
  for (Size panel = 0; panel < panel_count; ++panel) {
    for (const std::vector<Call>& calls : panel_of(shared.redirected(call), range(panel)))
      largest = std::max(largest, Copies(calls.front()).bytes());
  }
  const Size workspace = workspace_bytes(device, lanes);
  const Size bytes = shared.bytes() + lanes * (workspace + largest);
  char* const memory = bytes <= device.budget() ? device.reserve(bytes) : nullptr;
  if (memory == nullptr) return false;

  shared.place_at(memory);
  if (call.a.is_on_device || call.b.is_on_device || call.c.is_on_device) device.wait(nullptr);
  copy_on_all_lanes(device, shared.uploads(), &Lane::upload);
  device.on_lanes(panel_count, lanes, [&](Size panel, int lane) {
    for (const std::vector<Call>& calls : panel_of(shared.redirected(call), range(panel)))
      run_block(device, device.lane(lane), calls,
                {memory + shared.bytes() + lane * (workspace + largest), workspace});
  });
  return true;
}

}  // namespace

double copied_bytes(const Call& call) {
  const Copies all(call);
  return static_cast<double>(all.bytes() + (call.reads_c() ? all.bytes_of_c() : 0));
}

void run_on_device(Device& device, const Call& call) {  // NOLINT(misc-no-recursion): each level halves a size
  if (run_staged(device, call) || run_in_panels(device, call) || run_at_once(device, call)) return;
  if (device.budget() < 2 * least_workspace) {
    const bool is_on_host = !call.a.is_on_device && !call.b.is_on_device && !call.c.is_on_device;
    if (!is_on_host || !host_has(call)) fail(std::string(device.name()) + " is out of memory");
    return run_on_host(call);
  }
  const std::vector<Call> halves = halves_of(call);
  for (const Call& half : halves.empty() ? std::vector{call} : halves) run_on_device(device, half);
}

}  // namespace tileblas
