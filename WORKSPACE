workspace(name = "myna")

load("//third_party:environment.bzl", "environment")

environment(name = "environment")
