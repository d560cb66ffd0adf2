import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import intdim
from intdim.readers import _scan

VALUES = np.random.default_rng(0).normal(size=(300, 3)).round(4) * [1, 1, 1000]
ROWS = [",".join(map(repr, row)) for row in VALUES.tolist()]
CLEAN = "a,b,c\n" + "\n".join(ROWS) + "\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(params=["row by row", "DuckDB"])
def read(request, tmp_path, monkeypatch):
    if request.param == "row by row":
        monkeypatch.setattr(_scan, "_MOST_DATABASE_COLUMNS", 0)

    def from_text(text, name="table.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return intdim.read(tmp_path / name, **options)

    return from_text


def with_row(row, text=CLEAN):
    """Late, beyond the rows that decide the layout."""
    lines = text.split("\n")
    return "\n".join([*lines[:251], row, *lines[251:]])


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": CLEAN.replace(",", "   ").replace("\n", "\n  "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CRLF and title": ("Title\n\n\n" + CLEAN).replace("\n", "\r\n"),
    "title": "Run 7, March 2024\n\n" + CLEAN,
    "title over two lines": '"Run 7\nMarch",,\n' + CLEAN,
    "padded title": "Measurements,,\n,,\n" + CLEAN,
    "units": CLEAN.replace("c\n", "c\nm,m,-\n"),
    "a currency as the only unit": CLEAN.replace("c\n", "c\n-,-,$\n"),
    "blank rows": CLEAN.replace("\n", "\n\n"),
    "row of separators": with_row(",,"),
    "comment": with_row("# paused"),
    "repeated header": with_row("a,b,c"),
    "savetxt header": "# " + CLEAN,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header alone": "a,b,c\n" + ",\n".join(ROWS) + ",\n",
    "PLUMED": "#! FIELDS time a b c\n#! SET min_a -pi\n"
    + "".join(f" {i / 500} {row}\n" for i, row in enumerate(ROWS)).replace(",", " "),
    "two levels of index": ",,a,b,c\n"
    + "".join(f"{i // 99},{i % 99},{row}\n" for i, row in enumerate(ROWS)),
    "described": ",a,b,c\n"
    + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS))
    + "".join(f"{name},1,2,3\n" for name in pd.Series([1]).describe().index),
    "row names from R": "a b c\n"
    + "\n".join(f'"r{i}" {r}' for i, r in enumerate(ROWS)).replace(",", " "),
    "totals": "name,a,b,c\n" + "".join(f"p,{row}\n" for row in ROWS) + "Total,1,2,3\n",
}


@pytest.mark.parametrize("form", SAME)
def test_every_way_of_saving_gives_the_clean_table(read, form):
    table = read(SAME[form])
    np.testing.assert_array_equal(table, VALUES)
    assert table.columns == ("a", "b", "c")


@pytest.mark.parametrize(
    "header", ["", "0,1,2\n", "400,410,420\n", "\ufeff"], ids=["none", "pandas", "bands", "mark"]
)
def test_the_first_row_is_data_unless_it_counts_columns(read, header):
    np.testing.assert_array_equal(read(header + "\n".join(ROWS)), VALUES)


def test_header_can_be_stated(read):
    text = "\n".join(ROWS)
    np.testing.assert_array_equal(read(text, header=True), VALUES[1:])
    assert len(read("0,1,2\n" + text, header=False).values) == 301


@pytest.mark.parametrize("cell", ["n/a", "", "NA", "?", "#DIV/0!", " n/A "])
def test_a_late_missing_cell_keeps_its_row_and_column(read, cell):
    expected = np.insert(VALUES, 250, [1, np.nan, 2], axis=0)
    np.testing.assert_array_equal(read(with_row(f"1,{cell},2")), expected)


