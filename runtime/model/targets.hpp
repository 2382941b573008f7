// The GPUs that kernels are generated for, one row each, and which GPU runs whose code.
#pragma once

#include <span>

#include "runtime/model/types.hpp"

namespace tilesmith {

enum class Vendor { nvidia, amd };

// What a GPU is, whether or not a target is made for it.
struct Architecture {
  Vendor vendor;
  int generation;  // 86 for sm_86, and 0x90a for gfx90a; 0 if the name gives none

  static Architecture named(std::string_view name);

  bool operator==(const Architecture&) const = default;
};

// A family of warp-level matrix instructions. generator/families/mma/mma_instructions.cpp lists them.
enum class InstructionSet { mma_sync, cdna1, cdna2, cdna3, cdna4, rdna3, rdna4, gfx1250 };

// What the blocks on one multiprocessor share, which decides their occupancy. On RDNA and gfx1250 that is a
// workgroup processor.
struct Capacity {
  int registers;         // for each lane of a scheduler
  int register_granule;  // a wave gets a multiple of it
  int waves;             // of a scheduler, at most
  int blocks;            // at most
  int shared_bytes;
  int shared_granule;
  int reserved_shared_bytes = 0;  // that the driver adds to each block
  int scalar_registers = 0;       // of a scheduler; 0 if each wave has its own
  int schedulers = 4;
  bool has_separate_accumulators = false;  // as many again as `registers`, and not a part of them
};

struct Target {
  std::string name;  // as its compiler takes it
  Architecture architecture;
  InstructionSet instructions;
  Capacity capacity;
  int multiprocessors;  // of its usual GPU, for choosing defaults
  int shared_bytes;     // at most, for one block
  int wave_size = 32;
  int least_clang = 0;        // for AMD: 19 has the fences of shared memory alone; later ones the newer GPUs
  int chiplets = 1;           // each with its own L2, to which blocks are dealt in turn
  int bank_bytes = 128;       // that the banks of shared memory hold side by side
  int direct_load_bytes = 0;  // the most that a lane's buffer load can bring straight to shared memory

  bool has_portable_code = false;     // PTX, which later generations run
  bool has_async_copies = false;      // cp.async
  bool has_dependent_launch = false;  // its kernels wait for the one before them, and so may start under it
  bool has_clusters = false;
  bool has_tma = false;
  bool has_wgmma = false;
  bool has_data_mover = false;             // the Tensor Data Mover
  bool has_transposing_reads = false;      // of shared memory, on AMD
  bool has_accumulator_registers = false;  // a second file of them, for a wave that has its scheduler alone
  bool has_extended_registers = false;     // 1024, for such a wave
  bool has_fast_f64 = false;               // its f64 matrix units match the peak of its f32 ones
  bool has_fnuz_floats = false;            // they are what its vendor's libraries mean by 8-bit floats
  bool flushes_subnormals = false;         // among the 16-bit factors of its matrix instructions

  bool is_amd() const { return architecture.vendor == Vendor::amd; }
  int most_groups() const { return is_amd() ? tsm::most_hip_groups : tsm::most_groups; }  // in one launch
  bool runs_warp_specialised() const { return has_wgmma && has_tma && has_clusters; }

  // Whether such a GPU runs its code objects; and those, or its portable code.
  bool is_native_on(Architecture gpu) const;
  bool runs_on(Architecture gpu) const;
};

std::span<const Target> all_targets();

// Where there is no GPU to go by.
constexpr std::string_view default_target = "sm_90a";

// Null if there is none.
const Target* target_named(std::string_view name);

// The nearest to the GPU of those that it runs; null if it runs none.
const Target* best_target(Architecture gpu, std::span<const Target> targets);

// An NVIDIA GPU goes by its target's name, if it has a target.
std::string nvidia_architecture_name(int generation);

}  // namespace tilesmith
