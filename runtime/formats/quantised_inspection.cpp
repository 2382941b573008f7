#include "runtime/formats/quantised_inspection.hpp"

#include "runtime/formats/mirror.hpp"
#include "runtime/library/enqueue.hpp"
#include "runtime/library/known_buffers.hpp"

namespace tilesmith {
namespace {

void require_room(const void* buffer, u64 bytes, i64 needed, const char* for_what) {
  if (buffer == nullptr) refuse_argument("buffer is null");
  require_aligned("buffer", address_of(buffer), 16);
  if (bytes >= static_cast<u64>(needed)) return;
  refuse_argument("buffer has " + std::to_string(bytes) + " bytes, but " + for_what + " " +
                  std::to_string(needed));
}

u64 checksum_of(Library& library, const void* buffer, const QuantisedMatrix& matrix, Stream stream) {
  const u64 bytes = matrix.format().bytes();
  const auto words = static_cast<i64>((bytes - QuantisedHeader::unsummed_bytes) / sizeof(u64));
  u64 sum = 0;
  const Mirror<u64> total(library.device(), {&sum, 1}, stream);
  Enqueue enqueue(library, stream);
  enqueue.allow({"the quantised buffer", address_of(buffer), bytes, false});
  enqueue.allow(total.region("the checksum"));
  enqueue.over(library.helper(Helper::checksum, {}), words,
               tsm::Global<u64>{address_of(buffer) + QuantisedHeader::unsummed_bytes}, words, total.start());
  total.copy_back();
  return sum;
}

// Kernels take its entries as indices.
bool has_whole_order(Device& device, const void* buffer, const QuantisedMatrix& matrix, Stream stream) {
  const tsm::Global<tsm::u32> stored = matrix.order_in(address_of(buffer));
  std::vector<tsm::u32> order(stored ? matrix.contents().k : 0);
  if (!order.empty())
    device.copy(order.data(), pointer_to(stored.address), order.size() * sizeof order[0], stream);
  std::ranges::sort(order);
  return std::ranges::adjacent_find(order) == order.end() && (order.empty() || order.back() < order.size());
}

std::pair<QuantisedHeader, QuantisedMatrix> inspected(Library& library, const void* buffer, u64 bytes,
                                                      Stream stream) {
  QuantisedHeader header{};
  require_room(buffer, bytes, sizeof header, "a header alone takes");
  library.device().copy(&header, buffer, sizeof header, stream);
  if (header.magic != QuantisedHeader::expected_magic)
    refuse_argument("buffer does not hold a quantised matrix");
  if (header.version != QuantisedHeader::current_version)
    throw Error(TSM_NOT_SUPPORTED, "buffer has the unknown format version " + std::to_string(header.version));
  const QuantisedMatrix matrix(header.contents, "buffer has a damaged header");
  require_room(buffer, bytes, matrix.format().bytes(), "is truncated: it was written in");
  if (header.is_sealed() &&
      (header.unsealed != 0 || checksum_of(library, buffer, matrix, stream) != header.checksum))
    refuse_argument("buffer is damaged: its checksum does not match");
  if (!has_whole_order(library.device(), buffer, matrix, stream))
    refuse_argument("buffer is damaged: its order of K is no permutation");
  KnownBuffers::of_process().remember(buffer, header);
  return {header, matrix};
}

}  // namespace

QuantisedMatrix inspect_quantised(Library& library, const void* buffer, u64 bytes, Stream stream) {
  return inspected(library, buffer, bytes, stream).second;
}

void seal_quantised(Library& library, void* buffer, u64 bytes, Stream stream) {
  const auto [header, matrix] = inspected(library, buffer, bytes, stream);
  if (!header.is_sealed()) seal_quantised(library, buffer, matrix, stream);
}

void seal_quantised(Library& library, void* buffer, const QuantisedMatrix& matrix, Stream stream) {
  QuantisedHeader header = matrix.unsealed_header();
  library.device().copy(buffer, &header, sizeof header, stream);
  header.checksum = checksum_of(library, buffer, matrix, stream);
  header.unsealed = 0;
  library.device().copy(buffer, &header, sizeof header, stream);
  KnownBuffers::of_process().remember(buffer, header);
}

void require_quantised_room(const void* buffer, u64 bytes, const QuantisedMatrix& matrix) {
  require_room(buffer, bytes, matrix.format().bytes(), "the matrix takes");
}

}  // namespace tilesmith
