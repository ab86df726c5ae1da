// Pieces and arrays as messages. What is taken from a message lives as long as the message does.
#pragma once

#include "output/writer.hpp"
#include "parallel/world.hpp"

namespace scatter {

void send_piece(const Consumer& send, const Piece& piece, int share);
Piece piece_in(const Message& message);
int share_in(const Message& message);

/// Rows of an array in host memory.
struct Slab {
  Field field = Field::values;
  std::size_t face = 0;
  Array array{};
};

/// Cuts a part of a larger array along its first axis, so that a receiver needs little memory.
void send_slabs(const Consumer& send, const Slab& slab);
Slab slab_in(const Message& message);

}  // namespace scatter
