// Layouts, filters, links and virtual datasets.
#include <fstream>
#include <random>

#include "hdf5/compressors.hpp"
#include "input/fixture.hpp"

namespace scatter::test {
namespace {

/// Each letter adds a filter: shuffle, gzip, LZF, Zstandard, Blosc, checksum, and N-bit, which only HDF5 undoes.
std::function<void(hid_t)> chunked(const std::vector<hsize_t>& chunk, const std::string& filters = "") {
  return [=](hid_t creation) {
    H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data());
    for (const char filter : filters) {
      if (filter == 's') H5Pset_shuffle(creation);
      if (filter == 'g') H5Pset_deflate(creation, 1);
      if (filter == 'l') H5Pset_filter(creation, hdf5::kLzfFilter, H5Z_FLAG_OPTIONAL, 0, nullptr);
      if (filter == 'z') H5Pset_filter(creation, hdf5::kZstandardFilter, H5Z_FLAG_OPTIONAL, 0, nullptr);
      if (filter == 'b') H5Pset_filter(creation, hdf5::kBloscFilter, H5Z_FLAG_OPTIONAL, 0, nullptr);
      if (filter == 'n') H5Pset_nbit(creation);
      if (filter == 'c') H5Pset_fletcher32(creation);
    }
  };
}

Doubles every(std::size_t step, std::size_t first, const Doubles& data) {
  Doubles picked;
  for (std::size_t at = first; at < data.size(); at += step) picked.push_back(data[at]);
  return picked;
}

/// Four rows each from a.h5 and b.h5, one after the other or taking turns.
void write_virtual(hid_t file, bool interleaved) {
  put(file, "x", {}, {8}, H5T_IEEE_F64LE, [&](hid_t creation) {
    const Handle space = hdf5::create_space({8});
    for (const hsize_t source : {0, 1}) {
      const hsize_t start = interleaved ? source : 4 * source;
      const hsize_t stride = interleaved ? 2 : 1;
      const hsize_t count = 4;
      H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, &stride, &count, nullptr);
      H5Pset_virtual(creation, space, source == 0 ? "a.h5" : "b.h5", "x", hdf5::create_space({4}));
    }
  });
}

}  // namespace

TEST_CASE_METHOD(Fixture, "Chunks of any shape and filter order give the rows that were written") {
  const std::string filters = GENERATE("", "g", "sg", "sgc", "csg", "c", "l", "sl", "gs", "lg", "sz", "b", "zg", "bg");
  std::mt19937 random(static_cast<unsigned>(std::hash<std::string>()(filters)));
  for (const hid_t type : {H5T_STD_U8LE, H5T_STD_U16BE, H5T_IEEE_F32LE, H5T_IEEE_F64LE}) {
    // The noisy half does not compress, so LZF skips it.
    Doubles data(3 * 701, 255);
    for (std::size_t at = 0; at < data.size() / 2; ++at) data[at] = static_cast<double>(random() % 256);
    const std::vector<hsize_t> chunk{1 + random() % 400, 1 + random() % 3};
    const auto step = static_cast<i64>(1 + random() % 500);
    CAPTURE(filters, chunk, step);
    {
      const Encoders encoders;
      const Handle file = create();
      put(file, "x", data, {701, 3}, type, chunked(chunk, filters));
      put(file, "flat", data, {}, type, chunked({chunk[0]}, filters));
    }
    CHECK(column("/x", step) == data);
    CHECK(column("/x/2", step) == every(3, 2, data));
    CHECK(column("/flat", step) == data);
  }
}