def test_late_missing_cells_stay_on_the_fast_path(tmp_path, monkeypatch):
    monkeypatch.delattr(_scan.Scanner, "_by_rows")
    (tmp_path / "t[1].csv").write_text(with_row("1;n/a;?", "Title\n" + EUROPEAN))
    assert np.isnan(intdim.read(tmp_path / "t[1].csv").values).sum() == 2


def test_a_row_of_missing_values_is_not_a_blank_row(read):
    assert np.isnan(read(with_row("NA,NA,NA")).values[250]).all()


@pytest.mark.parametrize("cell", ["1,5", "1.5"])
def test_a_late_fraction_among_integers_is_not_rounded(read, cell):
    text = "a;b\n" + "\n".join(f"{i % 7};{i % 5}" for i in range(300))
    assert read(with_row(f"{cell};2", text)).values[250].tolist() == [1.5, 2]


def test_thousands_beside_decimal_commas(read):
    assert read(with_row("1,5;2;1.234", EUROPEAN)).values[250].tolist() == [1.5, 2, 1234]


def test_a_comma_that_reads_either_way_needs_the_option(read):
    text = "a;b\n1,234;5\n2,500;7\n9,100;5\n"
    with pytest.raises(intdim.InputError, match=r"'a'.*'1,234'.*decimal="):
        read(text)
    assert read(text, decimal=",").values[0, 0] == 1.234
    assert read(text, decimal=".").values[0, 0] == 1234


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (with_row("1,oops,2"), "Row 250 .* column 'b' holds 'oops'"),
        (with_row('1,"2,5",2'), "Row 250 .* column 'b' holds '2,5'"),
        (with_row("1,2,5,2"), "Line 252 has 4 cells"),
        (with_row("1,2"), "Line 252 has 2 cells"),
        (with_row('1,"2,3'), "quote"),
        ("1,2\n" + "\n".join(ROWS), "Line 1 has 2 cells"),
        ("oops,2,3\n" + "\n".join(ROWS), "Row 0 .* 'oops'"),
        (CLEAN + "0.5,0.", "cut short"),
        ("a,b,c\n", "no rows"),
        ("\n\n", "no rows"),
        (CLEAN.encode("utf-16"), 'encoding="utf-16"'),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_what_cannot_be_read_is_refused_by_name(read, text, cause):
    with pytest.raises(intdim.InputError, match=cause):
        read(text)


def test_another_encoding_can_be_named(read):
    assert read(("µ" + CLEAN).encode("cp1252"), encoding="cp1252").columns[0] == "µa"


@pytest.mark.parametrize("count_line", ["", "300 3\n"])
def test_word_vectors_keep_awkward_words(read, count_line):
    words = ['"', ",", "#", "nan", "1990", *(f"w{i}" for i in range(295))]
    lines = [f"{word} {row.replace(',', ' ')}" for word, row in zip(words, ROWS, strict=True)]
    table = read(count_line + "\n".join(lines), "words.txt")
    np.testing.assert_array_equal(table, VALUES)
    assert table.labels[table.id_column].tolist() == words


def test_ids_and_labels_come_through_unchanged(read):
    lines = [f"{10**17 + 7 * i},{i:05},NA,{row}" for i, row in enumerate(ROWS)]
    table = read("tweet_id,zip,country,a,b,c\n" + "\n".join(lines[:-1]) + "\n1,00001,FR,1,2,3")
    assert table.columns == ("a", "b", "c") and table.id_column == "tweet_id"
    assert [cells[1] for cells in table.labels.values()] == [str(10**17 + 7), "00001", "NA"]


def test_vectors_in_brackets(read):
    lines = [f'note {i},"[{row}]"' for i, row in enumerate(ROWS)]
    np.testing.assert_array_equal(read("text,embedding\n" + "\n".join(lines)), VALUES)


