from tests.end_to_end.conftest import empty_working_folder  # noqa: F401
