load("@rules_cc//cc:defs.bzl", "cc_library")

# It is installed too, for the tests of users' plugins. Its main function is linked only where there is no other.
cc_library(
    name = "myna_testing",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkstatic = True,
    visibility = ["//:__pkg__"],
    deps = ["//core"],
)

alias(
    name = "support",
    actual = ":myna_testing",
    visibility = ["//visibility:public"],
)

filegroup(
    name = "sdk",
    srcs = glob(["*.h"]),
    visibility = ["//:__pkg__"],
)
