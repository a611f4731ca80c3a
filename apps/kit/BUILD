load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "kit",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//apps/myna:__pkg__"],
    deps = [
        "//apps/runner",
        "//core",
    ],
)

filegroup(
    name = "templates",
    srcs = glob(["templates/*"]),
    visibility = ["//:__pkg__"],
)

# For the linter. The tests of an install build and run each.
cc_library(
    name = "linted",
    srcs = glob(["templates/*.cc"]),
    tags = ["manual"],
    deps = [
        "//plugins/common",
        "//tests/support",
    ],
)
