import csv
import random
import re
from pathlib import Path

import numpy as np
import pytest

from tests.end_to_end.program import myna
from tests.end_to_end.recordings import inspected, loaded, notes, refusal

CLEAN = """\
episode,obs_0,obs_1,action_0,reward,terminated
0,0.5,-1.25,0.125,1.5,0
0,0.75,2.5e-3,-0.5,1,1
0,1.5,3.5,,,
1,-2.5,4,0.25,0.5,0
1,-3,5.5,0.75,2,0
1,-3.5,6.5,1.5,2,0
1,-4.5,7.5,,,
"""


def each_line(edit):
    return lambda text: "".join(edit(line) + "\n" for line in text.splitlines())


def reordered(line):
    cells = line.split(",")
    return ",".join(cells[j] for j in (3, 2, 5, 1, 0, 4))


LINE_FORMS = {
    "upper case": str.upper,
    "spaces": lambda text: text.replace(",", " , "),
    "empty rows": lambda text: text.replace("\n", "\n\n", 3) + "  \n",
    "rows of separators": lambda text: text.replace("\n1,-2", "\n,,,,,\n1,-2") + ",,,,,\n",
    "title": lambda text: "Trial of 3 March 2024\n\n" + text,
    "padded title": lambda text: "Trial,2024,,,,\n" + text,
    "comment": lambda text: "# gain = 1, 2\n" + text + "# end\n",
    "no last newline": str.rstrip,
}
FORMS = {
    **LINE_FORMS,
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "quoted commas": each_line(
        lambda line: ",".join(f'"{c}"' for c in line.replace(",", ";").replace(".", ",").split(";"))
    ),
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "trailing separators": each_line(lambda line: line + ","),
    "other order": each_line(reordered),
    "units": lambda text: text.replace("\n", "\n-,m,m/s,N,J,-\n", 1),
    "units in words": lambda text: text.replace("\n", "\n,degrees,°/s,newtons,points,\n", 1),
    "units with a 1": lambda text: text.replace("\n", "\n1,m,m/s,N·m,J,1\n", 1),
    "row labels": lambda text: "".join(
        f'"{k}",{line}' if k else line for k, line in enumerate(text.splitlines(keepends=True))
    ),
    "a row commented out": lambda text: text.replace("\n1,-3,", "\n#1,9,9,9,9,0\n1,-3,"),
    "words for flags": lambda text: text.replace(",0\n", ",False\n").replace(",1\n", ",True\n"),
    "notes": each_line(lambda line: ('"a, b",' if line[0].isdigit() else "note,") + line),
}


def saved(text, name="table.csv"):
    Path(name).write_bytes(text.encode())
    return name


def assert_clean(text):
    found = loaded(saved(text))
    assert found["observations"].tolist() == [
        [0.5, -1.25],
        [0.75, 2.5e-3],
        [-2.5, 4],
        [-3, 5.5],
        [-3.5, 6.5],
    ]
    assert found["next_observations"][[1, 4]].tolist() == [[1.5, 3.5], [-4.5, 7.5]]
    assert found["actions"].ravel().tolist() == [0.125, -0.5, 0.25, 0.75, 1.5]
    assert found["rewards"].tolist() == [1.5, 1, 0.5, 2, 2]
    assert found["terminals"].tolist() == [0, 1, 0, 0, 0]
    assert found["timeouts"].tolist() == [0, 0, 0, 0, 1]


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it_gives_the_clean_ones_result(form):
    assert_clean(FORMS[form](CLEAN))