def test_a_name_is_neither_a_pattern_nor_sql(read):
    read("a,b,c\n9,9,9\n", "t1'.csv")
    table = read(CLEAN.replace("a", "x'); DROP--", 1), "t[1]'.csv")
    assert table.values.shape == (300, 3) and table.columns[0] == "x'); DROP--"


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_text_whole_and_cut_short(read, suffix, codec):
    packed = codec.compress(CLEAN.encode())
    np.testing.assert_array_equal(read(packed, f"t.csv.{suffix}"), VALUES)
    with pytest.raises(intdim.InputError, match="Cannot unpack"):
        read(packed[:-9], f"t.csv.{suffix}")


def test_zip_and_zstandard(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("folder/t.csv", CLEAN)
    np.testing.assert_array_equal(intdim.read(tmp_path / "t.zip"), VALUES)
    packed = pytest.importorskip("pyarrow").compress(CLEAN.encode(), "zstd", asbytes=True)
    np.testing.assert_array_equal(read(packed, "t.csv.zst"), VALUES)
    with pytest.raises(intdim.InputError, match="Cannot unpack"):
        read(packed[:-9], "t.csv.zst")


@given(
    seed=st.integers(0, 999),
    width=st.integers(1, 4),
    separator=st.sampled_from(";\t| "),
    mark=st.sampled_from(".,"),
    style=st.sampled_from(["%.2f", "%.17g", "%e"]),
)
def test_any_dialect_reads_back(tmp_path_factory, seed, width, separator, mark, style):
    cells = np.char.mod(style, np.random.default_rng(seed).normal(size=(12, width)))
    lines = [separator.join(row) for row in ["wxyz"[:width], *cells]]
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_text("\n".join(lines).replace(".", mark))
    np.testing.assert_array_equal(intdim.read(path), cells.astype(float))


def test_rows_of_empty_cells_are_counted_and_are_gaps_in_a_series(read):
    data = read(with_row(",,") + ",,\n")
    assert [finding.message for finding in data.findings] == [
        "Passed over 1 row with no values, from line 252."
    ]
    assert not read(CLEAN + ",,\n,,\n").findings
    for series in (data, read("v\n" + "1.5\n2.5\n" * 50 + '""\n' + "0.5\n" * 9)):
        with pytest.raises(intdim.InputError, match="gaps"):
            intdim.delay_embedding(series)


@pytest.mark.parametrize("row", ["<0.01,<0.01,1.5", "ND,ND,ND", "failed,failed,2"])
def test_words_in_the_first_row_are_refused_as_in_any_other(read, row):
    with pytest.raises(intdim.InputError, match=r"Row 0 .* column 'a'"):
        read(CLEAN.replace("c\n", f"c\n{row}\n{row}\n"))


@pytest.mark.parametrize("cells", [",,", "NA,NA,1.5"])
def test_missing_values_in_the_first_row_keep_the_row(read, cells):
    data = read(f"day,a,b,c\n2020-01-01,{cells}\n" + "".join(f"2020-01-02,{r}\n" for r in ROWS))
    assert data.columns == ("a", "b", "c") and np.isnan(data.values[0, 0])
    np.testing.assert_array_equal(data.values[1:], VALUES)


@pytest.mark.parametrize(
    "names", [[1990, 2000, 2005, 2010], np.linspace(0.9, 0.1, 12).round(2).tolist()]
)
def test_years_and_wavelengths_are_names_however_spaced(read, names):
    values = np.random.default_rng(0).random((50, len(names)))
    data = read("\n".join(",".join(map(repr, row)) for row in [names, *values.tolist()]))
    assert data.columns == tuple(map(str, names))
    np.testing.assert_array_equal(data.values, values)


@pytest.mark.parametrize(
    ("footer", "extra"),
    [
        ("Mean,1,2,3\nSD,1,2,3", 0),
        ("Total,1,2,3\nMean,1,2,3", 0),
        ("Max,1,2,3\nTotal,1,2,3", 1),
        ("Max,1,2,3", 1),
        ("\nNotes:", 0),
        ("\nSource: a survey, 2020", 0),
    ],
)
def test_summaries_and_notes_below_a_table_are_no_rows(read, footer, extra):
    data = read("who,a,b,c\n" + "".join(f"p{i},{r}\n" for i, r in enumerate(ROWS)) + footer)
    assert len(data.values) == len(VALUES) + extra
    np.testing.assert_array_equal(data.values[: len(VALUES)], VALUES)


@pytest.mark.parametrize(
    "form", ["[np.float64({0}), np.float64({1})]", "tensor([{0}, {1}], dtype=torch.float64)"]
)
def test_vectors_as_python_prints_them(read, form):
    data = read("n,v\n" + "".join(f'{c},"{form.format(a, b)}"\n' for a, b, c in VALUES.tolist()))
    np.testing.assert_array_equal(data.values, VALUES[:, :2])


@pytest.mark.parametrize(
    "title", ["# trajectory", "Lorenz attractor", "# name: X\n# rows: 300", "@TYPE xy\n@ legend on"]
)
def test_a_title_of_the_right_length_takes_no_column_away(read, title):
    np.testing.assert_array_equal(read(f"{title}\n" + "\n".join(ROWS).replace(",", " ")), VALUES)


def test_a_clock_without_a_name_is_no_feature(read):
    np.testing.assert_array_equal(
        read("".join(f"{i / 50},{r}\n" for i, r in enumerate(ROWS))), VALUES
    )


@pytest.mark.parametrize(
    "text",
    [
        "v\n" + "1.5\n2.5\n" * 50 + "\n0.5\n",
        "day,a,b\n" + "6 Jan 2020,1.5,2\n" * 50 + "7 Jan 2020,,\n8 Jan 2020,1,1\n",
    ],
)
def test_other_ways_to_save_a_gap_are_refused_in_a_series(read, text):
    with pytest.raises(intdim.InputError, match="gaps"):
        intdim.delay_embedding(read(text))


@pytest.mark.parametrize("comment", ["# by a program", "# made by a program", "# two words here"])
def test_gromacs_output_gives_the_values_without_the_time(read, comment):
    head = f'{comment}\n@    title "a b"\n@TYPE xy\n@ view 0.15, 0.15\n@ s0 legend "x"\n'
    rows = "".join(f"  {i / 50}  {row}\n" for i, row in enumerate(ROWS))
    np.testing.assert_array_equal(read(head + rows.replace(",", "  "), "rmsd.xvg"), VALUES)


@pytest.mark.parametrize(
    "comment", ["## part a", "## count: 100", "# made by hand", "# 1 2 3", "#1.5 2.5 x", "# n: 3 x"]
)
@pytest.mark.parametrize("header", ["", "x y z kind\n"])
def test_a_comment_that_fits_the_table_is_neither_row_nor_header(read, comment, header):
    lines = [f"{row.replace(',', ' ')} k" for row in ROWS]
    comment += " 4" * (4 - len(comment.split()))
    data = read("\n".join([comment, header + comment, *lines[:250], comment, *lines[250:]]))
    np.testing.assert_array_equal(data, VALUES)
    assert data.columns == (("x", "y", "z") if header else ("0", "1", "2"))


def test_a_comment_among_rows_that_start_with_words(read):
    lines = [f"#tag{i} k {row.replace(',', ' ')}" for i, row in enumerate(ROWS)]
    np.testing.assert_array_equal(read("\n".join([*lines, "# seeds 1 2 3"])), VALUES)


def test_numbered_names_come_again_only_where_they_cannot_be_data(read):
    np.testing.assert_array_equal(read(with_row("0,1,2", CLEAN.replace("a,b,c", "0,1,2"))), VALUES)
    counts = "0,1,2\n" + "5,3,3\n1,7,2\n" * 150 + "0,1,2\n"
    assert read(counts).values[-1].tolist() == [0, 1, 2]


def test_an_underscore_does_not_join_digits(read):
    with pytest.raises(intdim.InputError, match=r"Row 250 .* '1_2'"):
        read(with_row("1,1_2,3"))
