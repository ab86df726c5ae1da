#include "output/digest.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <bit>

#include "core/names.hpp"

namespace scatter {

static_assert(std::endian::native == std::endian::little, "the digest is defined on little-endian values");

Digest::Digest(Type type, const std::vector<i64>& shape) : state_(XXH3_createState(), XXH3_freeState) {
  if (XXH3_128bits_reset(state_.get()) != XXH_OK) throw MemoryError("no memory for a hash");
  std::string heading = name_of(type);
  for (const i64 extent : shape) heading += fmt::format(" {}", extent);
  heading += '\n';
  add(heading.data(), std::ssize(heading));
}

void Digest::add(const void* values, i64 bytes) {
  XXH3_128bits_update(state_.get(), values, static_cast<std::size_t>(bytes));
}

std::string Digest::text() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_of(const Array& array) {
  Digest digest(array.type, array.shape);
  digest.add(array.data.get(), array.size() * size_of(array.type));
  return digest.text();
}

}  // namespace scatter
