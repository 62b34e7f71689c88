"""Real `adescope` processes that are killed, piped, starved or cut off."""

import gzip
import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from adescope.files.results import read_records
from helpers import python

COMMAND = [sys.executable, "-m", "adescope", "extract"]
POSTS = "".join(f"zoloft gave me insomnia on day {i}\n" for i in range(1500))


@pytest.fixture(autouse=True)
def posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("posts.txt").write_text(POSTS)
    Path("out.jsonl").write_text("earlier results")


def run(*args, limits=None, **settings):
    def set_limits():
        for kind, limit in (limits or {}).items():
            resource.setrlimit(kind, (limit, limit))

    command = [*COMMAND, *args]
    return subprocess.run(
        command, capture_output=True, text=True, preexec_fn=set_limits, **settings
    )


@pytest.fixture(scope="module")
def unbroken():
    return run("-", input=POSTS).stdout


def partials():
    return list(Path().glob("out.jsonl.*.partial"))


def assert_carries_on(adescope, unbroken):
    assert Path("out.jsonl").read_text() == "earlier results"
    assert Path("posts.txt").read_text() == POSTS
    _, output = adescope("extract", "posts.txt", "-o", "out.jsonl")
    assert "Carried on after" in output.err
    assert "Posts: 1,500" in output.err
    assert Path("out.jsonl").read_text() == unbroken
    assert not partials()
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_carries_on(adescope, unbroken, stop):
    # Standard input stays open, so the run cannot finish before the signal.
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*COMMAND, "-", "-o", "out.jsonl"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as process:
        process.stdin.write(POSTS)
        process.stdin.flush()
        while not any(path.stat().st_size > 5000 for path in partials()):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        assert "Another run is writing" in adescope("extract", "posts.txt", "-o", "out.jsonl")[0]
        process.send_signal(stop)
        assert process.wait() != 0
        assert "Traceback" not in process.stderr.read()
    assert_carries_on(adescope, unbroken)


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_several_processes_give_the_same_results_in_order(unbroken, start_method):
    Path("script.py").write_text(f"""
import multiprocessing, adescope.cli
if __name__ == "__main__":
    multiprocessing.set_start_method({start_method!r})
    adescope.cli.main()
""")
    assert python("script.py", "extract", "posts.txt", "--processes", 2) == unbroken


def test_several_processes_write_docs():
    Path("posts.txt").write_text(POSTS[:20_000])
    assert not run("posts.txt", "-o", "out.spacy", "--processes", "2").returncode
    expected = [json.loads(line) for line in run("posts.txt").stdout.splitlines()]
    assert [record for _, record in read_records(Path("out.spacy"))] == expected


def test_workers_end_with_a_killed_run(adescope, unbroken):
    command = [*COMMAND, "-", "-o", "out.jsonl", "--processes", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(POSTS.encode() * 2)
        process.stdin.flush()
        while not any(path.stat().st_size > 5000 for path in partials()):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        process.kill()
        process.communicate(timeout=60)  # the workers hold its standard error until they end
    time.sleep(0.2)
    assert_carries_on(adescope, unbroken)


def test_a_run_out_of_space_carries_on(adescope, unbroken):
    done = run("posts.txt", "-o", "out.jsonl", limits={resource.RLIMIT_FSIZE: 300_001})
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert_carries_on(adescope, unbroken)


def test_a_bad_row_in_a_stream_loses_no_work_and_changed_posts_are_done_again(adescope):
    lines = [json.dumps({"text": text}) for text in ("no gas", "no rash", "no hives")]
    done = run("-", "-o", "out.jsonl", input="\n".join([*lines, "{oops"]))
    assert "standard input, line 4" in done.stderr
    assert len(partials()[0].read_text().splitlines()) == 3
    Path("fixed.jsonl").write_text("\n".join(lines).replace("rash", "itch"))
    _, output = adescope("extract", "fixed.jsonl", "-o", "out.jsonl")
    assert "Carried on after 1 " in output.err
    texts = [json.loads(line)["text"] for line in Path("out.jsonl").read_text().splitlines()]
    assert texts == ["no gas", "no itch", "no hives"]


def test_the_work_of_other_settings_is_not_carried_on(adescope):
    run("-", "-o", "out.jsonl", input='{"text": "zoloft gave me insomnia"}\n{oops')
    Path("one.txt").write_text("zoloft gave me insomnia")
    Path("terms.csv").write_text("name,code\nInsomnia,1\n")
    adescope("extract", "one.txt", "-o", "out.jsonl", "--vocabulary", "terms.csv")
    assert json.loads(Path("out.jsonl").read_text())["events"][0]["code"] == "1"
    assert not partials()


def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "posts.txt"], **pipes) as process:
        assert json.loads(process.stdout.readline())["id"] == "1"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("name", "message"), [("bomb.txt.gz", "expands to more than"), ("line.csv", "longer than")]
)
def test_input_past_a_limit_is_refused_in_little_time_and_memory(name, message):
    Path("bomb.txt.gz").write_bytes(gzip.compress(b"\n" * 10**7) * 300)  # 3 GB
    with Path("line.csv").open("wb") as file:
        file.truncate(20 * 10**9)  # a sparse file of one line
    limits = {resource.RLIMIT_DATA: 2 * 10**9, resource.RLIMIT_CPU: 60}
    done = run(name, "-o", "out.jsonl", limits=limits)
    Path("line.csv").unlink()
    assert message in done.stderr
    assert done.stderr.count("\n") == 1


def test_nothing_needs_the_network():
    script = """
import sys
from adescope.cli import app

def refuse(event, args):
    assert event not in ("socket.connect", "socket.getaddrinfo", "socket.sendto"), args

sys.addaudithook(refuse)
app("extract one.txt -o out.parquet".split(), standalone_mode=False)
app("report out.parquet -o out.html".split(), standalone_mode=False)
"""
    Path("one.txt").write_text("zoloft gave me insomnia")
    python("-c", script)
    assert "sertraline" in Path("out.html").read_text("utf-8")
