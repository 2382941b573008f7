#include "runtime/model/contraction/route.hpp"

#include <cmath>

#include "runtime/model/contraction/indexed_route.hpp"
#include "runtime/model/contraction/route_cost.hpp"
#include "runtime/model/contraction/terms.hpp"
#include "runtime/model/recent.hpp"
#include "runtime/model/work_plan.hpp"

namespace tilesmith::contraction {
namespace {

constexpr std::array<Role, 3> copied_roles{of_a, of_b, of_d};

bool is_in(const Index& index, Role role) { return role == of_d ? index.is_in_d() : index.moves(role); }

double bytes_in(const Contraction& whole, Role role) {
  double bytes = bytes_of(whole.types[role]);
  for (const Index& index : whole.indices)
    bytes *= is_in(index, role) ? static_cast<double>(index.extent) : 1;
  return bytes;
}

// The routes that copy the same tensors.
class Routes {
 public:
  Routes(const Contraction& whole, Copies copies) : whole_(whole), copies_(copies) {
    for (const Kind kind : {Kind::m, Kind::n, Kind::k, Kind::batch}) find_chains(kind);
  }

  template <class Visit>
  void visit_all(const Visit& visit) const {
    if (chains_of(Kind::k).size() > 1) return;
    for (const Role role : {of_a, of_b}) {
      if (whole_.windows[role].count != 0 && is_in_place(role)) return;
    }
    for (const Chain& of_a_and_d : chains_of(Kind::m)) {
      for (const Chain& of_b_and_d : chains_of(Kind::n)) {
        for (const bool is_swapped : {false, true}) {
          Route route{copies_, is_swapped, is_swapped ? of_b_and_d : of_a_and_d,
                      is_swapped ? of_a_and_d : of_b_and_d, chains_of(Kind::k).front()};
          share_out_rest(route, {&of_a_and_d, &of_b_and_d});
          for (const bool interleaves : {false, true}) {
            if (interleaves && whole_.gate.gating != tsm::Gating::halves) continue;
            Route own = route;
            own.interleaves = interleaves;
            if (add_side(own) && place(own)) visit(own);
          }
        }
      }
    }
  }

 private:
  bool is_in_place(Role role) const { return (copies_ & copy_of(role)) == 0; }
  const std::vector<Chain>& chains_of(Kind kind) const { return chains_[static_cast<int>(kind)]; }

  // Indices take the order of a tensor that stays in place, or else of the one whose copy costs most.
  Role leader_for(const Index& index) const {
    return std::ranges::max(copied_roles, {}, [&](Role role) {
      return std::tuple(is_in(index, role), is_in_place(role), bytes_in(whole_, role));
    });
  }

  bool follows(const Index& next, const Index& last) const {
    return std::ranges::all_of(copied_roles, [&](Role role) {
      return !is_in_place(role) || (role == of_d && (next.is_side || last.is_side)) ||
             next.strides[role] == last.strides[role] * last.extent;
    });
  }

  // A kind without indices has one empty chain.
  void find_chains(Kind kind) {
    const std::vector<Index>& indices = whole_.indices;
    std::vector<int> own;
    for (int i = 0; i < std::ssize(indices); ++i) {
      if (indices[i].kind() == kind && !indices[i].is_side) own.push_back(i);
    }
    std::vector<Chain>& chains = chains_[static_cast<int>(kind)];
    if (own.empty()) return chains.resize(1);
    const Role leader = leader_for(indices[own.front()]);
    std::ranges::stable_sort(own, {}, [&](int i) { return std::abs(indices[i].strides[leader]); });
    for (const int i : own) {
      const auto chain = std::ranges::find_if(
          chains, [&](const Chain& each) { return follows(indices[i], indices[each.end()[-1]]); });
      (chain != chains.end() ? *chain : chains.emplace_back()).add(i, indices[i].extent);
    }
  }

  // The longest other chain is the batch, unless it runs backwards.
  void share_out_rest(Route& route, const std::array<const Chain*, 2>& taken) const {
    for (const Kind kind : {Kind::m, Kind::n, Kind::batch}) {
      for (Chain const& chain : chains_of(kind)) {
        if (std::ranges::count(taken, &chain) != 0) continue;
        const bool runs_forwards = std::ranges::all_of(
            copied_roles, [&](Role role) { return !is_in_place(role) || stride_of(chain, role) >= 0; });
        const Chain looped = runs_forwards && chain.extent() > route.batch.extent()
                                 ? std::exchange(route.batch, chain)
                                 : chain;
        for (const int i : looped) route.looped.add(i, whole_.indices[i].extent);
      }
    }
  }

