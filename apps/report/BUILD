load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "report",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//apps:__subpackages__"],
    deps = [
        "//apps/runner",
        "//apps/study",
        "//core",
    ],
)

filegroup(
    name = "assets",
    srcs = [
        "page.css",
        "page.html",
        "page.js",
        "@environment//:plotly.min.js",
    ],
    visibility = ["//:__pkg__"],
)
