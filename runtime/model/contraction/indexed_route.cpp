#include "runtime/model/contraction/indexed_route.hpp"

#include <bit>
#include <numeric>

#include "runtime/model/problem_type.hpp"

namespace tilesmith::contraction {
namespace {

class IndexedRoute {
 public:
  IndexedRoute(const Contraction& whole, Copies copies, bool is_swapped)
      : whole_(whole),
        route_{copies, is_swapped},
        left_(route_.left_role()),
        right_(route_.right_role()),
        m_kind_(is_swapped ? Kind::n : Kind::m),
        n_kind_(is_swapped ? Kind::m : Kind::n) {}

  std::optional<Route> made() {
    // Stores run along M.
    if (is_fastest_along(of_d, n_kind_)) return std::nullopt;
    const std::optional<int> side = whole_.side();
    if (side && whole_.indices[*side].kind() != m_kind_) return std::nullopt;
    order_indices();
    if (std::max({route_.m.extent(), route_.n.extent(), route_.k.extent(), route_.batch.extent()}) >
        most_rows)
      return std::nullopt;
    route_.left = placed(left_, route_.m, m_kind_);
    route_.right = placed(right_, route_.n, n_kind_);
    route_.d = copied_matrix(whole_, of_d, route_.rows_of_d(whole_), route_.n, route_.batch);
    if (!route_.is_copied(of_d))
      std::tie(route_.d.ld, route_.d.stride) = std::pair(route_.d.inner, route_.d.inner * route_.d.outer);
    Indexing& indexing = route_.indexing.emplace(Indexing{
        tensor(left_, route_.m, route_.k), tensor(right_, route_.n, route_.k),
        tensor(of_d, route_.m, route_.n), std::countr_zero(static_cast<u64>(lead_)), side.has_value()});
    for (int term = 0; term < std::ssize(whole_.terms); ++term)
      indexing.terms.push_back(tensor_of_term(term));
    if (!indexing.suits_kernels()) return std::nullopt;
    choose_way(indexing.a, route_.left);
    choose_way(indexing.b, route_.right);
    indexing.choose_pieces_of_d();
    if (whole_.has_activation) indexing.d.piece_bytes = bytes_of(indexing.d.type);
    return route_;
  }

 private:
  static constexpr i64 most_rows = i64{1} << 29;

  // Of a tensor that stays in place.
  std::optional<int> fastest_in(Role role) const {
    std::optional<int> fastest;
    for (int i = 0; i < std::ssize(whole_.indices) && !route_.is_copied(role); ++i) {
      if (step(role, i) != 0 && (!fastest || step(role, i) < step(role, *fastest))) fastest = i;
    }
    return fastest;
  }
  bool is_fastest_along(Role role, Kind kind) const {
    const std::optional<int> fastest = fastest_in(role);
    return fastest && whole_.indices[*fastest].kind() == kind;
  }
  i64 step(Role role, int index) const { return std::abs(whole_.indices[index].strides[role]); }

  // Those in `first` come first, and the others in the order of a tensor.
  Chain chain_of(Kind kind, Role leader, std::initializer_list<int> first = {}) const {
    std::vector<int> own;
    for (int i = 0; i < std::ssize(whole_.indices); ++i) {
      if (whole_.indices[i].kind() == kind) own.push_back(i);
    }
    std::ranges::stable_sort(own, {}, [&](int i) {
      return std::tuple(std::ranges::find(first, i), step(leader, i) == 0, step(leader, i));
    });
    Chain chain;
    for (const int i : own) chain.add(i, whole_.indices[i].extent);
    return chain;
  }

