#include "apps/myna/commands.h"

#include <array>

namespace myna {

std::span<const Command> Commands() {
  static constexpr std::array kCommands{
      Command{"run", "Learn a policy, compare it with the expert, and fill a run folder.",
              RunCommand},
      Command{"eval", "Score a saved policy on test episodes.", EvalCommand},
      Command{"act", "Turn rows of observations on stdin into rows of actions on stdout.",
              ActCommand},
      Command{"stability", "Search for instability in a saved policy, and measure its gains.",
              StabilityCommand},
      Command{"render", "Film a saved policy beside its expert.", RenderCommand},
      Command{"sweep", "Run a study: an experiment over axes, variants and seeds.", SweepCommand},
      Command{"report", "Write one HTML page on a run or a study.", ReportCommand},
      Command{"record", "Save episodes of a policy, or of an experiment's expert.", RecordCommand},
      Command{"data inspect", "Say what a file of demonstrations holds.", InspectCommand},
      Command{"data check", "Replay demonstrations through a system, and say what is wrong.",
              CheckCommand},
      Command{"data convert", "Write demonstrations as CSV, npz or Minari.", ConvertCommand},
      Command{"export", "Write a saved policy as a C header or an ONNX model.", ExportCommand},
      Command{"distill", "Learn one network from a mixture, and report what that costs.",
              DistillCommand},
      Command{"list", "List the plugins.", ListCommand},
      Command{"describe", "Show a plugin's options.", DescribeCommand},
      Command{"reference", "Print every plugin's options, as Markdown.", ReferenceCommand},
      Command{"plugin new", "Write a small working plugin, with its test and build files.",
              NewPluginCommand},
      Command{"plugin check", "Run the contract suite of its kind on a built plugin.",
              CheckPluginCommand},
      Command{"experiments", "Copy out the experiments that come with Myna.", ExperimentsCommand},
      Command{"complete",
              "Complete a command line, for bash: complete -o default -C 'myna complete' myna",
              CompleteCommand},
  };

  return kCommands;
}

}  // namespace myna
