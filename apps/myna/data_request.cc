#include "apps/myna/data_request.h"

#include <iostream>

#include "apps/data/load.h"
#include "apps/data/write.h"
#include "core/formatted.h"

namespace myna {

DataRequest::DataRequest(CommandLine& line, const std::string& what) : line_(line) {
  line.Required(what, path_);
  line.Setting("system", "NAME", "system.name", "The system that the data come from.");
  Schema schema;
  options_.Declare(schema);
  for (const Option& option : schema.options()) {
    if (option.name() == "path") continue;
    std::string flag = option.name();
    std::ranges::replace(flag, '_', '-');
    const std::string key = "demonstrations." + option.name();
    option.type() == "boolean"
        ? line.Switch(flag, key, option.help())
        : line.Setting(flag, option.type() == "columns" ? "A,B" : "VALUE", key, option.help());
  }
  line.Settings();
}

Dataset DataRequest::Load() {
  std::optional<Config> system;
  Config demonstrations;
  int64_t seed = 0;
  Schema tables;
  tables.Add("system", system, "");
  tables.Add("demonstrations", demonstrations, "");
  tables.Add("seed", seed, "").AtLeast(0);
  tables.Read(line_.changes(), "myna data");
  Schema schema;
  options_.Declare(schema);
  schema.Read(demonstrations, "[demonstrations]");
  options_.path.items = {path_};
  if (system) system_ = line_.registry().Make<System>(*system, {.seed = seed});
  return LoadDataset(options_, line_.registry(), system_.get());
}

DataTarget::DataTarget(CommandLine& line) : line_(line) {
  line.Value("to", "FORMAT", name_,
             "The format to write. By default, by the path's extension; minari if it has none.");
  line.Flag("force", force_, "Replace the file if it exists.");
}

void DataTarget::Choose(const std::filesystem::path& path) {
  if (is_directory(path) ? !is_empty(path) : exists(path) && !force_) {
    throw InputError(Formatted("{} already exists. Choose another path{}.", path.string(),
                               is_directory(path) ? "" : ", or add --force"));
  }
  path_ = path;
  format_ = FormatToWrite(path, name_, line_.registry());
}

void DataTarget::Write(const Dataset& data) const {
  PrintNotes(WriteDataset(data, *format_, path_));
  std::cout << Formatted("Wrote {} episodes, of {} steps in all, to {}\n", data.episodes.size(),
                         data.steps(), path_.string());
}

void PrintNotes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << "myna: note: " << note << "\n";
}

}  // namespace myna
