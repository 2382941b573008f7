// What the runtime passes to the csr kernels, and the sizes on which both sides and the generator agree.
#pragma once

#include "tsm/arguments.h"

namespace tsm::csr {

enum class Format : int { csr = 1, coo, dense };  // as in csr.h

struct Matrix {
  Format format;
  ElementType type;
  i64 rows;
  i64 columns;
  i64 entries;
  Indices row_indices;  // for CSR, the rows + 1 offsets
  Indices column_indices;
  Global<Untyped> values;
  i64 row_stride;  // these two for dense
  i64 column_stride;
};

// SpGEMM lists each row under the accumulator that suits it. Those that are sorted have a list for each
// number of lanes, and the bitmap takes its longest rows first.
enum RowList : int {
  sorted_lists = 4,
  merged_rows = sorted_lists,
  warp_hash_rows,
  small_bitmap_rows,
  block_hash_rows,
  longest_rows,
  bitmap_rows,
  list_count
};

// What kernels tell the host and each other: a few u64 that start as zero.
enum Counter : int {
  fault_in_a,  // the complement of the least Fault::code, so that zero means none
  fault_in_b,
  keys_descend,
  columns_descend,
  sum_overflows,
  descents,  // in the columns of B, but for those where a row starts
  scan_total,
  longest_row,
  all_products,
  most_products,  // in a row
  cut_row_count,
  least_entries,
  halted,  // the operands are malformed, or their product too large
  small_bitmap_tickets,
  bitmap_tickets,
  counted_rows,  // one for each list
  filled_rows = counted_rows + list_count,
  counter_count = filled_rows + list_count
};

// Faults of offsets come before those of entries.
struct Fault {
  enum Kind : int { offset, row_range, column_range, order };
  Kind kind;
  i64 position;

  TSM_FUNCTION constexpr u64 code() const {
    return (kind == offset ? 0 : u64{1} << 60) + 4 * position + kind;
  }
  TSM_FUNCTION static constexpr Fault of(u64 code) {
    return {static_cast<Kind>(code % 4), static_cast<i64>(code % (u64{1} << 60) / 4)};
  }
};

// A point on the merge path, which takes a step for each entry and for the end of each row.
struct alignas(16) PathPoint {
  i64 row;
  i64 entry;
};

// The path is cut every `length` steps. In a row of up to `whole_row` steps, the cut moves to the nearer end.
struct Cuts {
  int length;
  int whole_row;
};

// Sixteen steps of a piece of the path.
struct alignas(4) PathWord {
  static constexpr int steps = 16;

  u16 row_ends;     // a bit for each step
  u16 rows_before;  // that ended earlier in the piece
};

struct alignas(16) CutRow {
  i64 row;
  i64 first_piece;
  i64 last_piece;  // which finishes it
};

// All sizes follow from a block's threads, and the items that each takes at once.
struct Geometry {
  static constexpr int exchange_bytes = 32 * 8;  // ThreadGroup's, at the start of shared memory
  static constexpr int digit_bits = 4;
  static constexpr int digits = 1 << digit_bits;
  static constexpr int lane_columns = 4;  // of SpMM
  static constexpr int panel_columns = 16 * lane_columns;
  static constexpr int merge_ways = 8;  // the most entries in a row of A that one thread merges
  static constexpr int merge_products = 56;
  static constexpr int merge_burst = 8;  // entries of C that such a thread keeps until its warp writes them

  int threads;
  int items;

  // An index into shared memory, moved so that a stride of a power of two meets different banks.
  TSM_FUNCTION static constexpr int padded(int index) { return index + index / 16; }

  TSM_FUNCTION constexpr int tile() const { return threads * items; }
  TSM_FUNCTION constexpr int path_words() const { return tile() / PathWord::steps; }
  // Of the accumulators for all but long rows.
  TSM_FUNCTION constexpr Geometry small() const { return {threads > 128 ? 128 : 64, items}; }
  TSM_FUNCTION constexpr int hash_slots(int group, bool has_values) const {
    return group * items * (has_values ? 1 : 4);
  }
  TSM_FUNCTION constexpr int window_columns() const { return 64 * tile(); }
  TSM_FUNCTION constexpr int bitmap_bytes(bool has_values) const { return (has_values ? 24 : 8) * tile(); }
  // The entries that fit beside a bitmap of so many words.
  TSM_FUNCTION constexpr int bitmap_room(int words, u32 value_bytes) const {
    return static_cast<u32>(bitmap_bytes(true) - 12 * words) / (4 + value_bytes);
  }
};

// Counting descents is quicker than finding the first, and tells as well whether there is one.
enum class Order : int { any, counted, required };

struct Validation {
  Matrix matrix;
  Order order;
  Global<u64> counters;
  Counter finding;
};

// to[i] = the sum of from[0 .. i), for i up to `count`. The first launch sums the segments; the second
// writes.
struct Scan {
  Indices numbers;
  i64 count;
  i64 segment_length;
  Global<i64> segment_sums;
  Global<u64> counters;
  bool writes;
};

// An entry's key is row << column_bits | column.
struct Keyed {
  Global<u64> keys;
  Indices sources;  // where each key's value lies
};

struct Keying {
  Matrix from;
  bool transposes;
  int column_bits;
  Keyed to;
  Global<u64> counters;
};

// The first launch counts each tile's digits; the second takes the scanned counts, and moves the keys.
struct SortPass {
  Keyed from;
  Keyed to;
  i64 count;
  int shift;
  Global<i64> starts;  // by digit, then tile
  bool moves;
};

// The first launch counts each tile's results; the second takes the scanned counts, and writes them.
struct Compaction {
  Matrix from;   // as it is to be written, transposed or not
  Keyed sorted;  // unless that is dense
  int column_bits;
  bool drops_zeros;
  Matrix to;  // COO or dense
  Global<i64> starts;
  Global<u64> counters;
  bool writes;
};

struct Partition {
  Cuts cuts;
  i64 pieces;
  Global<PathPoint> points;  // one more than pieces
  Global<PathWord> words;    // a tile's worth for each piece
  i64 cut_count;
  Global<CutRow> cut_rows;
};

// Y = alpha * A * X + beta * Y
struct Spmm {
  Matrix a;
  Matrix x;
  Matrix y;
  f64 alpha;
  f64 beta;
  Partition partition;
  Global<Untyped> carries;  // each piece's sums for the row that it leaves unfinished; null if none does
  int lane_bits;            // 2 to this power of threads share a row of X in SpMM, and of carries
};

// What a row of A * B is known to need before it is computed.
struct alignas(16) RowBounds {
  static constexpr u32 unbounded = ~0U;

  i64 lowest;  // column
  u32 span;    // of columns from there on. These two stop at `unbounded`
  u32 products;
};

// C = A * B. Counting leaves each row's length in C's offsets; filling finds the offsets there.
struct Spgemm {
  Matrix a;
  Matrix b;
  Matrix c;
  Global<RowBounds> row_bounds;
  Indices lists;  // `a.rows` apart
  Global<u64> counters;
  u64 most_entries;  // that C can have
  int value_bytes;
  bool has_many_rows;  // enough to keep the GPU busy with a warp, or even a thread, for each
  bool merges;
  bool follows_accumulator;  // and so may run beside the launch before it
};

// A hash table is at most three quarters full.
TSM_FUNCTION constexpr bool fits_hash(i64 entries, int slots) { return entries <= slots / 4 * 3; }

}  // namespace tsm::csr
