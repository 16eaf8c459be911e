from pathlib import Path

import pytest
import yaml

from oddsmith.config import entries

FILES = sorted((Path(entries.__file__).parent / "bundled").glob("*.yaml"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_bundled_file_reads_as_pyyaml_reads_it(path):
    assert entries.load_bundled_document(path.stem) == yaml.load(path.read_bytes(), yaml.BaseLoader)


def test_each_part_of_the_vocabulary_is_as_in_the_whole_file():
    whole = entries.load_bundled_document("vocabulary")
    assert {key: entries.load_bundled_part("vocabulary", key) for key in whole} == whole
    assert entries.load_bundled_part("vocabulary", "no such command") == {}
