#include "strategies/in_place.hpp"

#include "mapping/updates.hpp"

namespace scatter {
namespace {

template <class T>
void assign_rows(const Context& context, const IndexMap& map, const Layout& layout, const Batch& initial, T* cells) {
  for_each_strip(
      context, "scatter::start_from", initial.rows, KOKKOS_LAMBDA(Strip strip) {
        for_each_term<T>(op::Assign{}, map, layout, WholeOutput{}, initial, strip,
                         [&](op::Assign, i64 cell, T value, T, i64) { cells[cell] = value; });
      });
}

template <class T>
void unify_nans(const Context& context, T* cells, i64 count) {
  for_each_index(
      context, "scatter::unify_nans", count, KOKKOS_LAMBDA(i64 i) {
        if (std::isnan(cells[i])) cells[i] = quiet_nan<T>();
      });
}

template <class T>
void to_words(const Context& context, const T* cells, i64 stride, i64 count, i64* words) {
  for_each_index(
      context, "scatter::save", count,
      KOKKOS_LAMBDA(i64 i) { words[i] = static_cast<i64>(bit_cast<BitsOf<T>>(cells[i * stride])); });
}

template <class T>
void combine_words(const Context& context, Op op, T* cells, i64 stride, i64 count, const i64* words) {
  for_each_index(
      context, "scatter::load", count, KOKKOS_LAMBDA(i64 i) {
        cells[i * stride] = apply_op(op, cells[i * stride], bit_cast<T>(static_cast<BitsOf<T>>(words[i])));
      });
}

}  // namespace

std::byte* InPlaceEngine::start() {
  if (!started_) {
    context_.reserve<std::byte>(output_, "the result", recipe_.output_bytes());
    with_type(recipe_.type, [&]<class T>(T) {
      fill(context_, output_.data<T>(), recipe_.layout.cells(), identity_of<T>(recipe_.op));
    });
    if (recipe_.checks_overflow) overflow_ = Flag(context_, overflow_word_);
    started_ = true;
  }
  return output_.data<std::byte>();
}

void InPlaceEngine::complete_output() {
  start();
  gather();
  if (overflow_.is_raised(context_)) throw_overflow(recipe_.type);
}

void InPlaceEngine::start_from(const Batch& initial) {
  with_type(recipe_.type, [&]<class T>(T) {
    assign_rows(context_, std::get<IndexMap>(recipe_.map), recipe_.layout.first_field(), initial, cells<T>());
  });
}

std::shared_ptr<std::byte> InPlaceEngine::finish() {
  complete_output();
  // Inexact sums promise no bits, and are spared the pass.
  if (recipe_.op != Op::add && recipe_.type == Type::float32)
    unify_nans(context_, cells<float>(), recipe_.layout.cells());
  if (recipe_.op != Op::add && recipe_.type == Type::float64)
    unify_nans(context_, cells<double>(), recipe_.layout.cells());
  reset();
  return output_.handle();
}

void InPlaceEngine::save(const PieceSink& sink) {
  complete_output();
  Buffer staging;
  const PlaneReader read = [&](int c, i64 first, std::span<i64> words, const auto& emit) {
    const Channel channel = recipe_.layout.channel(c);
    const i64 count = std::ssize(words);
    i64* const packed = context_.reserve<i64>(staging, "saving", count);
    with_type(recipe_.type, [&]<class T>(T) {
      to_words(context_, cells<T>() + channel.offset + first * channel.stride, channel.stride, count, packed);
    });
    copy_to_host(context_.space, words.data(), packed, 8 * count);
    emit(0);
  };
  save_pieces(recipe_.layout, false, read, sink);
}

void InPlaceEngine::load(const Piece& piece) {
  const Channel channel = recipe_.layout.channel(static_cast<int>(piece.channel));
  // A state that depends on order is only ever restored, never joined to another.
  const bool joins = traits_of(recipe_.op).commutes && recipe_.op != Op::add;
  const Op combine = joins ? recipe_.op : Op::assign;
  Buffer staging;
  for (i64 done = 0; done < std::ssize(piece.words); done += kPieceWords) {
    const i64 count = std::min<i64>(kPieceWords, std::ssize(piece.words) - done);
    const i64* words = context_.upload(staging, "loading", piece.words.data() + done, count);
    with_type(recipe_.type, [&]<class T>(T) {
      combine_words(context_, combine, cells<T>() + channel.offset + (piece.first + done) * channel.stride,
                    channel.stride, count, words);
    });
    context_.space.fence();
  }
}

}  // namespace scatter
