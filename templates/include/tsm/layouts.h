// Where element (batch, row, k) of an operand lies. A "row" runs along K: a row of op(A), a column of op(B).
#pragma once

#include "tsm/units.h"

namespace tsm {

struct DenseOperand {
  Global<Untyped> data;
  Elements row_stride;
  Elements k_stride;
  Elements batch_stride;

  template <class T, class K>
  TSM_FUNCTION Global<T> at(i64 batch, i64 row, K k) const {
    return data.as<T>() + (batch_stride * batch + row_stride * row + k_stride * k.value);
  }
};

// A column-major matrix shaped like D.
struct OutputMatrix {
  Global<Untyped> data;
  Elements column_stride;
  Elements batch_stride;

  template <class T>
  TSM_FUNCTION Global<T> at(i64 batch, i64 m, i64 n) const {
    return data.as<T>() + (batch_stride * batch + column_stride * n + Elements{m});
  }
};

// The stored 2:4 format, which docs/formats.md describes. Rows come in bands and K in blocks; a band's
// blocks are contiguous, so a kernel of any tile shape fetches its share with plain bulk copies.
namespace sparse24 {

constexpr int band_rows = 64;
constexpr int block_k = 64;
constexpr int k_multiple = 256;  // every DepthU divides it, so no kernel meets a partial slice
constexpr int header_bytes = 256;
constexpr int value_bytes = 2;
constexpr int value_row_bytes = block_k / 2 * value_bytes;
constexpr u32 padding_nibble = 0x4;  // keeps positions 0 and 1; the hardware forbids nibble 0

TSM_FUNCTION constexpr StoredK stored(LogicalK k) { return {k.value / 2}; }
TSM_FUNCTION constexpr Bytes band_values(StoredK k) { return {k.value * band_rows * value_bytes}; }
TSM_FUNCTION constexpr Bytes band_metadata(LogicalK k) { return {k.value * band_rows / 8}; }

}  // namespace sparse24

struct Sparse24Operand {
  Global<Untyped> values;
  Global<Untyped> metadata;
  Bytes batch_stride;  // of both; 0 when one matrix serves every batch
  LogicalK padded_k;
  i64 bands;

  // The block that starts at k.
  TSM_FUNCTION Global<Untyped> values_block(i64 batch, i64 band, StoredK k) const {
    return values + batch_stride * batch + sparse24::band_values(sparse24::stored(padded_k) * band + k);
  }
  TSM_FUNCTION Global<Untyped> metadata_block(i64 batch, i64 band, LogicalK k) const {
    return metadata + batch_stride * batch + sparse24::band_metadata(padded_k * band + k);
  }

  template <class T>
  TSM_FUNCTION Global<T> value(i64 batch, i64 row, StoredK k) const {
    using namespace sparse24;
    const StoredK block = stored(LogicalK{block_k});
    const i64 offset = row % band_rows * value_row_bytes + (k % block).value * value_bytes;
    const Bytes inside{swizzled(static_cast<u32>(offset), value_row_bytes)};
    return (values_block(batch, row / band_rows, block * (k / block)) + inside).template as<T>();
  }

  // The four nibbles of the 16 logical k around k. Two rows 8 apart share a word, as wgmma wants it.
  TSM_FUNCTION Global<u16> nibbles(i64 batch, i64 row, LogicalK k) const {
    using namespace sparse24;
    const LogicalK block{block_k};
    const i64 word = row % band_rows / 16 * 32 + row % 8 * 4 + (k % block).value / 16;
    const Bytes inside{word * 4 + row / 8 % 2 * 2};
    return (metadata_block(batch, row / band_rows, block * (k / block)) + inside).as<u16>();
  }
};

}  // namespace tsm