@pytest.mark.parametrize("seed", range(12))
def test_and_so_do_several_forms_at_once(seed):
    text, draw = CLEAN, random.Random(seed)
    for name in [
        *sorted(draw.sample(list(LINE_FORMS), 3), key=list(LINE_FORMS).index),
        draw.choice(["semicolons", "tabs"]),
        "crlf",
        "byte-order mark",
    ]:
        text = FORMS[name](text)
    assert_clean(text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5,-1.25", "0.5,", "line 2: column obs_1 is empty or NaN"),
        ("-3,5.5", "-3,n/a", 'line 6: column obs_1 must be a finite number, but is "n/a"'),
        ("-3,5.5", "NaN,5.5", "line 6: column obs_0 is empty or NaN"),
        ("0.75,2,0", ",,", "line 6: column action_0 is empty or NaN"),
        ("1.5,2,0", ",2,0", "line 7: column action_0 is empty or NaN"),
        ("4,0.25,0.5,0", "4,0.25,0.5,0,9", "line 5: the row has 7 cells, but should have 6"),
        ("0.5,-1.25,", "0.5,", "line 2: the row has 5 cells"),
        (
            "7.5,,,\n",
            "7.",
            "line 8: the row has 3 cells, but should have 6. It stops before column action_0",
        ),
        ("1,-3.5", "0,-3.5", "line 7: column episode returns to an earlier episode"),
        ("-0.5,1,1", "-0.5,1,2", "line 3: column terminated must be 0, 1"),
        ("1,-3,", "#N/A,-3,", "line 7: column episode returns"),
        (
            "0,0.5,-1.25,0.125,1.5,0",
            "0,NA,NA,NA,NA,NA",
            'line 2: column terminated must be a finite number, but is "NA"',
        ),
        ("1,-4.5,7.5,,,", "Total,1,2,3,4,0", "line 8: column episode is"),
        ("obs_1", "OBS_0", "two columns called"),
    ],
)
def test_a_fault_names_its_line_and_column(old, new, message):
    text = CLEAN.replace(old, new)
    assert message in myna("data", "inspect", saved(text), status=2).stderr
    lower = re.sub(r"line (\d)", lambda found: f"line {int(found[1]) + 2}", message)
    assert lower in myna("data", "inspect", saved(FORMS["title"](text)), status=2).stderr


def test_a_fault_far_down_a_long_file_is_found():
    rows = [f"{k // 100},{k}.5,1" for k in range(200000)]
    rows[150000] = "1500,oops,1"
    text = "\n".join(["episode,obs_0,action", *rows])
    assert "line 150002: column obs_0" in myna("data", "inspect", saved(text), status=2).stderr


def test_without_a_header_a_damaged_first_row_is_not_taken_for_one():
    assert (
        "line 1: column 1"
        in myna("data", "inspect", saved("1.5,x,2\n1,2,3\n4,5,6\n"), status=2).stderr
    )


def test_columns_are_chosen_by_name_pattern_or_position():
    table = saved("run,t,q1,q2,tau\na,0,1,2,0.5\na,1,3,4,1.5\nb,0,5,6,2.5\n")
    for observations in ("q1,Q2", "q*", "2:4", "2,q2"):
        found = loaded(table, f"--observations={observations}", "--actions=tau", "--episode=run")
        assert found["observations"].tolist() == [[1, 2], [3, 4], [5, 6]]
        assert found["episode_starts"].tolist() == [1, 0, 1]
    assert 'Did you mean "tau"' in myna("data", "inspect", table, "--actions=taux", status=2).stderr
    assert (
        "demonstrations.observations"
        in myna("data", "inspect", table, "--actions=tau", status=2).stderr
    )


def test_observations_and_actions_may_be_in_separate_files():
    apart = [
        saved(" 1.5   2\n 3.5  -4\n15.5   6\n", "seen.csv"),
        "--actions-path",
        saved("0\n2\n1\n", "done.csv"),
    ]
    found = loaded(*apart)
    assert np.c_[found["observations"], found["actions"]].tolist() == [
        [1.5, 2, 0],
        [3.5, -4, 2],
        [15.5, 6, 1],
    ]
    saved("0\n2\n", "done.csv")
    assert "has 3 rows, but column 0 of" in myna("data", "inspect", *apart, status=2).stderr


def test_pandas_index_and_one_column_of_decimal_commas_are_not_actions():
    seen = saved(",0,1\n0,1,2\n1,3,4\n", "seen.csv")
    for text in (",torque\n0,0.25\n1,-1.5\n", "torque\n0,25\n-1,5\n"):
        found = loaded(seen, "--actions-path", saved(text))
        assert np.c_[found["observations"], found["actions"]].tolist() == [
            [1, 2, 0.25],
            [3, 4, -1.5],
        ]


def test_a_title_as_wide_as_the_header_is_still_a_title():
    table = saved("Pendulum,left arm,trial A\nq,v,u\n1.5,2,0.5\n")
    assert inspected(table, "--observations=q,v", "--actions=u")["steps"] == 1


def test_files_are_matched_by_their_columns_names():
    files = [saved("obs_a,obs_b\n1,2\n", "1.csv"), saved("obs_b,obs_a\n4,3\n", "2.csv")]
    assert loaded(".")["observations"].tolist() == [[1, 2], [3, 4]]
    saved("obs_b,obs_c\n4,3\n", files[1])
    assert "the data before it have obs_a, obs_b" in myna("data", "inspect", ".", status=2).stderr


