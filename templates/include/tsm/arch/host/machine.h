// The emulated GPU as a kernel compiled for the host sees it. Each call acts for the thread that is running.
// Stored libraries carry this header, so the version of their format covers it.
#pragma once

#include "tsm/arch/wgmma_descriptor.h"
#include "tsm/arguments.h"

namespace tsm::host {

enum class Access : int { read, write, atomic };

struct ThreadPlace {
  int thread;
  int block;
  int blocks;
};

struct Wgmma {
  void* sums;      // i32 for integer operands, else f32
  int* in_flight;  // counts this accumulator's products that no wait has covered yet
  WgmmaDescriptor left;
  WgmmaDescriptor right;
  ElementType left_type;
  ElementType right_type;
  int columns;
  bool left_k_major;
  bool right_k_major;
  bool accumulate;
  bool sparse;
  u32 metadata;
  int selector;
  bool left_in_registers = false;  // and not where `left` says
  Pack<u32, 4> left_registers{};
};

class Machine {
 public:
  virtual ThreadPlace place() = 0;
  virtual void fault(const char* message) = 0;

  // Check an access, and return the host memory behind it.
  virtual void* global(u64 address, int bytes, Access access) = 0;
  virtual void* shared(u32 address, int bytes, Access access) = 0;
  virtual const void* peer_shared(u32 address, int bytes, int rank) = 0;

  // A collective instruction: when the whole warp has come, `act` is called once, with every lane's `own`.
  virtual void gather_warp(const char* instruction, void* own,
                           void (*act)(void* const* lanes, int count)) = 0;
  virtual void sync_warp() = 0;
  virtual void sync_threads(int id, int threads) = 0;  // 0 threads: the whole block
  virtual void sync_cluster() = 0;
  virtual void sync_cluster_relaxed() = 0;

  virtual void run_beside_previous_kernel() = 0;
  virtual void wait_for_previous_kernel() = 0;
  virtual void let_next_kernel_start() = 0;

  virtual void copy_async(u32 to, u64 from, int size, int bytes) = 0;
  virtual void copy_commit() = 0;
  virtual void copy_wait(int pending) = 0;
  virtual void arrive_after_copies(u32 barrier) = 0;

  virtual void mbarrier_init(u32 barrier, int arrivals) = 0;
  virtual void publish_mbarriers() = 0;
  virtual void mbarrier_arrive(u32 barrier, int rank, int expected_bytes) = 0;  // rank -1: this block
  virtual void mbarrier_wait(u32 barrier, int parity) = 0;

  // `blocks` is a multicast mask, or 0 for this block alone.
  virtual void tensor_load(u32 to, const TensorMap& map, int inner, int outer, int batch, u32 barrier,
                           u16 blocks) = 0;
  virtual void bulk_load(u32 to, u64 from, int bytes, u32 barrier, u16 blocks) = 0;
  virtual void store_to_peer(u32 to, const void* sixteen_bytes, u32 barrier, int rank) = 0;
  virtual void bulk_prefetch(u64 from, int bytes) = 0;
  virtual void tensor_store(const TensorMap& map, int inner, int outer, int batch, u32 from) = 0;
  virtual void tensor_store_wait(int pending) = 0;
  virtual void fence_async_proxy() = 0;
  virtual void store_matrices(u32 line, const u32* registers, bool transposed) = 0;

  virtual void wgmma_fence() = 0;
  virtual void lend_registers(const Pack<u32, 4>& operand) = 0;  // to the next product, until its wait
  virtual void wgmma(const Wgmma& product) = 0;
  virtual void wgmma_commit() = 0;
  virtual void wgmma_wait(int pending) = 0;

 protected:
  ~Machine() = default;
};

// What a compiled kernel exports, under the name tsm_host_kernel.
struct HostKernel {
  int max_threads;
  int cluster;
  int wave_size;
  void (*run_thread)(Machine& machine, const void* const* arguments);
};

}  // namespace tsm::host
