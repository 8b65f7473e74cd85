"""The limits on files and programs hold at their very edge."""

import pytest

from reinpm.analysis.refusal import Refusal
from reinpm.runs.launch import launch
from tests.world import calling, saying
from tests.world.in_process import rules, scope_with


def test_a_program_may_have_10_000_files_and_no_more(tmp_path):
    struct = "/** It. */ export default interface It {}"
    files = {f"s{number}.struct.rein": struct for number in range(9_999)}
    assert rules(tmp_path, files | {"main.rein": saying("Go.")}) == []
    assert rules(tmp_path, {"more.struct.rein": struct}) == ["too-many-files"]


def test_a_closure_may_have_2_000_programs_and_no_more(tmp_path):
    chain = {f"programs/p{n}/main.rein": calling(f"p{n + 1}") for n in range(1, 2000)}
    files = chain | {"main.rein": calling("p1"), "programs/p2000/main.rein": saying("End.")}
    workspace, first = scope_with(tmp_path, files)
    assert len(launch(workspace, workspace.catalog.find("p1")).examination.closure.copies) == 2000
    with pytest.raises(Refusal, match="limit of 2,000 programs"):
        launch(workspace, first)
    assert rules(tmp_path, {}) == ["closure-too-large"]


def test_a_file_full_of_faults_reports_the_first_thousand(tmp_path):
    assert rules(tmp_path, {"main.rein": saying("${a}\n" * 5000)}).count("name-unknown") == 999