def test_a_columns_name_cannot_become_a_formula():
    table = saved('"=cmd|x","+1,@b;=2",u\n1.5,2,0.5\n')
    myna("data", "convert", table, "out.csv", "--observations=0,1", "--actions=u")
    header = next(csv.reader(Path("out.csv").read_text().splitlines()))
    assert all(re.fullmatch(r"[a-z]\w*", name) for name in header)
    assert inspected("out.csv")["observation_size"] == 2


def column(separator, *cells):
    lines = [f"obs{separator}action", *(f"{cell}{separator}-7" for cell in cells)]
    return saved("\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("separator", "cell", "decimal"),
    [
        ("\t", "2,500", "point"),
        (",", '"2,500"', "point"),
        (";", "2.500", "comma"),
        ("\t", "2.500", "comma"),
    ],
)
def test_a_mark_that_may_part_thousands_is_refused_with_its_cell(separator, cell, decimal):
    table = column(separator, 800, cell, 900)
    assert f'line 3: column obs is "{cell.strip(chr(34))}"' in refusal(table)
    found = loaded(table, f"--format={{name='csv', decimal='{decimal}'}}")
    assert found["observations"].ravel().tolist() == [800, 2500, 900]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["2,500", "0,25"], [2.5, 0.25]),
        (["2,500", "1,000.5"], [2500, 1000.5]),
        (["2.500", "1.000.000"], [2500, 1e6]),
        (["2.500", "\u22120.5"], [2.5, -0.5]),
        (["1 200,5", "3"], [1200.5, 3]),
        (["4"] * 400 + ["2,500", "0,5"], [4] * 400 + [2.5, 0.5]),
    ],
)
def test_other_cells_settle_what_a_mark_means(cells, numbers):
    assert loaded(column("\t", *cells))["observations"].ravel().tolist() == numbers


@pytest.mark.parametrize("style", ["{:.4f}", "{!r}", "{:.3e}"])
def test_a_file_that_is_cut_inside_its_last_number_is_refused(style):
    rows = np.random.default_rng(0).normal(size=(20, 2)).tolist()
    text = "obs,action\n" + "\n".join(",".join(map(style.format, row)) for row in rows)
    assert inspected(saved(text))["steps"] == 20
    cut = saved(text[: text.rindex(".") + 3])
    assert "line 21: column action has fewer digits" in refusal(cut)
    assert inspected(cut, "--actions=[]")["steps"] == 20


def test_names_that_are_not_in_utf8_are_noted():
    Path("a.csv").write_bytes("obs_höhe,action\n1.5,2.5\n".encode("latin1"))
    assert "not in UTF-8" in notes("a.csv")


def test_three_decimals_are_in_doubt_in_one_column_but_not_in_a_fixed_format():
    assert 'is "2.500"' in refusal(column("\t", "2.500", "3.125"))
    assert loaded(saved("obs\taction\n350.125\t1.500\n"))["observations"].item() == 350.125


@pytest.mark.parametrize("early", [1, 6, 40])
@pytest.mark.parametrize("widths", [(3, 4), (4, 3)])
def test_a_second_header_of_another_width_is_refused_at_its_line(early, widths):
    lines = []
    for width, rows in zip(widths, (early, 15), strict=True):
        lines.append(",".join(["obs_x", "action_u", "obs_y", "obs_z"][:width]))
        lines += [",".join([f"{k}.5"] * width) for k in range(rows)]
    assert f"line {early + 2}: " in refusal(saved("\n".join(lines) + "\n"))


def test_numbers_above_the_header_are_noted_and_a_title_is_not():
    assert notes(saved("Bench log v3\n" + CLEAN)) == notes(saved(CLEAN))
    assert "skipped: 1 in all, from line 2" in notes(saved("gain,rate\n4,50\nLog\n" + CLEAN))


def test_an_empty_row_is_noted_only_inside_an_episode():
    assert notes(saved(FORMS["rows of separators"](CLEAN))) == notes(saved(CLEAN))
    text = CLEAN.replace("\n1,-3,", "\n,,,,,\n1,-3,")
    assert_clean(text)
    assert "line 6: an empty row inside an episode" in notes(saved(text))
    table = saved("run,obs,action\na,1.5,2\n,,\nb,2.5,3\n")
    assert "line 3: an empty row" in notes(table)
    assert "empty row" not in notes(table, "--episode=run")


def test_act_beside_action_is_noted():
    table = saved("obs_x,act_speed,action_u\n0.5,1.5,2.5\n")
    assert 'start with "action": act_speed' in notes(table)
    assert "actual" not in notes(table, "--actions=action_u")
    assert "actual" not in notes(saved("obs_x,act_a,act_b\n0.5,1.5,2.5\n"))
