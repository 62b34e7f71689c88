import doctest

import pytest

from helpers import ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/components.md", "docs/linking.md"])
def test_the_examples_run(page):
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert attempted
    assert not failed
