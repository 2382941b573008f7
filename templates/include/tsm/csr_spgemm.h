// What SpGEMM's accumulators share: their lists of rows, and the walk over a row's products.
#pragma once

#include "tsm/csr_access.h"

namespace tsm::csr {

template <class Index>
TSM_FUNCTION Spgemm with_indices(Spgemm job) {
  job.a = with_indices<Index>(job.a);
  job.b = with_indices<Index>(job.b);
  job.c = with_indices<Index>(job.c);
  job.lists.is_wide = sizeof(Index) == 8;
  return job;
}

// A row has no more entries than products, or than columns within its reach.
TSM_FUNCTION u32 most_entries(const RowReach& reach) { return lesser(reach.products, reach.span); }

// Whether a warp can sort all of a row's products, by keys that hold both a column and a product's number.
TSM_FUNCTION bool is_sortable(const RowReach& reach, u32 most_products) {
  return reach.products <= most_products && reach.span < ~0U / most_products;
}

TSM_FUNCTION Global<u64> list_length(const Spgemm& job, int accumulator, bool fills) {
  return cell(job.ledger, (fills ? filled_rows : counted_rows) + accumulator);
}

TSM_FUNCTION i64 listed_row(const Spgemm& job, RowAccumulator accumulator, i64 at) {
  return get(job.lists, accumulator * job.a.rows + at);
}

// Products that a thread has loaded together. Those beyond the last repeat it.
template <class Index, class Value, int Count>
struct Batch {
  int first;  // the number of the first among those listed; the others follow a warp apart
  int end;
  int owners[Count];  // which listed row of B each is from
  Index columns[Count];
  Value products[Count];

  TSM_FUNCTION static constexpr int count() { return Count; }
  TSM_FUNCTION int number(int i) const { return first + i * wave_size; }
  TSM_FUNCTION int loaded(int i) const { return lesser(number(i), end - 1); }
  TSM_FUNCTION bool has(int i) const { return number(i) < end; }
};

// The products of one row of A, which a team deals out evenly however long the rows of B are. It lists a
// row of B for each of its threads at a time, and these must have under 2^31 entries together. Counting
// reads no values.
template <class Crew, class Index, class Value, bool Fills, bool SavesRegisters>
class ProductWalk {
 public:
  static constexpr int bytes = Crew::size * (4 + sizeof(Index) + (Fills ? sizeof(Value) : 0));

  TSM_FUNCTION ProductWalk(const Spgemm& job, const Crew& crew, Shared<Untyped> memory, i64 row)
      : job_(job),
        crew_(crew),
        memory_(memory),
        first_(row_start(job.a, row)),
        end_(row_start(job.a, row + 1)) {}

  // Calls visit(batch) with whole warps, after a barrier. narrow(first, end) may shorten each row of B.
  template <class Narrow, class Visit>
  TSM_FUNCTION void each(Narrow narrow, Visit visit) {
    for (i64 chunk = first_; chunk < end_; chunk += Crew::size) {
      list(chunk, narrow);
      walk(visit);
      walked_ += total_;
    }
  }

  // Once more, and with the same narrowing if `are_same`.
  template <class Narrow, class Visit>
  TSM_FUNCTION void each_again(bool are_same, Narrow narrow, Visit visit) {
    for (i64 chunk = first_; chunk < end_; chunk += Crew::size) {
      are_same&& end_ - first_ <= Crew::size ? crew_.sync() : list(chunk, narrow);
      walk(visit);
    }
  }

  // During the first walk, the products before those that are listed.
  TSM_FUNCTION int walked() const { return walked_; }

 private:
  // Of a listed row of B: what turns the number of a product into its entry, and the number after its last.
  TSM_FUNCTION Shared<Index> shift(int listed) const { return memory_.as<Index>()[listed]; }
  TSM_FUNCTION Shared<int> end(int listed) const { return shift(Crew::size).template as<int>()[listed]; }
  TSM_FUNCTION Shared<Value> factor(int listed) const { return end(Crew::size).template as<Value>()[listed]; }

