load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "myna",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    linkopts = ["-Wl,-rpath,$$ORIGIN/../lib"],
    visibility = ["//:__pkg__"],
    deps = [
        "//apps/data",
        "//apps/kit",
        "//apps/report",
        "//apps/runner",
        "//apps/study",
        "//core",
        "//third_party:program_options",
    ],
)