TEST_CASE_METHOD(Fixture, "Rows run along any axes of any storage") {
  std::mt19937 random(7);
  const auto below = [&](i64 end) { return static_cast<i64>(random() % static_cast<u64>(end)); };
  for (int trial = 0; trial < 300; ++trial) {
    // Each axis holds rows (kRows), has an index, or is the last and holds components (kAll).
    constexpr i64 kRows = -1, kAll = -2;
    hdf5::Shape shape(static_cast<std::size_t>(1 + below(4))), picks;
    std::vector<hsize_t> chunk;
    for (i64& extent : shape) {
      extent = 1 + below(&extent == &shape.back() && trial % 7 == 0 ? 900 : 7);
      picks.push_back(below(2) == 0 ? kRows : below(extent));
      chunk.push_back(static_cast<hsize_t>(1 + below(extent)));
    }
    if (shape.size() > 1 && shape.back() <= 3 && below(2) == 0) picks.back() = kAll;
    if (std::ranges::count(picks, kRows) == 0) picks[0] = kRows;
    std::string path = "/x";
    for (const i64 pick : picks) path += pick == kAll ? "" : (pick == kRows ? "/*" : "/" + std::to_string(pick));

    i64 size = 1;
    for (const i64 extent : shape) size *= extent;
    Doubles wanted;
    for (i64 element = 0; element < size; ++element) {
      bool picked = true;
      i64 rest = element;
      for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
        picked = picked && (picks[axis] < 0 || picks[axis] == rest % shape[axis]);
      if (picked) wanted.push_back(static_cast<double>(element));
    }
    const std::array<std::function<void(hid_t)>, 4> storages{nullptr, chunked(chunk), chunked(chunk, "sg"),
                                                             chunked(chunk, "n")};
    put(create(), "x", ramp(size), shape, trial % 3 == 0 ? H5T_STD_I32BE : H5T_IEEE_F64LE, storages.at(trial % 4));
    const i64 step = 1 + below(60);
    CAPTURE(trial, shape, chunk, path, step);
    REQUIRE(column(path, step) == wanted);
  }
}

TEST_CASE_METHOD(Fixture, "Frames that lie far apart are read apart") {
  put(create(), "x", ramp(100 * 5), {100, 5});
  Input input = open("r: {kind: histogram, axes: [{column: /x/1/*, bins: 1}, {column: /x/99/*, bins: 1}]}");
  CHECK(input.segments()[0].bytes_per_row == 16);
  CHECK(collect(input, 0).keys == Doubles{5, 495, 6, 496, 7, 497, 8, 498, 9, 499});
}

TEST_CASE_METHOD(Fixture, "Ranges can be read in any order") {
  put(create(), "x", ramp(1000), {}, H5T_IEEE_F64LE, chunked({100}, "sg"));
  Input input = open("r: {kind: histogram, axes: [{column: /x, bins: 1}]}");
  for (const i64 first : {510, 420, 540, 0, 470, 850, 350}) {
    const auto* got = reinterpret_cast<const double*>(input.read(0, first, 150)[0].keys[0].data);
    CHECK(Doubles(got, got + 150) == ramp(150, static_cast<double>(first)));
  }
}

TEST_CASE_METHOD(Fixture, "One column of wide rows takes little memory") {
  const Doubles data = ramp(5 * 20 * 30);
  put(create(), "x", data, {5, 20, 30}, H5T_IEEE_F64LE,
      GENERATE(std::function<void(hid_t)>(), chunked({2, 7, 7}, "g")));
  CHECK(column("/x/3/4", 2) == every(600, 94, data));
  CHECK(open("r: {kind: histogram, axes: [{column: /x/3/4, bins: 1}]}").segments()[0].bytes_per_row <= 16);
}

TEST_CASE_METHOD(Fixture, "Unwritten rows hold the fill value") {
  const bool in_chunks = GENERATE(false, true);
  put(create(), "x", {}, {5}, H5T_IEEE_F32BE, [&](hid_t creation) {
    const double fill = 2.5;
    H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &fill);
    if (in_chunks) chunked({3}, "sgc")(creation);
  });
  CHECK(column("/x", 2) == Doubles(5, 2.5));
}