  template <class Narrow>
  TSM_FUNCTION void list(i64 chunk, Narrow narrow) {
    listed_ = lesser<i64>(end_ - chunk, Crew::size);
    Index from = 0;
    Index to = 0;
    [[maybe_unused]] Value own_factor = 0;
    if (crew_.rank() < listed_) {
      const i64 b_row = column_of(job_.a, chunk + crew_.rank());
      if constexpr (Fills) own_factor = load(value_of<Value>(job_.a, chunk + crew_.rank()));
      from = row_start(job_.b, b_row);
      to = row_start(job_.b, b_row + 1);
      narrow(from, to);
    }
    const int length = to - from;
    const Prefix<int> prefix = crew_.sum_before(length);
    total_ = prefix.total;
    store(shift(crew_.rank()), from - prefix.before);
    store(end(crew_.rank()), prefix.before + length);
    if constexpr (Fills) store(factor(crew_.rank()), own_factor);
    crew_.sync();
  }

  // Over long rows of B a thread goes on from the row that it had. Short ones a warp searches without a
  // branch.
  template <int Count>
  TSM_FUNCTION void find_owners(Batch<Index, Value, Count>& batch, int& last, int& last_end) const {
    const bool searches = Crew::warps == 1 && total_ < listed_ * wave_size / 2;
    if (searches) {
      TSM_UNROLL
      for (int i = 0; i < Count; ++i) {
        TSM_UNROLL
        for (int step = wave_size / 2; step > 0; step /= 2)
          batch.owners[i] += load(end(batch.owners[i] + step - 1)) <= batch.loaded(i) ? step : 0;
      }
      return;
    }
    TSM_UNROLL
    for (int i = 0; i < Count; ++i) {
      TSM_NO_UNROLL
      while (batch.loaded(i) >= last_end) last_end = load(end(++last));
      batch.owners[i] = last;
    }
  }

  template <int Count>
  TSM_FUNCTION Batch<Index, Value, Count> fetch(int first, int stop, int& owner, int& owner_end) const {
    Batch<Index, Value, Count> batch{first + lane_index(), stop, {}, {}, {}};
    find_owners(batch, owner, owner_end);
    TSM_UNROLL
    for (int i = 0; i < Count; ++i) {
      const Index entry = load(shift(batch.owners[i])) + batch.loaded(i);
      batch.columns[i] = column_of(job_.b, entry);
      if constexpr (Fills)
        batch.products[i] = load(value_of<Value>(job_.b, entry)) * load(factor(batch.owners[i]));
    }
    return batch;
  }

  // Each warp takes a run of the products.
  template <class Visit>
  TSM_FUNCTION void walk(Visit visit) const {
    const int share = ceil_div<u32>(total_, 2 * Crew::size) * 2 * wave_size;
    int at = crew_.rank() / wave_size * share;
    const int stop = lesser(at + share, total_);
    if (at >= stop) return;
    int owner = -1;
    int owner_end = 0;
    if constexpr (Crew::warps > 1) {
      const int own = lesser(at + lane_index(), stop - 1);
      owner = first_where(0, listed_ - 1, [&](int listed) { return load(end(listed)) > own; });
      owner_end = load(end(owner));
    }
    if constexpr (!SavesRegisters) {
      TSM_NO_UNROLL
      for (; at + 2 * wave_size < stop; at += 4 * wave_size) visit(fetch<4>(at, stop, owner, owner_end));
    }
    TSM_NO_UNROLL
    for (; at < stop; at += 2 * wave_size) visit(fetch<2>(at, stop, owner, owner_end));
  }

  const Spgemm& job_;
  Crew crew_;
  Shared<Untyped> memory_;
  i64 first_;
  i64 end_;
  int listed_ = 0;
  int total_ = 0;
  u32 walked_ = 0;
};

}  // namespace tsm::csr
