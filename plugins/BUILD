# Every folder KINDS/NAME that has a BUILD file is a plugin.
filegroup(
    name = "plugins",
    srcs = ["//plugins/" + folder for folder in subpackages(include = ["*/*"])],
    visibility = ["//:__pkg__"],
)
