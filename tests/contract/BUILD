load("//bazel:rules.bzl", "myna_test")

# Each suite runs over every plugin of its kind that the build has.
myna_test(
    name = "test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
)
