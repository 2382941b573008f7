// Reads the tuning keys of either form: our parameters, and Tensile's ways to say the same.
#pragma once

#include "generator/config/grid.hpp"
#include "generator/config/node.hpp"

namespace tilesmith {

enum class Form { short_form, tensile };

class CandidateGrid {
 public:
  // `entries` are key nodes. A repeated key keeps its last value, as in Tensile.
  CandidateGrid(const std::vector<Node>& entries, Form form, Notes& notes);

  Form form() const { return form_; }
  double size() const { return grid_.size(); }
  std::vector<Parameters> expand() const;  // without repeats

 private:
  // Tensile gives the tile through several keys, so it is settled only when a candidate is whole.
  struct Draft {
    Parameters parameters;
    std::vector<int> instruction;
    std::vector<int> work_group;
    std::vector<int> thread_tile;
    int wavefront = 64;

    std::optional<Extent> tensile_tile() const;
  };
  using Axis = Grid<Draft>::Axis;

  Axis read_axis(const Node& entry);
  Axis read_parameter(const Node& entry, const Key<Parameters>& key) const;
  static Axis read_numbers(const Node& entry, std::vector<int> Draft::*member, const std::set<int>& lengths);
  static Axis read_strategies(const Node& entry);
  Axis read_group(const Node& group);
  void drop(const Node& entry);

  Form form_;
  Notes& notes_;
  Grid<Draft> grid_;
  std::set<std::string> dropped_;
};

}  // namespace tilesmith
