#include "runtime/formats/packing.hpp"

#include "runtime/formats/mirror.hpp"
#include "runtime/library/enqueue.hpp"
#include "runtime/library/known_buffers.hpp"

namespace tilesmith {
namespace {

struct Findings {
  u64 checksum;
  i64 nonzeros;
  std::optional<u64> bad_packet;
};

Findings survey_packets(Library& library, const PackedHeader& header, u64 buffer, Stream stream) {
  constexpr u64 none = ~u64{0};
  const int kernel = library.helper(Helper::inspect_packed, {static_cast<DataType>(header.type)});
  const PackedFormat format(header.m, header.k, header.batch);
  std::array<u64, 3> found{0, 0, none};
  const Mirror<u64> findings(library.device(), found, stream);
  Enqueue enqueue(library, stream);
  enqueue.allow({"the packed buffer", buffer, static_cast<u64>(header.bytes), false});
  enqueue.allow(findings.region("the findings"));
  enqueue.clusters(kernel, format.packets() + 1, packets_at(buffer, header.description()), format.packets(),
                   tsm::Global<u64>{buffer + PackedHeader::unsummed_bytes},
                   static_cast<i64>((header.bytes - PackedHeader::unsummed_bytes) / sizeof(u64)),
                   findings.start());
  findings.copy_back();
  return {found[0], static_cast<i64>(found[1]), found[2] == none ? std::nullopt : std::optional(found[2])};
}

void require_packed_buffer(const void* buffer, u64 bytes, i64 needed, const char* for_what) {
  if (buffer == nullptr) refuse_argument("buffer is null");
  require_aligned("buffer", address_of(buffer), 16);
  if (bytes >= static_cast<u64>(needed)) return;
  refuse_argument("buffer has " + std::to_string(bytes) + " bytes, but " + for_what + " " +
                  std::to_string(needed));
}

bool is_possible(const PackedHeader& header) {
  const auto is_size = [](i64 size) { return size >= 0 && size <= largest_size; };
  try {
    return is_type_code(header.type) &&
           row_of(OperandFormat::packed).holds(static_cast<DataType>(header.type)) && is_size(header.m) &&
           is_size(header.k) && is_size(header.batch) &&
           PackedFormat(header.m, header.k, header.batch).admits(header.bytes, header.largest_packet);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

tsm_packed inspect_packed(Library& library, const void* buffer, u64 bytes, Stream stream) {
  PackedHeader header{};
  require_packed_buffer(buffer, bytes, sizeof header, "a header alone takes");
  library.device().copy(&header, buffer, sizeof header, stream);
  if (header.magic != PackedHeader::expected_magic) refuse_argument("buffer does not hold packed weights");
  if (header.version != PackedHeader::current_version) {
    throw Error(TSM_NOT_SUPPORTED, "buffer has the unknown format version " + std::to_string(header.version));
  }
  if (!is_possible(header)) refuse_argument("buffer is damaged: its header gives no possible matrix");
  require_packed_buffer(buffer, bytes, header.bytes, "is truncated: it was packed in");
  const Findings found = survey_packets(library, header, address_of(buffer), stream);
  if (found.bad_packet) refuse_argument("buffer is damaged in packet " + std::to_string(*found.bad_packet));
  if (found.checksum != header.checksum || found.nonzeros != header.nonzeros)
    refuse_argument("buffer is damaged: its checksum does not match");
  KnownBuffers::of_process().remember(buffer, header);
  return header.description();
}

Weights::Weights(const tsm_weights* given) : matrix_(copy_versioned(given, "weights")) {
  require_range("m", matrix_.m, 0, largest_size);
  require_range("k", matrix_.k, 0, largest_size);
  require_range("batch", matrix_.batch, 0, largest_size);
  checked_type("type", matrix_.type);
  require_range("trans", matrix_.trans, TSM_OP_N, TSM_OP_CONJUGATE);
  if (!row_of(OperandFormat::packed).holds(type()))
    throw Error(TSM_NOT_SUPPORTED, "packed weights are f16 or bf16");
  format();  // refuses a matrix too large to count
}

Matrix Weights::stored_matrix(const void* dense) const {
  const Matrix stored = Matrix::operand(dense, type(), k_major(), matrix_.m, matrix_.k, matrix_.batch,
                                        matrix_.ld, matrix_.stride);
  stored.validate({"dense", "ld", "stride"});
  if (dense == nullptr && !stored.is_empty()) refuse_argument("dense is null");
  return stored;
}

std::vector<tsm::u32> Weights::offsets(Library& library, const Matrix& dense, Stream stream) const {
  const int kernel = library.helper(Helper::pack, {type()});
  std::vector<tsm::u32> lines(format().packets() + 1);
  const Mirror<tsm::u32> sizes(library.device(), lines, stream);
  Enqueue enqueue(library, stream);
  enqueue.allow(dense.region("the dense matrix", false));
  enqueue.allow(sizes.region("the packets' sizes"));
  enqueue.clusters(kernel, format().packets(), source(dense), format().at(0, format().bytes(0), 0),
                   sizes.start());
  sizes.copy_back();
  i64 total = 0;
  for (tsm::u32& entry : lines) total += std::exchange(entry, static_cast<tsm::u32>(total));
  format().bytes(total);  // refuses more lines than can be counted
  return lines;
}

u64 Weights::packed_bytes(Library& library, const void* dense, Stream stream) const {
  return format().bytes(offsets(library, stored_matrix(dense), stream).back());
}

tsm_packed Weights::pack(Library& library, const void* dense, void* buffer, u64 bytes, Stream stream) const {
  const Matrix from = stored_matrix(dense);
  std::vector<tsm::u32> table = offsets(library, from, stream);
  // Without its magic, an unfinished buffer cannot pass for a good one.
  PackedHeader header{.version = PackedHeader::current_version,
                      .type = matrix_.type,
                      .m = matrix_.m,
                      .k = matrix_.k,
                      .batch = matrix_.batch,
                      .bytes = format().bytes(table.back()),
                      .largest_packet = tsm::bitmap::lines_offset};
  for (std::size_t i = 1; i < table.size(); ++i)
    header.largest_packet =
        std::max(header.largest_packet, static_cast<int>(table[i] - table[i - 1]) * tsm::bitmap::line_bytes);
  require_packed_buffer(buffer, bytes, header.bytes, "these weights take");
  require_apart("buffer", {address_of(buffer), header.bytes}, "dense", from.footprint());
  library.loaded(library.helper(Helper::inspect_packed, {type()}));
  const auto write_header = [&] { library.device().copy(buffer, &header, sizeof header, stream); };
  write_header();
  const tsm::BitmapOperand target = packets_at(address_of(buffer), header.description());
  table.resize((target.packets.address - target.offsets.address) / sizeof table[0]);
  library.device().copy(pointer_to(target.offsets.address), table.data(), table.size() * sizeof table[0],
                        stream);

  Enqueue enqueue(library, stream);
  enqueue.allow(from.region("the dense matrix", false));
  enqueue.allow({"the packed buffer", address_of(buffer), static_cast<u64>(header.bytes), true});
  enqueue.clusters(library.helper(Helper::pack, {type()}), format().packets(), source(from), target,
                   tsm::Global<tsm::u32>{});

  // The checksum covers the count too.
  header.nonzeros = survey_packets(library, header, address_of(buffer), stream).nonzeros;
  write_header();
  const Findings found = survey_packets(library, header, address_of(buffer), stream);
  if (found.bad_packet) refuse_argument("dense changed while it was packed");
  header.checksum = found.checksum;
  header.magic = PackedHeader::expected_magic;
  write_header();
  KnownBuffers::of_process().remember(buffer, header);
  return header.description();
}

void Weights::unpack(Library& library, const void* buffer, u64 bytes, void* dense, Stream stream) const {
  const Matrix target = stored_matrix(dense);
  if (target.batches_overlap()) refuse_argument("stride makes the batches of dense overlap");
  const tsm_packed contents = inspect_packed(library, buffer, bytes, stream);
  if (contents.type != matrix_.type || contents.m != matrix_.m || contents.k != matrix_.k ||
      contents.batch != matrix_.batch)
    refuse_argument("buffer holds other weights: " + describe(contents));
  require_apart("dense", target.footprint(), "buffer", {address_of(buffer), contents.bytes});

  Enqueue enqueue(library, stream);
  enqueue.allow(target.region("the dense matrix", true));
  enqueue.allow({"the packed buffer", address_of(buffer), static_cast<u64>(contents.bytes), false});
  enqueue.over(library.helper(Helper::unpack, {type()}), matrix_.m * matrix_.k * matrix_.batch,
               source(target), packets_at(address_of(buffer), contents));
  char first = 0;
  library.device().copy(&first, buffer, 1, stream);  // waits for the kernel
}

}  // namespace tilesmith
