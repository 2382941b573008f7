// The checksum of a quantised buffer, and the checks on one that was stored. Both wait for their stream.
#pragma once

#include "runtime/formats/quantised_matrix.hpp"
#include "runtime/library/library.hpp"

namespace tilesmith {

// Throws TSM_INVALID_ARGUMENT, with the cause, unless the buffer starts with a whole and undamaged matrix.
QuantisedMatrix inspect_quantised(Library& library, const void* buffer, u64 bytes, Stream stream);

// Gives a buffer the checksum that it lacks.
void seal_quantised(Library& library, void* buffer, u64 bytes, Stream stream);

// The same for one that was just written, all but its header.
void seal_quantised(Library& library, void* buffer, const QuantisedMatrix& matrix, Stream stream);

void require_quantised_room(const void* buffer, u64 bytes, const QuantisedMatrix& matrix);

}  // namespace tilesmith
