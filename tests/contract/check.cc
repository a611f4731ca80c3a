// Usage: check FILE.so CHANGES [PLUGIN_PATH]..., where CHANGES is TOML.

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>

#include "core/formatted.h"
#include "core/loader.h"
#include "core/toml.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

namespace fs = std::filesystem;

// Says which promises the plugin keeps, and for each of the others the first evidence and the usual
// cure.
class Verdicts final : public doctest::IReporter {
 public:
  explicit Verdicts(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& test) override {
    test_ = &test;
    evidence_.clear();
  }
  void log_assert(const doctest::AssertData& check) override {
    if (!check.m_failed) return;
    Fail(check.m_threw ? Formatted("it threw: {}", check.m_exception.c_str())
                       : Formatted("expected {}, but found {}\n        {}", check.m_expr,
                                   check.m_decomp.c_str(), test_->m_description));
  }
  void test_case_exception(const doctest::TestCaseException& error) override {
    Fail(Formatted("it {}: {}", error.is_crash ? "crashed" : "threw", error.error_string.c_str()));
    if (!error.is_crash) return;
    test_case_end({});
    fs::remove_all(std::getenv("TEST_TMPDIR"));
    std::_Exit(1);
  }
  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    if (!evidence_.empty()) {
      ++failed_;
      std::cout << Formatted("FAILED  {}\n        {}\n", test_->m_name, evidence_);
    } else if (stats.numAssertsCurrentTest > 0) {
      ++passed_;
      std::cout << Formatted("ok      {}\n", test_->m_name);
    }
    std::cout.flush();
  }
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {
    std::cout << Formatted("{} passed, {} failed\n", passed_, failed_) << std::flush;
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}

 private:
  void Fail(const std::string& evidence) {
    if (evidence_.empty()) evidence_ = evidence;
  }

  const doctest::TestCaseData* test_ = nullptr;
  std::string evidence_;
  int passed_ = 0;
  int failed_ = 0;
};

REGISTER_REPORTER("verdicts", 0, Verdicts);

Kind KindOf(const fs::path& file) {
  std::string fault;
  for (const Kind kind : Kinds()) {
    try {
      return LoadPlugin(file, kind, /*probe=*/fault.empty()).kind;
    } catch (const InputError& error) {
      if (fault.empty()) fault = error.what();
      if (fault.find("it holds") == std::string::npos) break;
    }
  }
  throw InputError(fault);
}

std::string SpecOf(const Config& table, std::string name) {
  std::string options;
  const Config entries = OptionType<Config>::Read(table);
  for (const auto& [key, value] : *entries.If<Config::Entries>()) {
    if (key == "name") {
      name = OptionType<std::string>::Read(value);
    } else {
      options += Formatted("; {} = {}", key, InlineToml(value));
    }
  }
  return name + options;
}

// Shows the registry the file, wherever it lies, through a link in `scratch`.
void Choose(const fs::path& file, const Config& changes, std::span<char*> folders,
            const fs::path& scratch) {
  const Kind kind = KindOf(file);
  const char* usual = std::getenv("MYNA_PLUGIN_PATH");
  std::string path = usual != nullptr ? usual : "";
  for (const char* folder : folders) path += Formatted(":{}", folder);
  setenv("MYNA_PLUGIN_PATH", path.c_str(), /*replace=*/1);
  const Registry others;
  if (std::ranges::count(others.Names(kind), file.stem().string()) == 0 ||
      !equivalent(others.Describe(kind, file.stem().string()).file, file)) {
    create_directory(scratch / kind.folder);
    create_symlink(file, scratch / kind.folder / file.filename());
    setenv("MYNA_PLUGIN_PATH", Formatted("{}:{}", path, scratch.string()).c_str(), /*replace=*/1);
  }

  Subject subject{.kind = kind, .spec = file.stem()};
  for (const auto& [key, table] : *changes.If<Config::Entries>()) {
    if (key == kind.name) {
      subject.spec = SpecOf(table, subject.spec);
    } else if (key == System::kKind.name) {
      subject.system = SpecOf(table, "");
    } else {
      throw InputError(
          Formatted("--set can change only {}.* and system.*, and not {}.", kind.name, key));
    }
  }
  OnlySubject() = subject;
  // Bad options are the caller's fault, and not a broken promise.
  const Description plugin = Plugins().Describe(kind, file.stem().string());
  Config options = Spec(subject.spec);
  options.Erase("name");
  plugin.schema.Read(options, plugin.label);
  if (kind.name == System::kKind.name || !subject.system.empty())
    Rig().WithSystem(subject.system.empty() ? subject.spec : subject.system);
  std::cout << Formatted("Checking {}.\n", plugin.label) << std::flush;
}

}  // namespace
}  // namespace myna::testing

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  std::string scratch = std::filesystem::temp_directory_path() / "myna-check-XXXXXX";
  if (count < 3 || mkdtemp(scratch.data()) == nullptr) return 2;
  setenv("TEST_TMPDIR", scratch.c_str(), /*replace=*/1);
  int status = 2;
  try {
    myna::testing::Choose(std::filesystem::absolute(arguments[1]),
                          myna::ParseToml(arguments[2], {.name = "--set", .folder = "."}),
                          std::span(arguments, count).subspan(3), scratch);
    doctest::Context suite;
    suite.setOption("reporters", "verdicts");
    status = suite.run();
  } catch (const std::exception& error) {
    std::cerr << "myna: " << error.what() << "\n";
  }
  std::filesystem::remove_all(scratch);
  return status;
}
