#pragma once

#include "generator/config/keys.hpp"

namespace tilesmith {

// One choice is taken from each axis, and later axes override earlier ones.
template <class Owner>
class Grid {
 public:
  using Axis = std::vector<Setter<Owner>>;

  void add(Axis axis) { axes_.push_back(std::move(axis)); }
  void fix(Setter<Owner> setter) { add({std::move(setter)}); }

  // A real number, so that no grid overflows it.
  double size() const {
    double product = 1;
    for (const Axis& axis : axes_) product *= static_cast<double>(axis.size());
    return product;
  }

  std::vector<Owner> expand(const Owner& start = {}) const {
    std::vector<Owner> points{start};
    for (const Axis& axis : axes_) {
      std::vector<Owner> grown;
      grown.reserve(points.size() * axis.size());
      for (const Owner& point : points) {
        for (const Setter<Owner>& choice : axis) choice(grown.emplace_back(point));
      }
      points = std::move(grown);
    }
    return points;
  }

 private:
  std::vector<Axis> axes_;
};

}  // namespace tilesmith
