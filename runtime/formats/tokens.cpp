#include "runtime/formats/tokens.hpp"

#include "runtime/library/known_buffers.hpp"

namespace tilesmith {

tsm_quantized token_contents(i64 rows, i64 k, i64 batch) {
  return {rows, k, batch, 1, tsm::quantised::block_k, TSM_CODES_E4M3, TSM_SCALES_F32, 0, 0, 1, 0};
}

tsm::TokenBuffer token_buffer(Enqueue& enqueue, const QuantisedMatrix& matrix, u64 buffer) {
  const QuantisedFormat format = matrix.format();
  const QuantisedHeader header = matrix.unsealed_header();
  enqueue.allow({"the quantised buffer", buffer, static_cast<u64>(format.bytes()), true});
  KnownBuffers::of_process().remember(pointer_to(buffer), header);
  return {{buffer},
          format.at(buffer),
          tsm::Divisor(format.k_blocks()),
          static_cast<tsm::u32>(matrix.contents().batch),
          std::bit_cast<decltype(tsm::TokenBuffer::header)>(header)};
}

void quantise_tokens(Library& library, Enqueue& enqueue, const QuantisedMatrix& matrix,
                     const tsm::PlainMatrix& values, u64 buffer) {
  const int kernel = library.helper(Helper::quantise_tokens, {});
  const tsm::TokenBuffer written = token_buffer(enqueue, matrix, buffer);
  enqueue.over(kernel, std::max<i64>(matrix.format().lines() * 8, 1), values, written,
               tsm::Divisor(written.lines.padded_rows));
}

void quantise_tokens(Library& library, Enqueue enqueue, const QuantisedMatrix& matrix, const Matrix& values,
                     u64 buffer) {
  const tsm::Indices& sources = values.gathered.sources;
  enqueue.allow(values.region("the values", false));
  if (sources)
    enqueue.allow({"gather", sources.data.address, static_cast<u64>(bytes_of(sources, values.outer)), false});
  const tsm::PlainMatrix plain{values.as_operand(true), values.type, values.outer,   values.inner,
                               matrix.contents().batch, {},          values.gathered};
  quantise_tokens(library, enqueue, matrix, plain, buffer);
}

}  // namespace tilesmith