  // A gate's side is the rows' first index or their last.
  bool add_side(Route& route) const {
    const std::optional<int> at = whole_.side();
    if (!at) return true;
    const std::vector<Index>& indices = whole_.indices;
    const Index& side = indices[*at];
    const Chain rest = route.m;
    const bool is_last = route.has_halves(whole_);
    if (!is_last) route.m = {};
    route.m.add(*at, side.extent);
    if (!is_last) {
      for (const int i : rest) route.m.add(i, indices[i].extent);
    }
    return route.is_swapped == (side.kind() == Kind::n) &&
           (rest.empty() ||
            (is_last ? follows(side, indices[rest.end()[-1]]) : follows(indices[*rest.begin()], side)));
  }

  i64 stride_of(const Chain& chain, Role role) const {
    return chain.empty() ? 0 : whole_.indices[*chain.begin()].strides[role];
  }

  std::optional<Matrix> in_place(Role role, const Chain& inner, const Chain& outer,
                                 const Chain& batch) const {
    const i64 ld = outer.empty() ? round_up<i64>(inner.extent(), 16) : stride_of(outer, role);
    if ((!inner.empty() && stride_of(inner, role) != 1) || ld < inner.extent()) return std::nullopt;
    return Matrix{whole_.origins[role],  whole_.types[role], inner.extent(),
                  outer.extent(),        batch.extent(),     ld,
                  stride_of(batch, role)};
  }

  std::optional<Placed> operand(Role role, const Chain& rows, const Route& route) const {
    if (!whole_.has_product)
      return Placed{{0, whole_.types[role], 0, rows.extent(), route.batch.extent(), 1, 0}, true};
    if (is_in_place(role)) {
      const std::optional<Matrix> k_major = in_place(role, route.k, rows, route.batch);
      const std::optional<Matrix> other = in_place(role, rows, route.k, route.batch);
      if (k_major && (!other || !route.k.empty())) return Placed{*k_major, true};
      return other ? std::optional(Placed{*other, false}) : std::nullopt;
    }
    return copied_operand(whole_, role, rows, route);
  }

  bool place(Route& route) const {
    const std::optional<Placed> left = operand(route.left_role(), route.m, route);
    const std::optional<Placed> right = operand(route.right_role(), route.n, route);
    const Chain rows = route.rows_of_d(whole_);
    const std::optional<Matrix> d = is_in_place(of_d)
                                        ? in_place(of_d, rows, route.n, route.batch)
                                        : copied_matrix(whole_, of_d, rows, route.n, route.batch);
    if (!left || !right || !d || d->batches_overlap()) return false;
    std::tie(route.left, route.right, route.d) = std::tie(*left, *right, *d);
    return true;
  }

