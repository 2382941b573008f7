// What `tilesmith.open` gives: a set of libraries on one device, which tuning may replace, and their usage.
#pragma once

#include <list>

#include "runtime/contraction/contraction_run.hpp"
#include "runtime/level3/routine_run.hpp"
#include "runtime/moe/layer.hpp"
#include "runtime/on_demand/usage.hpp"

namespace tilesmith {

class OpenLibrary {
 public:
  OpenLibrary(LibrarySet::Sources sources, std::shared_ptr<Device> device);

  Device& device() const { return *device_; }
  LibrarySet& set() const { return *current_; }
  tsm_library* base() const { return &set().base(); }
  Usage& usage() { return usage_; }

  // Later calls take its tuned shapes and its kernels. Earlier kernels stay loaded, for graphs that hold
  // them.
  void lay_over(Store overlay);

  // Loads the kernels that have code.
  void preload() const;

  bool supports(const tsm_gemm_args& args) const;
  u64 workspace_size(const tsm_gemm_args& args, bool is_grouped) const;

  // What repeats of a call need not find again.
  struct Route {
    const LibrarySet* set = nullptr;
    tsm_library* library = nullptr;
    Usage::Counter* calls = nullptr;
  };
  Route gemm(const tsm_gemm_args& args, Stream stream);
  bool is_current(const Route& route) const { return route.set == current_; }
  static void repeat(const Route& route, const tsm_gemm_args& args, Stream stream);

  void grouped_gemm(std::span<const tsm_gemm_args> groups, Stream stream);

  u64 workspace_size(const tsm_level3_args& args) const;
  void level3(const tsm_level3_args& args, Stream stream);

  u64 workspace_size(const tsm_contraction_args& args) const;
  void contract(const tsm_contraction_args& args, Stream stream);

  MoeLayer layer_of(const tsm_moe_args& args) const;
  void moe(const MoeLayer& layer, Stream stream);

 private:
  LibraryFor serving_singly() const;
  void note(const GemmCall& product);  // of a routine or a contraction

  std::shared_ptr<Device> device_;
  std::mutex mutex_;
  std::list<LibrarySet> sets_;
  std::atomic<LibrarySet*> current_;
  Usage usage_;
};

}  // namespace tilesmith
