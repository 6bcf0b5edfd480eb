import gzip
import io
import json
import os
import pty
import random
import subprocess
from contextlib import suppress

import pytest

from governance.lineage.limits import Limits
from governance.lineage.splitting import Splitter
from tests.support.events import event, pipeline, table
from tests.support.payloads import events_in
from tests.support.processes import CUSTODY, wait_for

EVENTS = [*pipeline(), event("odd1", "COMPLETE", 3, [table('Łódź "}{ \\ ][')], "other")]
LINES = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in EVENTS)
GOOD = [json.dumps(each) for each in EVENTS]

SHAPES = {
    "json lines": LINES.encode(),
    "no final newline": LINES.rstrip().encode(),
    "blank lines": LINES.replace("\n", "\n\n  \n").encode(),
    "windows": b"\xef\xbb\xbf" + LINES.replace("\n", "\r\n").encode(),
    "old mac": LINES.replace("\n", "\r").encode(),
    "utf-16": LINES.encode("utf-16"),
    "utf-16 big-endian, no mark": LINES.encode("utf-16-be"),
    "array": json.dumps(EVENTS).encode(),
    "indented array": json.dumps(EVENTS, indent=2).encode(),
    "array with no indent": json.dumps(EVENTS, indent=0).encode(),
    "an array a line": f"{json.dumps(EVENTS[:2])}\n{json.dumps(EVENTS[2:])}\n".encode(),
    "concatenated": "".join(GOOD).encode(),
    "concatenated and indented": "\n".join(json.dumps(each, indent=4) for each in EVENTS).encode(),
    "files with marks, joined": b"".join(b"\xef\xbb\xbf" + each.encode() + b"\n" for each in GOOD),
    "gzip": gzip.compress(LINES.encode()),
    "gzip files, joined": b"".join(gzip.compress(each.encode() + b"\n") for each in GOOD),
}


def stored(home):
    return [json.loads(each.body) for each in events_in(home)]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_file_gives_the_same_events(home, shape):
    assert home.run("ingest", home.file(SHAPES[shape])).out == "5 events stored, 0 already known, 0 refused.\n"
    assert stored(home) == EVENTS


@pytest.mark.parametrize("shape", [name for name in SHAPES if "utf-16" not in name and "gzip" not in name])
def test_it_makes_no_difference_where_reads_end(shape):
    def pieces(read):
        return list(Splitter(read, Limits(10_000, 10_000, 10, 200)))

    source, rng = io.BytesIO(SHAPES[shape] + b'\n{"cut": "sho\n{"a": 1}'), random.Random(1)
    whole = [(each.line, each.data, str(each.error)) for each in pieces(source.read)]
    source.seek(0)
    dribbled = pieces(lambda size: source.read(rng.randint(1, 7)))
    assert [(each.line, each.data, str(each.error)) for each in dribbled] == whole
    assert len(whole) == 7


def test_standard_input_is_read(home):
    home.spawn("ingest", "-", stdin=SHAPES["gzip"])
    assert stored(home) == EVENTS


def test_a_folder_is_read_to_any_depth_and_other_files_are_named(home):
    (folder := home.path("") / "deeper").mkdir(parents=True)
    (folder / "a.JSON").write_text(GOOD[0])
    (folder.parent / "b.jsonl.gz").write_bytes(gzip.compress(GOOD[1].encode()))
    (folder / "notes.txt").write_text("hello")
    (folder / "._a.json").write_bytes(b"\x00\x05")
    result = home.run("ingest", folder.parent)
    assert result.out.startswith("2 events stored")
    assert "notes.txt" in result.err


def test_a_missing_path_is_wrong_usage_and_nothing_is_read(home):
    assert "no file or folder nowhere.jsonl" in home.run("ingest", home.file(LINES), "nowhere.jsonl", status=2).err
    assert stored(home) == []


def changed(**fields):
    return json.dumps({key: value for key, value in (EVENTS[0] | fields).items() if value != "gone"})


BAD = {
    "a string is not closed on its line": GOOD[0][:25],
    "another object starts before this one is closed": GOOD[0][:-1],
    "not valid JSON": GOOD[0][:13],
    "an event starts with `{`": "INFO sending event",
    "expecting property name enclosed in double quotes at column 2": "{'eventTime': 1}",
    "the field `eventTime` is missing": changed(eventTime="gone"),
    "the field `eventTime` is not an ISO 8601 time": changed(eventTime="01/02/2026"),
    "the field `eventTime` has the wrong type": changed(eventTime=1772326800),
    "the field `job` is missing": changed(job="gone"),
    "the field `job.name` is missing": changed(job={"namespace": "etl"}),
    "the field `run.runId` is missing": changed(run={}),
    "the field `outputs[1].namespace` has the wrong type": changed(outputs=[table("a"), table("b", None)]),
    "nested more than 200 deep": changed(deep="X").replace('"X"', "[" * 200 + "]" * 200),
    "the JSON is nested more than 200": '{"a":' * 1_000_000,
    "a number with too many digits": changed(big="X").replace('"X"', "9" * 5000),
}


@pytest.mark.parametrize("problem", BAD)
def test_a_bad_line_is_named_and_costs_no_good_event(home, problem):
    file = home.file("\n".join([*GOOD[:2], "", BAD[problem], *GOOD[2:]]))
    result = home.run("ingest", file, status=1)
    assert result.err.startswith(f"{file}, line 4: ")
    assert problem in result.err
    assert (result.out, stored(home)) == ("5 events stored, 0 already known, 1 refused.\n", EVENTS)


def test_nesting_up_to_the_limit_is_accepted(home):
    home.run("ingest", home.file(changed(deep="X", text="[" * 999).replace('"X"', "[" * 199 + "]" * 199)))
    assert len(stored(home)) == 1