  const Contraction& whole_;
  Copies copies_;
  std::array<std::vector<Chain>, 4> chains_;
};

std::optional<Route> search_routes(const Contraction& whole, double most_copy_bytes) {
  std::optional<Route> best;
  const auto rank = [&](const Route& route) {
    return std::tuple(route.indexing.has_value() != whole.is_indexed, route.copies != whole.wanted_copies,
                      route.microseconds);
  };
  const auto consider = [&](Route& route) {
    if (route.copy_bytes(whole) > most_copy_bytes) return;
    route.microseconds = microseconds_of(route, whole);
    if (!best || rank(route) < rank(*best)) best = route;
  };
  for (Copies copies = 0; copies <= all_copies; ++copies) {
    if (!whole.has_product && (copies & ~copy_of(of_d)) != 0) continue;
    Routes(whole, copies).visit_all(consider);
    if (whole.is_indexed == false) continue;
    for (const bool is_swapped : {false, true}) {
      if (std::optional<Route> route = indexed_route(whole, copies, is_swapped)) consider(*route);
    }
  }
  return best;
}

}  // namespace

// With aligned columns, unless they are tiny.
Matrix copied_matrix(const Contraction& whole, Role role, const Chain& inner, const Chain& outer,
                     const Chain& batch) {
  const i64 unit = 16 / bytes_of(whole.types[role]);
  const i64 ld = inner.extent() * 2 < unit ? inner.extent() : round_up(inner.extent(), unit);
  const bool has_batches = std::ranges::any_of(batch, [&](int i) { return is_in(whole.indices[i], role); });
  // Past this size, only a part will be copied.
  const double size = std::min(static_cast<double>(ld) * static_cast<double>(outer.extent()), 0x1p62);
  return {0,
          whole.types[role],
          inner.extent(),
          outer.extent(),
          batch.extent(),
          ld,
          has_batches ? static_cast<i64>(size) : 0};
}

Placed copied_operand(const Contraction& whole, Role role, const Chain& rows, const Route& route) {
  // A copy transposes at no cost. Kernels are fastest with K contiguous, unless that makes the lines short.
  // Only then do they fuse a gate of halves.
  const i64 k = route.k.extent();
  const bool is_long = rows.extent() >= 1024;
  const bool has_halves = route.has_halves(whole) && role == route.left_role();
  if (!has_halves &&
      (k < std::min<i64>(rows.extent(), 8) || (is_float16(whole.types[role]) && k < 64 && is_long)))
    return Placed{copied_matrix(whole, role, rows, route.k, route.batch), false};
  return Placed{copied_matrix(whole, role, route.k, rows, route.batch), true};
}

Chain Route::rows_of_d(const Contraction& whole) const {
  Chain rows;
  for (const int i : m) {
    if (whole.indices[i].is_in_d()) rows.add(i, whole.indices[i].extent);
  }
  return rows;
}

std::vector<i64> Route::strides_in(const Contraction& whole, Role role) const {
  std::vector<i64> strides(whole.indices.size());
  if (!is_copied(role)) {
    std::ranges::transform(whole.indices, strides.begin(),
                           [&](const Index& index) { return index.strides[role]; });
    return strides;
  }
  const auto lay_out = [&](const Chain& chain, i64 stride) {
    for (const int i : chain) strides[i] = std::exchange(stride, stride * whole.indices[i].extent);
  };
  const Matrix& matrix = matrix_of(role);
  const bool is_left = role == left_role();
  const Chain rows = role == of_d ? rows_of_d(whole) : is_left ? m : n;
  std::pair<const Chain*, const Chain*> sides{&rows, role == of_d ? &n : &k};
  if (role != of_d && (is_left ? left : right).is_k_major) std::swap(sides.first, sides.second);
  lay_out(*sides.first, 1);
  lay_out(*sides.second, matrix.ld);
  lay_out(batch, matrix.stride);
  i64 stride = matrix.ld * matrix.outer * (matrix.stride != 0 ? matrix.batch : 1);
  for (const int i : looped) {
    if (is_in(whole.indices[i], role)) strides[i] = std::exchange(stride, stride * whole.indices[i].extent);
  }
  return strides;
}

double Route::copy_bytes(const Contraction& whole, Role role) const {
  if (!is_copied(role)) return 0;
  const Matrix& matrix = matrix_of(role);
  double bytes = Shape{matrix.ld, matrix.outer, bytes_of(matrix.type), matrix.stride != 0 ? matrix.batch : 1}
                     .multiply_adds();
  for (const int i : looped)
    bytes *= is_in(whole.indices[i], role) ? static_cast<double>(whole.indices[i].extent) : 1;
  return std::ceil(bytes / workspace_alignment) * workspace_alignment;
}

double Route::copy_bytes(const Contraction& whole) const {
  double bytes = copy_bytes(whole, of_a) + copy_bytes(whole, of_b) + copy_bytes(whole, of_d);
  for (int term = 0; term < std::ssize(whole.terms); ++term)
    bytes += PlacedTerm(whole, *this, term).copy_bytes;
  return bytes;
}

std::optional<Route> best_route(const Contraction& whole, double most_copy_bytes) {
  std::pair key{whole, most_copy_bytes};
  u64 hash = hash_with(0, std::bit_cast<i64>(most_copy_bytes));
  for (u64& origin : key.first.origins) hash = hash_with(hash, static_cast<i64>(origin %= 16));
  for (TermTensor& term : key.first.terms) term.origin %= 16;
  for (const Index& index : whole.indices) {
    for (const i64 part : {index.extent, index.strides[of_a], index.strides[of_b], index.strides[of_d]})
      hash = hash_with(hash, part);
  }
  return recalled<7>(key, hash, [&] { return search_routes(key.first, most_copy_bytes); });
}

}  // namespace tilesmith::contraction
