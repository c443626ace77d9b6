"""examples/slurm under a real Slurm. `make test-cluster` runs this; `make test` passes it by."""

import json
import os
import re
import shlex
import signal
import time
from pathlib import Path

import pytest
from harness import BUILD, ROOT, run
from slurm import running, wait_for

SUBMIT = ROOT / "examples/slurm/submit.sh"
DEVICE = ["--backend", "cpu", "--threads", "1"]
# Both have finds at the very start, and in each third.
FACTOR = ["factor", "192347", "1", "47", *DEVICE]
CUCKOO = ["cuckoo", "solve", "--variant", "cuckaroo", "--edge-bits", "16", "--cycle-length", "6"]
CUCKOO += DEVICE

# Stands between the task and warpsift, so that a test can take charge of a search before it begins.
GATE = f"""#!/bin/sh
if rm "hold-$SLURM_ARRAY_TASK_ID" 2>/dev/null; then
    echo $$ >pid.draft && mv pid.draft pid && kill -STOP $$
fi
exec {shlex.quote(str(BUILD / "warpsift"))} "$@"
"""


class Search:
    """One search, and its folder."""

    def __init__(self, slurm, folder):
        self.slurm, self.folder, self.program = slurm, folder, folder / "gate"
        folder.mkdir()
        self.program.write_text(GATE)
        self.program.chmod(0o755)

    def submit(self, shards, options, words):
        command = [SUBMIT, self.folder, shards, *options, "--", self.program, *words]
        self.array, self.merge = self.slurm.call(*command).split()

    def task(self, index):
        return f"{self.array}_{index}"

    def read(self, name):
        return (self.folder / name).read_text()

    def hold_next_attempt(self, index):
        (self.folder / "pid").unlink(missing_ok=True)
        (self.folder / f"hold-{index}").touch()

    def saved(self, shard):
        """The first line of its checkpoint."""
        path = self.folder / f"shard-{shard}.checkpoint"
        line = path.read_text().partition("\n")[0] if path.exists() else ""
        return json.loads(line) if line else {"next": "0", "found": 0}

    def stop_in_mid_work(self, shard):
        """Lets the held search run in slivers until it has saved new work and a find, and leaves
        it stopped. So it cannot finish first, however fast or busy the machine is."""
        self.slurm.wait_for((self.folder / "pid").exists)
        pid, start = int(self.read("pid")), self.saved(shard)["next"]

        def has_advanced():
            os.kill(pid, signal.SIGCONT)
            time.sleep(0.005)
            os.kill(pid, signal.SIGSTOP)
            return (saved := self.saved(shard))["next"] != start and saved["found"]

        wait_for(has_advanced, pause=0.02)
        return pid

    def progress(self, index, verb):
        """How far each attempt had come, and with how many finds, when it stopped or resumed."""
        pattern = rf"{verb} (?:from \S+ )?after ([\d.]+).*, with (\d+) found"
        places = re.findall(pattern, self.read(f"task-{index}.log"))
        return [(float(done), int(found)) for done, found in places]

    def assert_merges_as_unsharded(self, words):
        self.slurm.wait_for_state(self.merge, "COMPLETED")
        expected = run(*words).ok().out
        assert len(expected.splitlines()) >= 5
        assert self.read("result.txt") == expected

    def missing_tasks(self):
        assert self.slurm.wait_for_state(self.merge, "FAILED")["ExitCode"] == "1:0"
        assert not list(self.folder.glob("result*"))
        return re.search(r"--array=\S+", self.read("merge.log"))[0]


