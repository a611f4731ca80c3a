#include <cstdlib>
#include <fstream>

#include "core/files.h"
#include "core/safetensors.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

using doctest::Contains;

struct Saved {
  Saved() {
    archive.Scope("net").Put("weights", RandomRows(3, 2));
    archive.PutText("note", "abc");
    archive.PutInteger("round", -7);
    WriteTensorFile(file, format, Config::Named("x"), archive);
    bytes = ReadFile(file, 1 << 20);
  }

  doctest::String ReadBack(const std::string& changed) const {
    std::ofstream(file) << changed;
    return Refusal([&] { ReadTensorFile(file, format); });
  }

  FileFormat format{.name = "test", .version = 1};
  std::filesystem::path file =
      std::filesystem::path(std::getenv("TEST_TMPDIR")) / "saved.safetensors";
  Archive archive;
  std::string bytes;
};

TEST_CASE_FIXTURE(Saved,
                  "tensors come back whole, and only as the type and shape they were saved") {
  const Archive loaded = ReadTensorFile(file, format).archive;
  CHECK(loaded.tensors() == archive.tensors());
  Table<> wider(0, 3);
  CHECK(Refusal([&] { loaded.Get("net.weights", wider); }) ==
        Contains("should be F64[3, 3], but is F64[3, 2]"));
  CHECK(Refusal([&] { loaded.GetNumber("round"); }) == Contains("but is I64[]"));
  CHECK(Refusal([&] { loaded.GetText("other"); }) == Contains("other is missing"));
}

TEST_CASE_FIXTURE(Saved, "a file cut off at any byte is refused as cut off") {
  for (size_t size = 0; size < bytes.size(); ++size)
    CHECK(ReadBack(bytes.substr(0, size)) == Contains("cut off"));
}

TEST_CASE_FIXTURE(Saved,
                  "a change to any byte of the data is noticed, and none in the header crashes") {
  const size_t data = bytes.size() - (48 + 3 + 8);
  Random random(0, "damage");
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] = static_cast<char>(changed[i] ^ (1 << random.Below(8)));
    const doctest::String message = ReadBack(changed);
    if (i >= data) CHECK(message == Contains("checksum"));
  }
}

TEST_CASE_FIXTURE(Saved, "another format or a later version is named") {
  CHECK(Refusal([&] { ReadTensorFile(file, {.name = "other", .version = 1}); }) ==
        Contains("its format is \"test\""));
  WriteTensorFile(file, {.name = "test", .version = 2}, {}, archive);
  CHECK(Refusal([&] { ReadTensorFile(file, format); }) == Contains("version 2"));
}

}  // namespace
}  // namespace myna::testing
