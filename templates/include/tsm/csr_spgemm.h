// What SpGEMM's accumulators share: their lists of rows, and the walk over a row's products.
#pragma once

#include "tsm/csr_access.h"

namespace tsm::csr {

constexpr int merge_ways = 8;  // the most entries in a row of A that one thread merges

template <class Index>
TSM_FUNCTION Spgemm with_indices(Spgemm job) {
  job.a = with_indices<Index>(job.a);
  job.b = with_indices<Index>(job.b);
  job.c = with_indices<Index>(job.c);
  job.lists.is_wide = sizeof(Index) == 8;
  return job;
}

// A row has no more entries than products, or than columns within its reach.
TSM_FUNCTION i64 most_entries(const RowReach& reach) {
  return lesser(reach.products, reach.highest - reach.lowest + 1);
}

// A hash table is at most three quarters full.
TSM_FUNCTION constexpr bool fits_hash(i64 entries, int slots) { return entries <= slots / 4 * 3; }

TSM_FUNCTION Global<u64> list_length(const Spgemm& job, int accumulator, bool fills) {
  return cell(job.ledger, (fills ? filled_rows : counted_rows) + accumulator);
}

// Deals an accumulator's rows to the grid's teams.
template <int Threads, int TeamSize, class Visit>
TSM_FUNCTION void each_listed_row(const Spgemm& job, RowAccumulator accumulator, bool fills, Visit visit) {
  constexpr int teams = Threads / TeamSize;
  const i64 length = load(list_length(job, accumulator, fills));
  for (i64 at = i64{block_index()} * teams + thread_index() / TeamSize; at < length;
       at += i64{block_count()} * teams)
    visit(get(job.lists, accumulator * job.a.rows + at));
}

// Calls visit(entry of A, entry of B, column) for the row's products from column `lowest` on, until it
// returns false for that row of B. As many neighbouring threads share a row of B as the average one has
// entries.
template <class Team, class Visit>
TSM_FUNCTION void each_product(const Spgemm& job, const Team& team, i64 row, const RowReach& reach,
                               i64 lowest, Visit visit) {
  const i64 first = row_start(job.a, row);
  const i64 end = row_start(job.a, row + 1);
  int ways = 1;
  while (ways < Team::size && ways * (end - first) < reach.products) ways *= 2;
  for (i64 left = first + team.rank() / ways; left < end; left += Team::size / ways) {
    const i64 b_row = column_of(job.a, left);
    const i64 b_end = row_start(job.b, b_row + 1);
    i64 right = row_start(job.b, b_row);
    if (lowest > reach.lowest)
      right = first_where(right, b_end, [&](i64 entry) { return column_of(job.b, entry) >= lowest; });
    for (right += team.rank() % ways; right < b_end && visit(left, right, column_of(job.b, right));)
      right += ways;
  }
}

template <class Value>
TSM_FUNCTION Value product_of(const Spgemm& job, i64 left, i64 right) {
  return load(value_of<Value>(job.a, left)) * load(value_of<Value>(job.b, right));
}

}  // namespace tsm::csr
