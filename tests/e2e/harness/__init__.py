"""What the end-to-end tests share. conftest.py hands most of it out as fixtures."""

import pytest

pytest.register_assert_rewrite("harness.cases", "harness.debugger", "harness.stacks")
