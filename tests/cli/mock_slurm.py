#!/usr/bin/env python3
"""Stands in for sbatch, scancel, scontrol or squeue, whichever it is called as. Each call adds a
line to slurm.log. The job's number is 77, and these variables say how the cluster behaves:

MAX_ARRAY  its MaxArraySize
REFUSE     if set, sbatch refuses the job
CANCEL     the tasks that are cancelled while they wait, which Slurm counts as exit code 0
INTERRUPT  when the caller of sbatch gets a Ctrl-C: "submitting", or "waiting" after task 0
QUEUE      what squeue prints; a job that is COMPLETING is gone at the second call
"""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

program, words, setting = Path(sys.argv[0]).name, sys.argv[1:], os.environ.get
max_array = int(setting("MAX_ARRAY", "1001"))


def run_task(task):
    environment = os.environ | {"SLURM_ARRAY_TASK_ID": str(task)}
    return subprocess.call(["sh", words[-1]], env=environment, stdout=sys.stderr)


def sbatch():
    tasks = range(int(re.search(r"--array=0-(\d+)", " ".join(words))[1]) + 1)
    if setting("REFUSE") or len(tasks) > max_array:
        sys.exit("sbatch: error: Batch job submission failed")
    if setting("INTERRUPT") == "submitting":
        os.kill(os.getppid(), signal.SIGINT)
    print(77, flush=True)
    if setting("INTERRUPT") == "waiting":
        run_task(0)
        os.kill(os.getppid(), signal.SIGINT)
    if setting("INTERRUPT"):
        time.sleep(60)  # until the caller ends this process
    cancelled = setting("CANCEL", "").split()
    sys.exit(max(0 if str(task) in cancelled else run_task(task) for task in tasks))


with Path("slurm.log").open("a") as log:
    print(program, *words, file=log)
if program == "sbatch":
    sbatch()
elif program == "scontrol":
    print(f"MaxArraySize            = {max_array}")
elif program == "squeue":
    again = Path("slurm.log").read_text().count("squeue ") > 1
    print("" if again and "COMPLETING" in setting("QUEUE", "") else setting("QUEUE", ""))
