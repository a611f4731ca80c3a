#include "plugins/common/python/code_options.h"

#include "core/formatted.h"

namespace myna {

void PythonOptions::Declare(Schema& schema) {
  schema.Add("python", python, "The interpreter. By default MYNA_PYTHON, or else python3 on PATH.");
  schema.Add("folder", folder,
             "Where to look first for your module. By default, beside the file that names it.");
  schema.Add("timeout", timeout, "Seconds to wait for an answer from Python.").Above(0).AtMost(1e6);
  schema.Choice("isolation", isolation, {"none", "instance", "process", "import"},
                "What each episode has to itself. By default, the least that the code is found to "
                "need.");
  schema.Add("code_checksum", code_checksum,
             "Of your modules. A run records it, so edited code makes another run, unless this is "
             "\"any\".");
}

std::string PythonOptions::Resolve(const std::optional<Code>& target, std::string_view key,
                                   const Context& context) {
  if (!target) throw MismatchError(Formatted("{} needs {}.", context.label, key));
  const bool names_module = target->text().find(':') != std::string::npos;
  if (target->stored() && names_module) {
    throw MismatchError(
        target->given
            .Error(Formatted("is \"{}\", but code that a stored file names is never started. If "
                             "you trust it, give it again with --set {}=NAME, and likewise "
                             "python and folder if you set those.",
                             target->text(), key))
            .what());
  }
  if (python && python->stored()) python.reset();
  if (folder && folder->stored()) folder.reset();
  // A link is not followed, since that would leave a virtual environment.
  const auto beside = [](const Code& code, const std::string& path) {
    const auto& source = code.given.origin().source;
    return Code{absolute((source ? source->folder : "") / path).lexically_normal().string()};
  };
  if (python && python->text().find('/') != std::string::npos)
    python = beside(*python, python->text());
  if (folder) {
    folder = beside(*folder, folder->text());
  } else if (names_module) {
    folder = beside(*target, ".");
  }
  return target->text();
}

}  // namespace myna