def test_a_broken_event_in_an_indented_array_costs_no_other(home):
    lines = json.dumps(EVENTS, indent=2).splitlines()
    start = [number for number, line in enumerate(lines) if line == "  {"][1]
    lines[start + 1] = lines[start + 1][:-5]
    assert f"line {start + 1}: " in home.run("ingest", home.file("\n".join(lines)), status=1).err
    assert stored(home) == [EVENTS[0], *EVENTS[2:]]


def test_bad_elements_of_a_one_line_array_cost_no_other(home):
    result = home.run("ingest", home.file(f'[{GOOD[0]}, 7, null, "text", {{"a": oops}}, [], {GOOD[1]}]'), status=1)
    assert (result.out, stored(home)) == ("2 events stored, 0 already known, 5 refused.\n", EVENTS[:2])


def test_text_in_another_encoding_is_refused_and_not_guessed_at(home):
    result = home.run("ingest", home.file(LINES.encode("cp1250")), status=1)
    assert "line 5: the text is not UTF-8" in result.err
    assert stored(home) == EVENTS[:4]


@pytest.mark.parametrize(
    ("data", "problem"), [(SHAPES["gzip"][:-6], "gzip data is cut short"), (SHAPES["array"][:-1], "never closed")]
)
def test_a_file_that_is_cut_short_says_so_and_keeps_what_it_holds(home, data, problem):
    assert problem in home.run("ingest", home.file(data), status=1).err
    assert stored(home) == EVENTS


@pytest.mark.parametrize("padding", [3000, 30_000])
def test_an_oversize_event_is_refused_alone(home, settings, padding):
    settings.CUSTODY_MAX_EVENT_BYTES, settings.CUSTODY_MAX_BATCH_BYTES = 2000, 10_000
    result = home.run("ingest", home.file(f"{GOOD[0]}\n{changed(padding='x' * padding)}\n{GOOD[1]}"), status=1)
    assert "line 2: the event is over the limit of 2,000 bytes (CUSTODY_MAX_EVENT_BYTES)" in result.err
    assert stored(home) == EVENTS[:2]


def test_mangled_files_never_crash_and_never_lose_an_untouched_line(home):
    rng = random.Random(7)
    for round_number in range(40):
        events = [event(f"load{round_number}{each}", "COMPLETE", 1, "raw", "gold") for each in range(4)]
        lines = [json.dumps(each).encode() for each in events]
        cut = rng.randrange(1, len(lines[1]))
        lines[1] = (
            lines[1][:cut]
            + rng.choice([b"", b"\x00", b"}", b'"', b"[[", b"\xff", b"\\"])
            + lines[1][cut + rng.randint(0, 300) :]
        )
        home.run("ingest", home.file(b"\n".join([*lines, b"never JSON"])), status=1)
        kept = stored(home)
        assert all(each in kept for each in (events[0], *events[2:])), lines[1]


def test_a_terminal_gets_a_progress_bar(home):
    file = home.file("".join(json.dumps(event(f"load{each}", "START", 1)) + "\n" for each in range(1500)))
    ours, theirs = pty.openpty()
    environment = home.environment | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        [*CUSTODY, "ingest", file], env=environment, stdout=subprocess.PIPE, stderr=theirs
    ) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while data := os.read(ours, 4096):
                shown += data
        os.close(ours)
        assert process.stdout.read() == b"1,500 events stored, 0 already known, 0 refused.\n"
    assert b"Ingesting" in shown
    assert b"1,000 events" in shown


@pytest.mark.parametrize(
    "template",
    [
        "{0}\n{cut}{1}\n{2}",
        " {0}\n{cut}\n {1}\n {2}",
        "{0} junk {1}{2}",
        "{0}{cut}{1}{2}",
        "{0}\n\x00\x00{1}\n{2}",
        "[{0}]\n[{cut}\n[{1},{2}]",
        "[{0}, {cut}, {1}, {2}]",
        "[2026-03-01 02:00] started\n{0}\n{1}\n{2}",
    ],
)
def test_reading_resumes_at_the_next_whole_event_wherever_it_starts(home, template):
    result = home.run("ingest", home.file(template.format(*GOOD, cut=GOOD[3][:25])), status=1)
    assert (result.out, stored(home)) == ("3 events stored, 0 already known, 1 refused.\n", EVENTS[:3])


@pytest.mark.parametrize(("newline", "encoding"), [("\r", "utf-8"), ("\r\n", "utf-8"), ("\r\n", "utf-16")])
def test_lines_are_counted_however_they_end(home, newline, encoding):
    text = newline.join([*GOOD[:2], changed(note="X").replace("X", "\ud83d"), GOOD[2]])
    assert ", line 3: " in home.run("ingest", home.file(text.encode(encoding, "surrogatepass")), status=1).err
    assert stored(home) == EVENTS[:3]


def test_a_linked_folder_is_followed_once(home):
    (folder := home.path("")).mkdir()
    (elsewhere := home.path("")).mkdir()
    (elsewhere / "a.json").write_text(GOOD[0])
    (folder / "link").symlink_to(elsewhere)
    (elsewhere / "back").symlink_to(folder)
    assert home.run("ingest", folder).out == "1 event stored, 0 already known, 0 refused.\n"


def test_events_from_a_pipe_are_stored_when_it_falls_silent(home):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([*CUSTODY, "ingest", "-"], env=home.environment, bufsize=0, **pipes) as process:
        process.stdin.write(LINES.encode())
        wait_for(lambda: stored(home) == EVENTS, "the events")
        assert process.poll() is None


def test_an_empty_file_is_said_to_be_empty(home):
    assert "holds no events" in home.run("ingest", home.file("")).err
