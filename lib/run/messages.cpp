#include "run/messages.hpp"

#include <algorithm>
#include <array>

namespace scatter {

void send_piece(const Consumer& send, const Piece& piece, int share) {
  const std::array<i64, 5> head{piece.stage, piece.channel, piece.first, piece.exponent, share};
  send({head, std::as_bytes(piece.words)});
}

Piece piece_in(const Message& message) {
  const auto& [head, body] = message;
  return {head[0], head[1], head[2], head[3], {reinterpret_cast<const i64*>(body.data()), body.size() / sizeof(i64)}};
}

int share_in(const Message& message) { return static_cast<int>(message.head[4]); }

void send_slabs(const Consumer& send, const Slab& slab) {
  const Array& array = slab.array;
  const i64 rows = array.shape[0];
  const i64 slice_bytes = array.size() / std::max<i64>(rows, 1) * size_of(array.type);
  const i64 step = array.whole > rows ? std::max<i64>(1, 4 * kMiB / std::max<i64>(slice_bytes, 1)) : rows;
  i64 done = 0;
  do {
    const i64 count = std::min(step, rows - done);
    std::vector<i64> head{static_cast<i64>(slab.field),
                          static_cast<i64>(slab.face),
                          static_cast<i64>(array.type),
                          array.first + done,
                          array.whole,
                          count};
    head.insert(head.end(), array.shape.begin() + 1, array.shape.end());
    send({head, {array.data.get() + done * slice_bytes, static_cast<std::size_t>(count * slice_bytes)}});
    done += count;
  } while (done < rows);
}

Slab slab_in(const Message& message) {
  const auto& [head, body] = message;
  const std::shared_ptr<std::byte> borrowed(std::shared_ptr<void>(), const_cast<std::byte*>(body.data()));
  return {static_cast<Field>(head[0]),
          static_cast<std::size_t>(head[1]),
          {borrowed, static_cast<Type>(head[2]), {head.begin() + 5, head.end()}, head[3], head[4]}};
}

}  // namespace scatter