def process_status(pid, name):
    return re.search(rf"{name}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text())[1]


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with running(tmp_path_factory.mktemp("slurm")) as cluster:
        yield cluster


@pytest.fixture
def search(slurm, tmp_path):
    folder = tmp_path / "a search"
    yield Search(slurm, folder)
    # pytest shows these after a failure.
    for log in [*sorted(folder.glob("*.log")), slurm.folder / "slurmctld.log"]:
        print(f"==== {log.name}", *log.read_text().splitlines()[-40:], sep="\n")
    slurm.call("scancel", "--user=root")


def test_a_factoring_task_is_pre_empted_and_resumes(slurm, search):
    search.hold_next_attempt(0)
    search.submit(3, ["--job-name", "two words", "--comment=mine", "-t", "60"], FACTOR)
    search.stop_in_mid_work(0)
    task, merge = slurm.show(search.task(0)), slurm.show(search.merge)
    assert re.search("gpu[:=]1", task["TresPerNode"])
    assert "TresPerNode" not in merge
    for job in (task, merge):
        assert (job["Comment"], job["TimeLimit"]) == ("mine", "01:00:00")

    slurm.call("sbatch", "-p", "urgent", "-w", task["NodeList"], "-c", 2, "--wrap", "true")
    slurm.hasten(search.task(0))
    search.assert_merges_as_unsharded(FACTOR)

    assert "PREEMPTION" in search.read("task-0.log")
    ((percent, found),) = search.progress(0, "Resuming")
    assert 0 < percent < 100
    assert found > 0
    assert search.progress(0, "stopped") == [(percent, found)]
    assert {task["NodeList"], slurm.show(search.task(1))["NodeList"]} == {"n1", "n2"}


def test_a_cuckoo_task_is_killed_then_runs_out_of_time_and_resumes_twice(slurm, search):
    """In an array from 1, task 3 has shard 0. Slurm also gives it the array's own number."""
    words = [*CUCKOO, "--header", "", "--start", "15", "--count", "900"]
    search.hold_next_attempt(3)
    search.submit(3, ["--array=1-3", "--time=60"], words)
    task, pid = search.task(3), search.stop_in_mid_work(0)
    # As when a node is lost, nothing is saved, and the task does not get to report a failure.
    os.kill(int(process_status(pid, "PPid")), signal.SIGSTOP)
    os.kill(pid, signal.SIGKILL)
    search.hold_next_attempt(3)
    slurm.call("scontrol", "requeue", task)
    slurm.hasten(task)

    pid = search.stop_in_mid_work(0)
    slurm.call("scontrol", "update", f"JobId={task}", "TimeLimit=1")
    slurm.wait_for(lambda: int(process_status(pid, "ShdPnd"), 16) >> (signal.SIGUSR1 - 1) & 1)
    os.kill(pid, signal.SIGCONT)
    slurm.hasten(task)
    search.assert_merges_as_unsharded(words)

    after_kill, after_warning = search.progress(3, "Resuming")
    assert 0 < after_kill[0] < after_warning[0] < 300
    assert after_kill[1] > 0
    assert search.progress(3, "stopped") == [after_warning]
    assert [slurm.show(search.task(index))["Restarts"] for index in (1, 2, 3)] == ["0", "0", "2"]


def test_the_list_that_a_failed_merge_prints_completes_the_search(slurm, search):
    words = [*CUCKOO, "--header", "two  words, 'quoted' $HOME *", "--count", "100"]
    search.hold_next_attempt(2)
    search.submit(5, ["-a", "0-4:2"], words)
    slurm.wait_for((search.folder / "pid").exists)
    slurm.call("scancel", search.task(2))
    assert search.missing_tasks() == "--array=1-3"

    search.submit(5, [search.missing_tasks()], words)
    search.assert_merges_as_unsharded(words)

    other = slurm.run(SUBMIT, search.folder, 5, "--", search.program, *FACTOR)
    assert other.returncode == 2
    assert "is for 5 shards of cuckoo solve" in other.stderr


def test_the_merge_runs_even_if_no_task_did(slurm, search, monkeypatch):
    monkeypatch.setitem(slurm.env, "WARPSIFT_MERGE_SBATCH", "--begin=now")
    search.submit(4, ["--begin=now+1hour"], FACTOR)
    slurm.call("scancel", search.array)
    assert search.missing_tasks() == "--array=0-3"


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("out 0 -- true factor", 2, "'0'"),
        ("out 4 true factor", 2, "put -- before"),
        ("out 4 --time=5 --", 2, "search is missing"),
        ("out 4 -- nowhere/warpsift factor", 2, "'nowhere/warpsift'"),
        ("out 4 -- true factor --shard 0/4", 2, "leave out --shard"),
        ("100% 4 -- true factor", 2, "pattern"),
        ("out 4 -p absent -- true factor", 1, "invalid partition"),
    ],
)
def test_a_bad_command_submits_nothing(slurm, words, status, cause):
    before = slurm.call("squeue", "-h", "-t", "all", "-o", "%i", "-S", "i")
    result = slurm.run(SUBMIT, *words.split())
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr
    assert slurm.call("squeue", "-h", "-t", "all", "-o", "%i", "-S", "i") == before


def test_the_tasks_are_cancelled_if_the_merge_is_refused(slurm, monkeypatch):
    monkeypatch.setitem(slurm.env, "WARPSIFT_MERGE_SBATCH", "--partition=absent")
    result = slurm.run(SUBMIT, "out", 4, "--hold", "--", "true", "factor")
    assert (result.returncode, result.stdout) == (1, "")
    slurm.wait_for_state(re.search(r"job (\d+) is cancelled", result.stderr)[1], "CANCELLED")


@pytest.mark.parametrize(
    "words",
    [
        ["nonce", "--algo", "sha256d", "--header", "00" * 80, "--target", "00" + "f" * 62],
        ["mtseed", "0", "0", "0", "255"],
    ],
    ids=lambda words: words[0],
)
def test_the_other_searches_run_too(search, words):
    words = [*words, "--count", "5000", *DEVICE]
    search.submit(2, [], words)
    search.assert_merges_as_unsharded(words)
