// An open GPU, and the lanes on which threads use it side by side.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "call.hpp"

namespace tileblas {

struct Memory {
  char* start;
  Size bytes;
};

// A matrix in host memory, and its place on the device. The gaps between its columns, and the triangle that a
// call leaves alone, are never touched on the host: other threads may be writing them.
struct Transfer {
  Transfer(const Matrix& on_host, const Extents& own, Size own_element_bytes);

  Size bytes() const;  // on the device, with padding
  Size chunks() const;

  Matrix host;
  Matrix device;  // its data is for the caller to fill in
  Extents extents;
  Size element_bytes;
};

// A stream, with a buffer of locked host memory through which its copies go.
class Lane {
 public:
  static constexpr Size chunk_bytes = 2 << 20;

  static std::optional<Lane> open(tsm_library* library);

  // Each waits for the stream.
  void upload(const Transfer& transfer, Size chunk) const;
  void download(const Transfer& transfer, Size chunk) const;

  // The GPU reaches the buffer too. These copy a matrix whose place for the device is there.
  char* buffer() const { return locked_; }
  static void stage(const Transfer& transfer);
  static void unstage(const Transfer& transfer);

  void* stream = nullptr;

 private:
  Lane(tsm_library* library, void* own_stream, void* locked)
      : stream(own_stream), library_(library), locked_(static_cast<char*>(locked)) {}

  tsm_library* library_;
  char* locked_;
};

class Device {
 public:
  // Null, with the cause in tsm_last_error, if there is none. A GPU has one Device, under whatever
  // name, which is never closed.
  static Device* open(const char* name);

  const char* name() const;
  int lane_count() const { return static_cast<int>(lanes_.size()); }
  const Lane& lane(int number) const { return lanes_[number]; }

  // The most memory that calls may take. It falls whenever reserve() fails.
  Size budget() const { return budget_; }
  // Forgets failures that are so old.
  void restore_budget(std::chrono::seconds after);

  // Null if there is not so much. Allocating takes far longer than a small call, so the memory is kept for
  // the next.
  char* reserve(Size bytes);

  // For a call whose matrices are all on the device.
  void enqueue(const Call& call, Memory workspace, void* stream) const;
  void wait(void* stream) const;

  // Runs the tasks on up to so many lanes, each in a thread.
  void on_lanes(Size tasks, int lanes, const std::function<void(Size task, int lane)>& run) const;

  std::mutex turn;  // calls take turns

 private:
  explicit Device(tsm_library* library);
  bool prepare();

  tsm_library* library_;
  std::vector<Lane> lanes_;
  Size limit_;
  Size budget_;
  std::chrono::steady_clock::time_point last_shortage_;
  Memory kept_{};
};

int usable_cores();

}  // namespace tileblas