  // Each tensor's fastest index leads its dimension. Where A's and D's are two of M, a tile takes a few of
  // each.
  void order_indices() {
    const auto leader_beside = [&](Role operand) { return route_.is_copied(of_d) ? operand : of_d; };
    route_.m = chain_of(m_kind_, leader_beside(left_));
    if (const std::optional<int> side = whole_.side()) {
      route_.m = chain_of(m_kind_, leader_beside(left_), {*side});
    } else if (is_fastest_along(left_, m_kind_) && is_fastest_along(of_d, m_kind_) &&
               fastest_in(left_) != fastest_in(of_d)) {
      const int own = *fastest_in(left_);
      lead_ = std::gcd(whole_.indices[own].extent, bytes_of(whole_.types[left_]) <= 4 ? 16 : 8);
      if (lead_ > 1) route_.m = chain_of(m_kind_, of_d, {own, *fastest_in(of_d)});
    }
    route_.n = is_fastest_along(right_, n_kind_)
                   ? chain_of(n_kind_, leader_beside(right_), {*fastest_in(right_)})
                   : chain_of(n_kind_, leader_beside(right_));
    route_.k = chain_of(Kind::k, std::ranges::max({left_, right_}, {}, [&](Role role) {
                          return std::tuple(is_fastest_along(role, Kind::k), !route_.is_copied(role),
                                            (role == left_ ? route_.m : route_.n).extent());
                        }));
    route_.batch = chain_of(Kind::batch, leader_beside(left_));
  }

  Placed placed(Role role, const Chain& rows, Kind kind) const {
    const bool is_narrow = bytes_of(whole_.types[role]) == 1;
    if (route_.is_copied(role) && !is_narrow) return copied_operand(whole_, role, rows, route_);
    const bool is_k_major = is_narrow || !is_fastest_along(role, kind);
    return {
        copied_matrix(whole_, role, is_k_major ? route_.k : rows, is_k_major ? rows : route_.k, route_.batch),
        is_k_major};
  }

  IndexedTensor tensor(Role role, const Chain& rows, const Chain& columns) const {
    return tensor(route_.is_copied(role) ? 0 : whole_.origins[role], whole_.types[role],
                  route_.strides_in(whole_, role), rows, columns);
  }

  IndexedTensor tensor_of_term(int term) const {
    std::vector<i64> strides;
    strides.reserve(whole_.indices.size());
    for (const Index& index : whole_.indices) strides.push_back(index.term_strides[term]);
    return tensor(whole_.terms[term].origin, whole_.terms[term].type, strides, route_.m, route_.n);
  }

  IndexedTensor tensor(u64 origin, DataType type, const std::vector<i64>& strides, const Chain& rows,
                       const Chain& columns) const {
    const auto list_of = [&](const Chain& chain) {
      IndexList list;
      const std::span<const unsigned char> order(chain.begin(), chain.end());
      const bool is_led = &chain == &route_.m && lead_ > 1;
      for (std::size_t at = 0; at < order.size(); ++at) {
        list.add(is_led && at == 0 ? lead_ : whole_.indices[order[at]].extent, strides[order[at]]);
        if (is_led && at == 1) list.add(whole_.indices[order[0]].extent / lead_, strides[order[0]] * lead_);
      }
      return list;
    };
    return {origin, type, list_of(rows), list_of(columns), list_of(route_.batch)};
  }

  // TMA brings a plain matrix.
  static void choose_way(IndexedTensor& tensor, Placed& operand) {
    const IndexList& inner = operand.is_k_major ? tensor.columns : tensor.rows;
    const IndexList& outer = operand.is_k_major ? tensor.rows : tensor.columns;
    Matrix plain = operand.matrix;
    plain.address = tensor.origin;
    if (outer.size() != 0) plain.ld = outer.stride(0);
    plain.stride = tensor.batches.stride(0);
    const bool is_plain = std::max({inner.size(), outer.size(), tensor.batches.size()}) <= 1 &&
                          (inner.size() == 0 || inner.stride(0) == 1) && plain.ld >= plain.inner &&
                          plain.stride >= 0;
    if (is_plain && plain.suits_tma()) {
      operand.matrix = plain;
    } else {
      tensor.piece_bytes = tensor.widest_piece(inner);
    }
  }

  const Contraction& whole_;
  Route route_;
  Role left_;
  Role right_;
  Kind m_kind_;
  Kind n_kind_;
  i64 lead_ = 1;  // so many of M's first index come before its second
};

}  // namespace

std::optional<Route> indexed_route(const Contraction& whole, Copies copies, bool is_swapped) {
  const ProblemType type{whole.types[of_a], whole.types[of_b], whole.types[of_d], true};
  if (!whole.has_product || type.a != type.b || !type.may_be_indexed()) return std::nullopt;
  for (const Role role : {of_a, of_b}) {
    if (whole.windows[role].count != 0 && (copies & copy_of(role)) == 0) return std::nullopt;
  }
  return IndexedRoute(whole, copies, is_swapped).made();
}

}  // namespace tilesmith::contraction