TEST_CASE_METHOD(Fixture, "Contiguous data are found behind a user block") {
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  H5Pset_userblock(creation, 512);
  put(Handle(H5Fcreate((folder / "in.h5").c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT)), "x", ramp(100'000));
  CHECK(column("/x", 70'000) == ramp(100'000));
}

TEST_CASE_METHOD(Fixture, "A damaged chunk is an error that names its rows") {
  haddr_t address = 0;
  const hsize_t corner = 200;
  H5Dget_chunk_info_by_coord(put(create(), "x", ramp(500), {}, H5T_IEEE_F64LE, chunked({100}, GENERATE("c", "sg"))),
                             &corner, nullptr, &address, nullptr);
  std::fstream(folder / "in.h5").seekp(static_cast<std::streamoff>(address) + 11).put('U');
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("in.h5, /x: the chunk of rows 200 to 299 is damaged"));
}

TEST_CASE_METHOD(Fixture, "A missing filter is named, unless no chunk used it") {
  const i64 filtered = GENERATE(-1, 0, 2);
  {
    const Handle dataset = put(create(), "x", {}, {4}, H5T_IEEE_F64LE, [](hid_t creation) {
      chunked({2})(creation);
      H5Pset_filter(creation, 400, H5Z_FLAG_OPTIONAL, 0, nullptr);
    });
    for (const hsize_t corner : {0, 2}) {
      const u32 skipped = std::cmp_equal(corner, filtered) ? 0 : 1;
      H5Dwrite_chunk(dataset, H5P_DEFAULT, skipped, &corner, 16, ramp(2, static_cast<double>(corner)).data());
    }
  }
  if (filtered < 0)
    CHECK(column("/x") == ramp(4));
  else
    CHECK_THROWS_WITH(column("/x"), ContainsSubstring("/x: needs the HDF5 filter 400"));
}

TEST_CASE_METHOD(Fixture, "An unwritten chunk can be fetched any number of times") {
  {
    const Handle file = create();
    hdf5::write_rows(put(file, "x", {}, {6}, H5T_IEEE_F64LE, chunked({3})), H5T_NATIVE_DOUBLE, 0, 3, ramp(3, 1).data());
    H5Lcreate_soft("/x", file, "alias", H5P_DEFAULT, H5P_DEFAULT);
  }
  const Received rows = read("kind: histogram, axes: [{column: /x, bins: 1}], weights: /alias");
  CHECK(rows.keys == Doubles{1, 2, 3, 0, 0, 0});
  CHECK(rows.weights == rows.keys);
}

TEST_CASE_METHOD(Fixture, "A chunk that its index has lost is not taken for an unwritten one") {
  // The oldest format has no checksum on its index.
  put(Handle(H5Fcreate((folder / "in.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)), "x", ramp(100), {},
      H5T_STD_I32LE, chunked({10}, GENERATE("g", "n")));
  std::string bytes = folder.read_text("in.h5");
  constexpr std::size_t kNodeHeader = 24, kEntry = 32, kRowInKey = 8;
  bytes.at(bytes.find("TREE\x01") + kNodeHeader + 5 * kEntry + kRowInKey) = 120;
  folder.write_text("in.h5", bytes);
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("/x: its index of chunks is damaged"));
}

TEST_CASE_METHOD(Fixture, "External raw files are found beside their file, and must hold all rows") {
  const Doubles data = ramp(12);
  const std::string bytes(reinterpret_cast<const char*>(data.data()), 96);
  folder.write_text("a.bin", "skip" + bytes.substr(0, 20));
  folder.write_text("b.bin", bytes.substr(20));
  put(create(), "x", {}, {4, 3}, H5T_IEEE_F64LE, [](hid_t creation) {
    H5Pset_external(creation, "a.bin", 4, 20);
    H5Pset_external(creation, "b.bin", 0, H5F_UNLIMITED);
  });
  CHECK(column("/x", 3) == data);
  CHECK(open("r: {kind: histogram, axes: [{column: /x/1, bins: 1}]}").sources().size() == 3);
  folder.write_text("b.bin", bytes.substr(21));
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("needs 76 bytes") && ContainsSubstring("b.bin, which has only 75"));
  std::filesystem::remove(folder / "a.bin");
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("a.bin, which is missing"));
}

TEST_CASE_METHOD(Fixture, "A virtual dataset must have a source for every value that is read") {
  put(create("a.h5"), "x", ramp(4));
  put(create("b.h5"), "x", ramp(3));
  write_virtual(create(), GENERATE(false, true));
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("b.h5, x holds only 3 of the 4 values"));

  // Each start maps a.h5 to one half of column 0, or to every other row of it.
  const auto [starts, stride, is_whole] = GENERATE(table<std::vector<hsize_t>, hsize_t, bool>(
      {{{0, 4}, 1, true}, {{0, 1}, 2, true}, {{4}, 1, false}, {{0, 3}, 1, false}, {{1}, 2, false}}));
  put(create(), "x", {}, {8, 2}, H5T_IEEE_F64LE, [&starts = starts, stride = stride](hid_t creation) {
    for (const hsize_t first : starts) {
      const Handle space = hdf5::create_space({8, 2});
      const hsize_t start[] = {first, 0}, strides[] = {stride, 1}, count[] = {4, 1};
      H5Sselect_hyperslab(space, H5S_SELECT_SET, start, strides, count, nullptr);
      H5Pset_virtual(creation, space, "a.h5", "x", hdf5::create_space({4}));
    }
  });
  CHECK_THROWS_WITH(column("/x/1"), ContainsSubstring("gap: no source holds 8 of the 8 values"));
  if (is_whole)
    CHECK(column("/x/0").size() == 8);
  else
    CHECK_THROWS_WITH(column("/x/0"), ContainsSubstring("virtual dataset with a gap"));
}

