"""A real Slurm of two nodes, each with one make-believe GPU. run.sh gives it its namespaces."""

import contextlib
import os
import re
import subprocess
import time
from pathlib import Path

from harness import TIMEOUT, environment

NODES = {"n1": "/dev/null", "n2": "/dev/zero"}  # any device file will do for a GPU

# The timeouts are long for the sake of loaded machines. OverTimeLimit leaves the warning of a time
# limit in place, and takes away the race with the limit itself.
CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
MessageTimeout=100
BatchStartTimeout=100
KillWait=100
OverTimeLimit=UNLIMITED
MinJobAge=3600
GresTypes=gpu
NodeName=DEFAULT CPUs=2 Gres=gpu:1
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=7001
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=7002
PartitionName=normal Nodes=n1,n2 PriorityTier=1 Default=YES
PartitionName=urgent Nodes=n1,n2 PriorityTier=2
"""


def wait_for(condition, pause=0.25):
    """Returns the first true value that it gives."""
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return value


class Slurm:
    def __init__(self, folder):
        first = Path("/proc/1/cmdline").read_text().split("\0")
        assert "--inside" in first, "these daemons must not reach a network: use make test-cluster"
        self.folder, self.daemons = folder, []
        # Nothing of a real cluster's may reach these commands.
        env = environment().items()
        self.env = {k: v for k, v in env if not re.match("SLURM|SBATCH|SQUEUE|SINFO|SCANCEL", k)}
        self.env["SLURM_CONF"] = str(folder / "slurm.conf")

    def start(self):
        folder = self.folder
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        gpus = (f"NodeName={node} Name=gpu File={file}\n" for node, file in NODES.items())
        (folder / "gres.conf").write_text("".join(gpus))
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self.spawn("munged", "munged", "-F", "-f", f"--socket={folder}/munge.socket", *files)
        self.wait_for((folder / "munge.socket").exists)
        self.spawn("slurmctld", "slurmctld", "-D")
        for node in NODES:
            self.spawn(node, "slurmd", "-D", "-N", node)
        self.wait_for(lambda: self.call("sinfo", "-h", "-o", "%t", check=False) == "idle")

    def stop(self):
        for daemon in self.daemons:
            daemon.kill()
            daemon.wait()

    def spawn(self, name, *command):
        with (self.folder / f"{name}.log").open("w") as log:
            options = {"env": self.env, "cwd": self.folder, "stdout": log, "stderr": log}
            self.daemons.append(subprocess.Popen(command, **options))

    def wait_for(self, condition):
        def is_met():
            assert all(daemon.poll() is None for daemon in self.daemons), "a daemon has died"
            return condition()

        return wait_for(is_met)

    def run(self, *command):
        options = {"capture_output": True, "text": True, "timeout": TIMEOUT, "cwd": self.folder}
        return subprocess.run([str(word) for word in command], env=self.env, check=False, **options)

    def call(self, *command, check=True):
        result = self.run(*command)
        assert result.returncode == 0 or not check, result.stderr
        return result.stdout.strip()

    def show(self, job):
        """The fields of one job, or of one task of an array."""
        return dict(re.findall(r"(\w+)=(\S*)", self.call("scontrol", "-o", "show", "job", job)))

    def wait_for_state(self, job, state):
        """Returns its fields, and fails at once if it ends in some other state."""
        ends = (state, "COMPLETED", "FAILED", "CANCELLED")
        fields = self.wait_for(lambda: (now := self.show(job))["JobState"] in ends and now)
        assert fields["JobState"] == state, fields
        return fields

    def hasten(self, task):
        """Waits until the task is requeued, and spares it the two minutes that Slurm then adds."""
        self.wait_for_state(task, "PENDING")
        # A node refuses a job that comes back within the second in which it left.
        second = int(time.time())
        wait_for(lambda: int(time.time()) > second)
        self.call("scontrol", "update", f"JobId={task}", "StartTime=now", "TimeLimit=60")


@contextlib.contextmanager
def running(folder):
    slurm = Slurm(folder)
    try:
        slurm.start()
        yield slurm
    finally:
        slurm.stop()
