// The libraries that together serve every call. In this order, a call takes the first that has a specialised
// kernel for it: the user's own, the catalogue, and a supplement that is made for the call's type.
#pragma once

#include "runtime/api/handle.hpp"
#include "runtime/on_demand/generator.hpp"

namespace tilesmith {

class LibrarySet {
 public:
  struct Sources {
    std::optional<Store> own;
    std::vector<Store> overlays;         // they lie over each of the libraries
    std::optional<Generator> generator;  // without one, the user's own library serves all that it can
  };
  LibrarySet(Sources sources, std::shared_ptr<Device> device);

  const Sources& sources() const { return sources_; }

  // It has the helpers, the CSR kernels and the named epilogues.
  tsm_library& base() { return *base_; }

  // The answer does not depend on earlier calls, so a call keeps its kernel.
  tsm_library& serving(const GemmCall& call, bool is_grouped);

  std::vector<tsm_library*> libraries();

 private:
  std::unique_ptr<tsm_library> open(std::vector<Store> stores) const;
  tsm_library& supplement_for(const ProblemType& type);

  Sources sources_;
  std::shared_ptr<Device> device_;
  std::string catalogue_;
  std::unique_ptr<tsm_library> own_;  // null if it is the base
  std::unique_ptr<tsm_library> base_;

  struct Supplement {
    std::string bundle;
    std::unique_ptr<tsm_library> library;
  };
  std::mutex mutex_;
  std::map<ProblemType, std::unique_ptr<Supplement>> supplements_;
};

}  // namespace tilesmith
