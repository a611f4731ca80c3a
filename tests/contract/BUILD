load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//bazel:rules.bzl", "myna_test")

cc_library(
    name = "suite",
    srcs = glob(
        ["*.cc"],
        exclude = ["check.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//core",
        "//tests/support",
    ],
    alwayslink = True,
)

# Each suite runs over every plugin of its kind that the build has.
myna_test(
    name = "test",
    srcs = [],
    deps = [":suite"],
)

# `myna plugin check`: the same, for one plugin.
cc_binary(
    name = "check",
    srcs = ["check.cc"],
    linkopts = ["-Wl,-rpath,$$ORIGIN/../../lib"],
    visibility = ["//:__pkg__"],
    deps = [":suite"],
)
