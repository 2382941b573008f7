#include "runtime/formats/sparse24_inspection.hpp"

#include "runtime/library/known_buffers.hpp"

namespace tilesmith {
namespace {

bool is_possible(const Sparse24Header& header) {
  const auto is_size = [](i64 size) { return size >= 0 && size <= largest_size; };
  return is_type_code(header.type) &&
         row_of(OperandFormat::sparse24).holds(static_cast<DataType>(header.type)) && is_size(header.rows) &&
         is_size(header.k) && is_size(header.batch) && header.first_fault == Sparse24Header::no_fault;
}

// The tensor cores' result is undefined for a nibble that does not name two ascending positions.
void require_metadata(Device& device, const Sparse24Header& header, const Sparse24Format& format, u64 buffer,
                      Stream stream) {
  constexpr unsigned ascending = 1 << 4 | 1 << 8 | 1 << 9 | 1 << 12 | 1 << 13 | 1 << 14;
  constexpr unsigned halves = 1 << 4 | 1 << 14;
  const unsigned legal = header.type == TSM_TF32 ? halves : ascending;
  const tsm::Sparse24Operand operand = format.at(buffer);
  std::vector<unsigned char> metadata(header.batch == 0 ? 0 : format.metadata_bytes().value);
  for (i64 batch = 0; batch < header.batch && !metadata.empty(); ++batch) {
    const u64 start = (operand.metadata + operand.batch_stride * batch).address;
    device.copy(metadata.data(), pointer_to(start), metadata.size(), stream);
    const auto bad = std::ranges::find_if(
        metadata, [&](unsigned byte) { return (legal >> byte % 16 & legal >> byte / 16 & 1) == 0; });
    if (bad != metadata.end()) {
      refuse_argument("compressed is damaged in its metadata, at byte " +
                      std::to_string(start - buffer + (bad - metadata.begin())));
    }
  }
}

}  // namespace

void require_buffer24(const void* compressed, u64 bytes, u64 needed, const char* for_what) {
  if (compressed == nullptr) refuse_argument("compressed is null");
  require_aligned("compressed", address_of(compressed), 16);
  if (bytes >= needed) return;
  refuse_argument("compressed has " + std::to_string(bytes) + " bytes, but " + for_what + " takes " +
                  std::to_string(needed));
}

Sparse24Header inspect24(Library& library, const void* compressed, u64 bytes, Stream stream) {
  Sparse24Header header{};
  require_buffer24(compressed, bytes, sizeof header, "a header alone");
  library.device().copy(&header, compressed, sizeof header, stream);
  if (header.magic != Sparse24Header::expected_magic)
    refuse_argument("compressed does not hold a 2:4 matrix");
  if (header.version != Sparse24Header::current_version) {
    throw Error(TSM_NOT_SUPPORTED,
                "compressed has the unknown format version " + std::to_string(header.version));
  }
  if (!is_possible(header)) refuse_argument("compressed is damaged: its header gives no possible matrix");
  const Sparse24Format format(static_cast<DataType>(header.type), header.rows, header.k, header.batch);
  require_buffer24(compressed, bytes, format.bytes(), "it is truncated: its matrix");
  require_metadata(library.device(), header, format, address_of(compressed), stream);
  KnownBuffers::of_process().remember(compressed, header);
  return header;
}

}  // namespace tilesmith
