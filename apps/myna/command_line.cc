#include "apps/myna/command_line.h"

#include <boost/program_options.hpp>
#include <map>
#include <sstream>
#include <utility>

#include "core/formatted.h"
#include "core/parallel.h"
#include "core/toml.h"

namespace myna {

namespace po = boost::program_options;

struct CommandLine::Data {
  std::string command;
  std::string summary;
  std::vector<std::string> arguments;

  std::string usage;
  po::options_description flags{"Options", 100};
  std::vector<std::function<void(const std::string&)>> positions;
  std::vector<std::string> required;
  std::map<std::string, std::string> keys;  // By flag, the start of its assignment.

  Config changes;
  std::vector<std::string> folders;
  std::optional<Registry> registry;

  InputError Misuse(std::string_view complaint) const {
    return InputError(Formatted("{}\nUsage: myna {}{} [OPTIONS]. See `myna {} --help`.", complaint,
                                command, usage, command));
  }

  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const auto& flag : flags.options()) names.push_back("--" + flag->long_name());
    return names;
  }

  po::parsed_options Split() const {
    try {
      // Abbreviations would break whenever a flag is added.
      return po::command_line_parser(arguments)
          .options(flags)
          .style(po::command_line_style::unix_style & ~po::command_line_style::allow_guessing)
          .run();
    } catch (const po::unknown_option& error) {
      const std::string given =
          error.get_option_name().substr(0, error.get_option_name().find('='));
      throw InputError(
          Formatted("{} is not a flag of `myna {}`. {}", given, command, Suggest(given, Names())));
    }
  }
};

CommandLine::CommandLine(std::string command, std::string summary,
                         std::vector<std::string> arguments)
    : data_(std::make_unique<Data>()) {
  data_->command = std::move(command);
  data_->summary = std::move(summary);
  data_->arguments = std::move(arguments);
}

CommandLine::~CommandLine() = default;

void CommandLine::Required(const std::string& name, std::string& value) {
  data_->usage += " " + name;
  data_->required.push_back(name);
  data_->positions.emplace_back([&value](const std::string& given) { value = given; });
}

void CommandLine::Optional(const std::string& name, std::optional<std::string>& value) {
  data_->usage += Formatted(" [{}]", name);
  data_->positions.emplace_back([&value](const std::string& given) { value = given; });
}

void CommandLine::Flag(const std::string& name, bool& value, const std::string& help) {
  data_->flags.add_options()(name.c_str(), po::bool_switch(&value), help.c_str());
}

void CommandLine::Value(const std::string& name, const std::string& what,
                        std::optional<std::string>& value, const std::string& help) {
  const auto store = [this, name, &value](const std::string& given) {
    if (given.empty()) throw data_->Misuse(Formatted("--{} is empty.", name));
    value = given;
  };
  data_->flags.add_options()(
      name.c_str(), po::value<std::string>()->value_name(what)->notifier(store), help.c_str());
}

void CommandLine::Count(const std::string& name, std::optional<int>& value,
                        const std::string& help) {
  const auto store = [name, &value](const std::string& given) {
    Schema schema;
    schema.Add(name, value, "").AtLeast(1);
    schema.Read(ParseAssignment(name + "=" + given, "--" + name), "");
  };
  data_->flags.add_options()(
      name.c_str(), po::value<std::string>()->value_name("N")->notifier(store), help.c_str());
}

void CommandLine::Repeated(const std::string& name, const std::string& what,
                           std::vector<std::string>& values, const std::string& help) {
  data_->flags.add_options()(name.c_str(), po::value(&values)->value_name(what),
                             (help + " Repeatable.").c_str());
}

void CommandLine::Setting(const std::string& name, const std::string& what, const std::string& key,
                          const std::string& help) {
  data_->keys[name] = key.empty() ? "" : key + "=";
  data_->flags.add_options()(name.c_str(), po::value<std::vector<std::string>>()->value_name(what),
                             help.c_str());
}

void CommandLine::Switch(const std::string& name, const std::string& key, const std::string& help) {
  data_->keys[name] = key + "=true";
  data_->flags.add_options()(name.c_str(), help.c_str());
}

void CommandLine::Settings() {
  Setting("set", "KEY=VALUE", "", "Set any option, such as system.p=3. Repeatable.");
}

void CommandLine::Parse() {
  Data& data = *data_;
  std::optional<int> threads;
  Count("threads", threads,
        "Use at most N threads. By default, every core. Results do not depend on it.");
  Repeated("plugin-path", "DIR", data.folders, "Also load plugins from DIR.");
  data.flags.add_options()("help,h", "Show this help.");

  size_t position = 0;
  try {
    const po::parsed_options parsed = data.Split();
    po::variables_map values;
    po::store(parsed, values);
    if (values.contains("help")) {
      std::ostringstream text;
      text << Formatted("{}\n\nUsage: myna {}{} [OPTIONS]\n\n", data.summary, data.command,
                        data.usage)
           << data.flags;
      throw HelpWanted{.text = text.str(), .flags = data.Names()};
    }
    po::notify(values);
    for (const po::option& option : parsed.options) {
      if (option.position_key >= 0) {
        if (position == data.positions.size()) {
          throw data.Misuse(
              Formatted("The argument \"{}\" is one too many.", option.value.front()));
        }
        data.positions[position++](option.value.front());
      } else if (const auto key = data.keys.find(option.string_key); key != data.keys.end()) {
        data.changes.Merge(ParseAssignment(
            key->second + (option.value.empty() ? "" : option.value.front()), "--" + key->first));
      }
    }
  } catch (const po::error& error) {
    throw data.Misuse(Formatted("{}.", error.what()));
  }
  if (position < data.required.size())
    throw data.Misuse(Formatted("{} is missing.", data.required[position]));

  if (threads) SetThreads(*threads);
  data.registry.emplace(
      std::vector<std::filesystem::path>(data.folders.begin(), data.folders.end()));
}

const Config& CommandLine::changes() const { return data_->changes; }

const Registry& CommandLine::registry() const { return data_->registry.value(); }

const std::vector<std::string>& CommandLine::plugin_paths() const { return data_->folders; }

}  // namespace myna
