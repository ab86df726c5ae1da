// Paths, types and file lists.
#include <cstring>
#include <scatter/defaults.hpp>

#include "input/fixture.hpp"

namespace scatter::test {

TEST_CASE_METHOD(Fixture, "Integers and floats of any width and byte order keep their values") {
  // Above 2^16 rows, narrow types go through a table.
  const i64 rows = GENERATE(100, 70'000);
  Doubles data = ramp(rows);
  for (double& x : data) x = static_cast<double>(static_cast<int>(x) % 251 - 125);
  const Handle half(H5Tcopy(H5T_IEEE_F32LE));
  H5Tset_fields(half, 15, 10, 5, 0, 10);
  H5Tset_size(half, 2);
  H5Tset_ebias(half, 15);
  const Handle three_bytes(H5Tcopy(H5T_STD_I32BE));
  H5Tset_size(three_bytes, 3);
  for (const hid_t type : {H5T_STD_I8LE, H5T_STD_I16LE, H5T_STD_I16BE, H5T_STD_I32BE, H5T_STD_I64BE, H5T_IEEE_F32BE,
                           H5T_IEEE_F64BE, H5T_IEEE_F32LE, hid_t{half}, hid_t{three_bytes}}) {
    put(create(), "x", data, {rows / 2, 2}, type);
    CHECK(column("/x", 30'001) == data);
    put(create(), "x", data, {}, type);
    CHECK(column("/x", 30'001) == data);
  }
}

TEST_CASE_METHOD(Fixture, "A uint64 does not pass through a double") {
  const std::vector<u64> data{~u64{0}, (u64{1} << 53) + 1};
  hdf5::write_rows(put(create(), "x", {}, {2}, H5T_STD_U64BE), H5T_NATIVE_UINT64, 0, 2, data.data());
  Input input = open("r: {kind: scatter, index: /x}");
  const Column key = input.read(0, 0, 2)[0].keys[0];
  CHECK(key.type == Type::uint64);
  CHECK(std::memcmp(key.data, data.data(), 16) == 0);
}

TEST_CASE_METHOD(Fixture, "A float with few mantissa bits is read, and a wider one than float64 is refused") {
  const Handle lossy(H5Tcopy(H5T_IEEE_F32LE));
  H5Tset_fields(lossy, 17, 9, 8, 0, 9);
  H5Tset_precision(lossy, 18);
  const Handle quad(H5Tcopy(H5T_IEEE_F64LE));
  H5Tset_precision(quad, 128);
  H5Tset_fields(quad, 127, 112, 15, 0, 112);
  {
    const Handle file = create();
    put(file, "lossy", {1.5, -0.25, 96}, {}, lossy, [](hid_t creation) {
      const hsize_t chunk = 2;
      H5Pset_chunk(creation, 1, &chunk);
      H5Pset_nbit(creation);
    });
    put(file, "quad", {}, {1}, quad);
  }
  CHECK(column("/lossy") == Doubles{1.5, -0.25, 96});
  CHECK_THROWS_WITH(column("/quad"), ContainsSubstring("/quad") && ContainsSubstring("float128"));
}

TEST_CASE_METHOD(Fixture, "Paths lead into packed, nested and array fields, also beside strings") {
  struct __attribute__((packed)) Record {
    std::int8_t flag;
    double cell[2][2];
    const char* name;
  };
  const Record records[] = {{1, {{1, 2}, {3, 4}}, "a"}, {0, {{5, 6}, {7, 8}}, "b"}};
  const hsize_t square[] = {2, 2};
  const Handle inner(H5Tcreate(H5T_COMPOUND, sizeof(Record::cell)));
  H5Tinsert(inner, "cell", 0, Handle(H5Tarray_create2(H5T_NATIVE_DOUBLE, 2, square)));
  const Handle flag(H5Tenum_create(H5T_NATIVE_INT8));
  H5Tenum_insert(flag, "FALSE", &records[1].flag);
  H5Tenum_insert(flag, "TRUE", &records[0].flag);
  const Handle type(H5Tcreate(H5T_COMPOUND, sizeof(Record)));
  H5Tinsert(type, "flag", 0, flag);
  H5Tinsert(type, "inner", 1, inner);
  if (GENERATE(false, true)) {
    const Handle text(H5Tcopy(H5T_C_S1));
    H5Tset_size(text, H5T_VARIABLE);
    H5Tinsert(type, "name", offsetof(Record, name), text);
  }
  hdf5::write_rows(put(create(), "g/table", {}, {2}, type), type, 0, 2, records);

  CHECK(column("/g/table/flag") == Doubles{1, 0});
  CHECK(column("/g/table/inner/cell/1") == Doubles{3, 4, 7, 8});
  CHECK(column("g//table/inner/cell/0/1") == Doubles{2, 6});
  CHECK_THROWS_WITH(column("/g/table"), ContainsSubstring("flag, inner"));
  CHECK_THROWS_WITH(column("/g/table/inner/cell"), ContainsSubstring("3 dimensions"));
  CHECK_THROWS_WITH(column("/g/table/inner/cell/2"), ContainsSubstring("has 2 columns"));
  CHECK_THROWS_WITH(column("/g/tabel"), ContainsSubstring("in.h5, /g/tabel") && ContainsSubstring("/g holds table"));
}

TEST_CASE_METHOD(Fixture, "A name in Latin-1 or with a slash is found by the name that a job can spell") {
  const Handle type(H5Tcreate(H5T_COMPOUND, 16));
  H5Tinsert(type, "dE", 0, H5T_NATIVE_DOUBLE);
  H5Tinsert(type, "dE/dx", 8, H5T_NATIVE_DOUBLE);
  {
    const Handle file = create();
    put(file, "caf\xe9/\xb5", {1, 2});
    put(file, "a\u00a0b", {3});
    hdf5::write_rows(put(file, "t", {}, {1}, type), type, 0, 1, Doubles{4, 5}.data());
  }
  CHECK(column("/café/µ") == Doubles{1, 2});
  CHECK(read(R"(kind: histogram, axes: [{column: "/a\_b", bins: 1}])").keys == Doubles{3});
  CHECK(column("/t/dE/dx") == Doubles{5});
  CHECK(column("/t/dE") == Doubles{4});
}

TEST_CASE_METHOD(Fixture, "Columns that do not suit their role are named") {
  folder.write("in.h5", "/i", std::vector{0, 1});
  folder.write("in.h5", "/x", ramp(2));
  folder.write("in.h5", "/long", ramp(3));
  folder.write("in.h5", "/wide", ramp(8), 4);
  const auto refusal = GENERATE(table<std::string, std::string>({
      {"kind: scatter, index: /x", "/x: is float64, but `index` needs integers"},
      {"kind: scatter, index: /i, values: /x, op: xor", "`op: xor` needs integers"},
      {"kind: scatter, index: /i, values: /long", "/i has 2 rows but /long has 3"},
      {"kind: scatter, index: /i, initial: /long, size: 2", "must match `size`"},
      {"kind: histogram, axes: [{column: /wide, bins: 2}]", "such as /wide/0"},
      {"kind: deposit, positions: /wide, cells: 2, lower: 0, upper: 1, boundary: open", "takes 1 to 3"},
      {"kind: deposit, positions: /x, cells: [2, 2], lower: 0, upper: 1, boundary: open", "a grid in 2"},
  }));
  CHECK_THROWS_WITH(read(std::get<0>(refusal)), ContainsSubstring(std::get<1>(refusal)));
}

TEST_CASE("A scatter's default dtype follows NumPy 2") {
  using Kind = StoredType::Kind;
  const Operand int16{{Kind::signed_integer, 16}};
  const Operand uint32{{Kind::unsigned_integer, 32}};
  const Operand float32{{Kind::floating, 32}};
  const Operand whole{{Kind::signed_integer, 64}, true};
  const Operand real{{Kind::floating, 64}, true};
  CHECK(default_dtype(Op::max, int16, {}) == Type::int32);
  CHECK(default_dtype(Op::add, int16, {}) == Type::int64);
  CHECK(default_dtype(Op::mul, uint32, whole) == Type::uint64);
  CHECK(default_dtype(Op::mean, int16, {}) == Type::float64);
  CHECK(default_dtype(Op::min, int16, uint32) == Type::int64);
  CHECK(default_dtype(Op::add, float32, real) == Type::float32);
  CHECK(default_dtype(Op::add, float32, int16) == Type::float32);
  CHECK(default_dtype(Op::add, float32, uint32) == Type::float64);
  CHECK(default_dtype(Op::max, int16, real) == Type::float64);
  CHECK(default_dtype(Op::max, whole, uint32) == Type::uint32);
  CHECK(default_dtype(Op::max, Operand{{Kind::unsigned_integer, 64}}, int16) == Type::float64);
}

TEST_CASE_METHOD(Fixture, "Types combine over files, and `initial` comes from the first") {
  for (const char* name : {"a.h5", "b.h5"}) folder.write(name, "/i", std::vector{0});
  folder.write("a.h5", "/v", std::vector{1.5F});
  folder.write("b.h5", "/v", std::vector{7});
  folder.write("a.h5", "/start", std::vector{4.0F, 5.0F, 6.0F});
  pattern = "'?.h5'";
  Input input = open("r: {kind: scatter, index: /i, values: /v, initial: /start}");
  CHECK(std::get<ScatterSpec>(job.results[0].kind).dtype == Type::float64);
  CHECK(std::get<ScatterSpec>(job.results[0].kind).size == 3);
  CHECK(*reinterpret_cast<const float*>(input.read_initial(0, 2, 1).data) == 6);
  CHECK(collect(input, 0).values == Doubles{1.5, 7});
  CHECK(input.column_name(1, 0, RowError::kValues) == (folder / "b.h5").string() + ", /v");
}

TEST_CASE_METHOD(Fixture, "A constant must suit the dtype that follows from the input") {
  put(create(), "i", {0, 1}, {}, H5T_STD_U32LE);
  CHECK_THROWS_WITH(open("r: {kind: scatter, index: /i, values: /i, op: max, initial: -1}"),
                    ContainsSubstring("results.r.initial: does not fit the dtype uint32"));
}

TEST_CASE_METHOD(Fixture, "A glob that also finds the output says so") {
  put(create(), "x", {1});
  pattern = "'*.h5'";
  CHECK(column("/x") == Doubles{1});
  put(create(job.output.filename()), "other", {1});
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("a name that '*.h5' does not match"));
}

TEST_CASE_METHOD(Fixture, "A glob sorts naturally, and no file counts twice") {
  for (const std::string number : {"10", "2", "03", "100"})
    put(create("é [" + number + "].h5"), "x", {std::stod(number)});
  pattern = "'é*.h5'";
  CHECK(column("/x") == Doubles{2, 3, 10, 100});
  pattern = "['é [10].h5', 'é [2].h5']";
  CHECK(column("/x") == Doubles{10, 2});
  std::filesystem::create_symlink("é [2].h5", folder / "link.h5");
  pattern = "'*.h5'";
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("twice") && ContainsSubstring("link.h5"));
  pattern = "none*.h5";
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("no input file matches"));
}

TEST_CASE_METHOD(Fixture, "Results share a dataset's buffer, and only one file is ever open") {
  for (const char* name : {"a.h5", "b.h5"}) put(create(name), "x", ramp(6), {2, 3});
  pattern = "[a.h5, b.h5]";
  Input input = open(
      "a: {kind: histogram, axes: [{column: /x/0, bins: 1}]},"
      "b: {kind: histogram, axes: [{column: /x/2, bins: 1}]}");
  REQUIRE(input.segments().size() == 2);
  CHECK(input.segments()[0].bytes_per_row == 24);
  for (const std::size_t segment : {0, 1}) {
    const std::vector<Rows> batches = input.read(segment, 0, 2);
    CHECK(batches[1].keys[0].data == batches[0].keys[0].data + 16);
    CHECK(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_DATASET | H5F_OBJ_FILE) <= 2);
  }
  input.release();
  CHECK(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_DATASET | H5F_OBJ_FILE) == 0);
}

}  // namespace scatter::test