TEST_CASE_METHOD(Fixture, "Virtual datasets need all their sources, and not beside them") {
  const bool interleaved = GENERATE(false, true);
  put(create("a.h5"), "x", ramp(4));
  put(create("b.h5"), "x", ramp(4, 10), {}, H5T_IEEE_F64LE, chunked({3}, "g"));
  write_virtual(create(), interleaved);
  CHECK(column("/x", 3) == (interleaved ? Doubles{0, 10, 1, 11, 2, 12, 3, 13} : Doubles{0, 1, 2, 3, 10, 11, 12, 13}));
  CHECK(open("r: {kind: histogram, axes: [{column: /x, bins: 1}]}").sources().size() == 3);
  pattern = "[in.h5, b.h5]";
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("b.h5, which is an input too"));
  pattern = "in.h5";
  put(create("b.h5"), "renamed", ramp(4));
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("b.h5, x is missing"));
  std::filesystem::remove(folder / "a.h5");
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("a.h5, x is missing"));
}

TEST_CASE_METHOD(Fixture, "A numbered series of sources may not skip a number") {
  for (const char* name : {"p0.h5", "p1.h5"}) put(create(name), "x", ramp(2));
  {
    const hsize_t start = 0, block = 2, endless = H5S_UNLIMITED;
    const Handle space(H5Screate_simple(1, &block, &endless)), creation(H5Pcreate(H5P_DATASET_CREATE));
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, &block, &endless, &block);
    H5Pset_virtual(creation, space, "p%b.h5", "x", hdf5::create_space({2}));
    const Handle dataset(H5Dcreate2(create(), "x", H5T_IEEE_F64LE, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  }
  CHECK(column("/x") == Doubles{0, 1, 0, 1});
  put(create("p3.h5"), "x", ramp(2));
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("p2.h5, x is missing"));
}

TEST_CASE_METHOD(Fixture, "External links are followed, and a broken one names its target") {
  put(create("far.h5"), "g/x", ramp(4));
  H5Lcreate_external("far.h5", "/g", create(), "near", H5P_DEFAULT, H5P_DEFAULT);
  CHECK(column("/near/x") == ramp(4));
  std::filesystem::copy(folder / "in.h5", folder / "copy.h5");
  pattern = "[in.h5, copy.h5]";
  CHECK_THROWS_WITH(column("/near/x"), ContainsSubstring("both take their rows from"));
  for (const char* name : {"in.h5", "copy.h5"}) folder.write(name, "/own", ramp(4));
  CHECK(read("kind: histogram, axes: [{column: /near/x, bins: 1}], weights: /own").keys.size() == 8);
  std::filesystem::remove(folder / "far.h5");
  CHECK_THROWS_WITH(column("/near/x"), ContainsSubstring("links to far.h5, /g"));
}

}  // namespace scatter::test
