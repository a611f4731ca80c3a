// Usage: probe FILE.so KIND. The loader runs it before it loads a plugin from outside the install.

#include "core/loader.h"
#include "core/registry.h"

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  if (count != 3) return 2;
  myna::TryPluginAndExit(arguments[1], myna::KindNamed(arguments[2]));
}
