load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "data",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//apps:__subpackages__"],
    deps = [
        "//core",
    ],
)
